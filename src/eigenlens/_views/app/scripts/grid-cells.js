// A window of the table as elements: headings with their roles and histograms, and the rows' cells.

/** @import { Heading, Line, Row, Search, Window } from "app/server.js" */

import { messageOf } from "app/messages.js";
import { popUp } from "app/status.js";
import { change, current } from "app/steps.js";
import { button, byId, element, fill, menu, table } from "explorer/dom.js";
import { say, shown } from "explorer/words.js";

/** @typedef {"columns" | "rows"} Side */

/** The roles that can be chosen. A rule may give others. */
const ROLES = {
  columns: ["variable", "supplementary", "category", "excluded", "label", "weight", "automatic"],
  rows: ["fitted", "supplementary", "excluded"],
};
const FOR_ONE_COLUMN = ["label", "weight"];
/** @type {Record<string, string>} */
const LOOKS = {
  variable: "variable",
  fitted: "fitted",
  label: "key-column",
  weight: "key-column",
  supplementary: "describing",
  category: "describing",
  descriptive: "describing",
};

/** The positions of the rows and columns whose boxes are ticked. @type {Record<Side, Set<number>>} */
export const ticked = { columns: new Set(), rows: new Set() };

/** @type {(side: Side, chosen: number[] | Search, role: string) => void} */
const assign = (side, chosen, role) =>
  change(side === "rows" ? { rows: chosen, role } : { columns: chosen, role });

/** @type {(side: Side, role: string) => string} */
const lookOf = (side, role) =>
  LOOKS[role] ?? (side === "columns" && role === "total" ? "describing" : "unused");

/**
 * @param {Window} held
 * @param {number[]} rows The first and the last + 1, among those that `held` holds.
 * @param {number[]} columns
 * @param {() => void} redraw
 */
export function drawWindow(held, [top, bottom], [left, right], redraw) {
  const columns = held.columns.slice(left, right);
  const corner = held.label
    ? headingOf(held.label, null)
    : element(
        "th",
        { scope: "col" },
        element("div", { class: "line" }, element("b", {}, say("row_number"))),
        element("small", {}, say("row_number_more")),
      );
  const lines = held.rows.slice(top, bottom).map((row, i) => {
    const cells = columns.map(({ cells, gaps, role, isText }) => {
      const [text, isGap] = [cells[top + i], gaps.includes(top + i)];
      const looks = [lookOf("columns", role), isText ? "text" : "", isGap ? "gap" : ""].join(" ");
      return element("td", { class: looks, title: isGap ? say("gap") : text }, text.trim() && shown(text));
    });
    return element("tr", { class: lookOf("rows", row.role) }, rowHeadingOf(row, redraw), ...cells);
  });
  fill(byId("grid-window"), table([corner, ...columns.map((column) => headingOf(column, redraw))], lines));
}

/**
 * A menu that gives one role to the ticked rows or columns, or else to all that the search found.
 * @param {Side} side
 * @param {number} found
 * @param {number} whole
 * @param {Search} search
 */
export function bulkMenu(side, found, whole, search) {
  const chosen = [...ticked[side]];
  if (!chosen.length && (found === whole || !found)) return null;
  const prompt = say(`set_${side}`, { n: chosen.length || found });
  const roles = ROLES[side].filter((role) => !FOR_ONE_COLUMN.includes(role));
  const options = roles.map((role) => new Option(say(`${side}_${role}`), role));
  return menu({ "aria-label": prompt, "data-key": side }, [new Option(prompt, ""), ...options], ({ value }) =>
    assign(side, chosen.length ? chosen : search, value),
  );
}

/**
 * @param {Heading} column
 * @param {(() => void) | null} redraw Without it, the column has no box to tick.
 */
function headingOf(column, redraw) {
  const { bars, nGaps, extent } = column;
  const [name, tallest] = [shown(column.name), Math.max(...bars)];
  const histogram = bars.map((n) =>
    element("span", { style: `--height: ${n && Math.max(n / tallest, 0.06)}` }),
  );
  const gaps = nGaps > 0 && element("mark", {}, say("gaps", { n: nGaps }));
  return element(
    "th",
    { scope: "col", class: lookOf("columns", column.role) },
    element(
      "div",
      { class: "line" },
      redraw && tickBox("columns", column, name, redraw),
      element("b", { title: name }, name),
    ),
    roleMenu("columns", column, name),
    element(
      "div",
      { class: "profile" },
      element("div", { class: "histogram", "aria-hidden": "true" }, ...(redraw ? histogram : [])),
      markerOf("columns", column, name),
    ),
    element("small", { title: extent }, gaps || extent),
  );
}

/**
 * @param {Row} row
 * @param {() => void} redraw
 */
function rowHeadingOf(row, redraw) {
  const name = shown(row.label);
  const parts = [
    element("span", { title: name }, name),
    markerOf("rows", row, name),
    roleMenu("rows", row, name),
  ];
  return element(
    "th",
    { scope: "row" },
    element("div", { class: "line" }, tickBox("rows", row, name, redraw), ...parts),
  );
}

/**
 * @param {Side} side
 * @param {Line} line
 * @param {string} name
 */
function roleMenu(side, { position, role, why }, name) {
  // A row that the fit itself left out comes back by another choice of gaps, which its note offers.
  const offered = ROLES[side].filter((each) => each !== "fitted" || !["dropped", "set_aside"].includes(role));
  const roles = offered.includes(role) ? offered : [role, ...offered];
  const options = roles.map((each) => new Option(say(`${side}_${each}`), each, false, each === role));
  const title = [say(`${side}_${role}`), why].filter(Boolean).join(": ");
  const named = { "aria-label": say("role_of", { name }), title, "data-key": `role-${side}-${position}` };
  return menu(named, options, ({ value }) => assign(side, [position], value));
}

/** The box that was pressed last. With Shift, all between it and the next are ticked too. */
const lastTicked = { columns: -1, rows: -1 };

/**
 * @param {Side} side
 * @param {Line} line
 * @param {string} name
 * @param {() => void} redraw
 */
function tickBox(side, { position }, name, redraw) {
  const named = { "aria-label": say("tick", { name }), "data-key": `tick-${side}-${position}` };
  const box = element("input", { type: "checkbox", ...named });
  box.checked = ticked[side].has(position);
  box.addEventListener("click", (event) => {
    const isFiltered = ["find-columns", "find-rows", "only"].some(
      (id) => /** @type {HTMLInputElement} */ (byId(id)).value,
    );
    const from = event.shiftKey && ticked[side].size && !isFiltered ? lastTicked[side] : position;
    for (let each = Math.min(from, position); each <= Math.max(from, position); each++) {
      if (box.checked) ticked[side].add(each);
      else ticked[side].delete(each);
    }
    lastTicked[side] = position;
    redraw();
  });
  return box;
}

/**
 * A button that shows the notes on a row or a column, with their remedies.
 * @param {Side} side
 * @param {Line} line
 * @param {string} name
 */
function markerOf(side, line, name) {
  const notes = line.notes.flatMap((i) => current.view?.notes[i] ?? []);
  if (!notes.length) return null;
  const isWarning = notes.some(({ level }) => level === "warning");
  const named = { "aria-label": say("notes_on", { name }), "data-key": `notes-${side}-${line.position}` };
  const show = () => popUp(name, ...notes.map((note) => messageOf(note)));
  return button({ class: isWarning ? "marker warning" : "marker", ...named }, show, isWarning ? "!" : "i");
}
