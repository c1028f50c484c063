// The table as taken. Only the part in sight is in the page, and only the part around that is fetched.

/** @import { Search, Window } from "app/server.js" */

import { bulkMenu, drawWindow, ticked } from "app/grid-cells.js";
import { ask } from "app/server.js";
import { attempt } from "app/status.js";
import { current, onView } from "app/steps.js";
import { byId, fill } from "explorer/dom.js";
import { say } from "explorer/words.js";

/** In pixels, down and then across, as in app.css. */
const CELL = [26, 124];
const HEADINGS = [119, 216];
/** Browsers cannot scroll much farther than this. Beyond it, a pixel stands for more than usual. */
const LONGEST = 6_000_000;
/** How many rows and columns are fetched beyond those in sight, on each side. */
const MARGIN = [50, 10];
const MOST_IN_SIGHT = [100, 40];
const TYPING_MS = 120;

const grid = byId("grid");
const [columnBox, rowBox] = ["find-columns", "find-rows"].map(
  (id) => /** @type {HTMLInputElement} */ (byId(id)),
);
const only = /** @type {HTMLSelectElement} */ (byId("only"));
/** @type {Window | null} */
let held = null;
/** Whether `held` is of the step and the search that are now in force. */
let isFresh = false;

/** @returns {Search} */
const search = () => ({ columns: columnBox.value, rows: rowBox.value, only: only.value });

export function startGrid() {
  let timer = 0;
  for (const control of [columnBox, rowBox, only]) {
    control.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(searchAgain, TYPING_MS);
    });
  }
  grid.addEventListener("scroll", draw);
  new ResizeObserver(draw).observe(grid);
  onView(() => {
    byId("sheet").hidden = !current.view?.hasTable;
    if (current.isNewFile) columnBox.value = rowBox.value = only.value = "";
    // The notes are numbered afresh at each step.
    if (/^\d/.test(only.value)) only.value = "";
    if (current.isNewFile) grid.scrollTo(0, 0);
    refresh();
  });
}

/** @param {number} note */
export function showSubjectsOf(note) {
  byId("only-note").setAttribute("value", `${note}`);
  columnBox.value = rowBox.value = "";
  only.value = `${note}`;
  searchAgain();
}

function searchAgain() {
  grid.scrollTo(0, 0);
  refresh();
}

function refresh() {
  isFresh = false;
  for (const each of Object.values(ticked)) each.clear();
  draw();
}

/** The first and the last + 1 of the rows, and of the columns, that are in sight. */
function inSight() {
  const room = [grid.clientHeight, grid.clientWidth];
  const scrolled = [grid.scrollTop, grid.scrollLeft];
  const extents = [0, 0];
  const spans = [0, 1].map((side) => {
    const whole = Math.min(
      Math.max(Math.floor((room[side] - HEADINGS[side]) / CELL[side]), 1),
      MOST_IN_SIGHT[side],
    );
    const hidden = Math.max((held?.size[side] ?? 0) - whole, 0);
    const step = Math.min(CELL[side], LONGEST / hidden);
    const first = Math.min(Math.round(scrolled[side] / step), hidden);
    extents[side] = room[side] + hidden * step;
    return [first, first + whole + 1];
  });
  Object.assign(byId("grid-extent").style, { height: `${extents[0]}px`, width: `${extents[1]}px` });
  Object.assign(byId("grid-window").style, { height: `${room[0]}px`, width: `${room[1]}px` });
  return spans;
}

function draw() {
  if (!current.view?.hasTable || !grid.clientWidth) return;
  const [spans, table] = [inSight(), held];
  const counts = [table?.rows.length ?? 0, table?.columns.length ?? 0];
  const isHeld = spans.every(
    ([first, end], side) =>
      table &&
      table.start[side] <= first &&
      Math.min(end, table.size[side]) <= table.start[side] + counts[side],
  );
  if (!table || !isFresh || !isHeld) return void fetchAround(spans);
  const [rows, columns] = spans.map((span, side) => span.map((place) => place - table.start[side]));
  drawWindow(table, rows, columns, draw);
  const [nRows, nColumns] = table.size;
  const menus = [
    bulkMenu("columns", nColumns, table.whole[1], search()),
    bulkMenu("rows", nRows, table.whole[0], search()),
  ];
  const size = say("table_size", { rows: nRows, columns: nColumns + (table.label ? 1 : 0) });
  fill(byId("bulk"), ...(menus.some(Boolean) ? menus : [size]));
}

/** @param {number[][]} spans */
function fetchAround(spans) {
  const [rows, columns] = spans.map(([first, end], side) => [
    Math.max(first - MARGIN[side], 0),
    end + MARGIN[side],
  ]);
  attempt("window", async (watch) => {
    held = await ask("window", { step: current.step, search: search(), rows, columns }, watch);
    isFresh = true;
    draw();
  });
}
