// The toolbar: which components, which colours, and what dragging does.

/** @import { Column } from "explorer/payload.js" */
/** @import { State } from "explorer/state.js" */

import { button, byId, element, fill, menu } from "explorer/dom.js";
import { shownCharts } from "explorer/linked-charts.js";
import { payload, rows, variables } from "explorer/payload.js";
import { savePicture } from "explorer/picture.js";
import { HAS_WEBGL } from "explorer/scene.js";
import { axesFor, state, stepBack, undoSelection, update, watch } from "explorer/state.js";
import { say, shown } from "explorer/words.js";

export function startControls() {
  watch(["set", "axes"], drawAxes);
  watch(["axes", "tool"], drawTools);
  startColors();
  watch(["earlier"], () => byId("undo-selection").toggleAttribute("disabled", !state.earlier.length));
  byId("undo-selection").addEventListener("click", undoSelection);
  byId("reset").addEventListener("click", () => {
    for (const chart of shownCharts()) chart.reset();
  });
  byId("picture").addEventListener("click", savePicture);
  addEventListener("keydown", ({ key, target }) => {
    const isTyping = target instanceof HTMLInputElement;
    if (key === "Escape" && !isTyping && byId("stage").offsetParent) stepBack();
  });
}

function drawAxes() {
  const { set, axes } = state;
  const sets = payload.sets.map((each, i) =>
    toggle(`set-${i}`, each.name, each === set, () => update({ set: each, axes: axesFor(each, axes) })),
  );
  const unused = set.components.findIndex((_, j) => !axes.includes(j));
  const is3d = axes.length === 3;
  const third = () => update({ axes: is3d ? axes.slice(0, 2) : [...axes, unused] });
  fill(
    byId("axes"),
    sets.length > 1 && element("span", { class: "segments" }, ...sets),
    ...axes.map((_, axis) => axisMenu(axis)),
    HAS_WEBGL && set.components.length > 2 && toggle("three-d", say("three_d"), is3d, third),
  );
}

/** Choosing a component that another axis shows makes the two change places. @param {number} axis */
function axisMenu(axis) {
  const { set, axes } = state;
  const options = set.components.map(({ name }, j) => new Option(name, `${j}`, false, j === axes[axis]));
  const label = say(["x_axis", "y_axis", "z_axis"][axis]);
  const select = menu({ "data-key": `axis-${axis}`, "aria-label": label }, options, ({ index }) =>
    update({ axes: axes.map((j, other) => (other === axis ? index : j === index ? axes[axis] : j)) }),
  );
  return element("label", {}, label, select);
}

function startColors() {
  const select = /** @type {HTMLSelectElement} */ (byId("color"));
  /** @type {(Column | null)[]} */
  let choices = [];
  watch([], () => {
    /** @type {[string, Column[]][]} */
    const groups = [
      ["other_columns", rows.columns],
      ["distances", rows.distances],
      ["variables", variables.columns.filter((column) => column !== null)],
    ];
    choices = [null, ...groups.flatMap(([, columns]) => columns)];
    select.replaceChildren(new Option(say("no_color")));
    for (const [key, columns] of groups.filter(([, columns]) => columns.length)) {
      select.append(
        element("optgroup", { label: say(key) }, ...columns.map(({ name }) => new Option(shown(name, 40)))),
      );
    }
  });
  select.addEventListener("change", () => update({ color: choices[select.selectedIndex] }));
  watch(["color"], () => {
    select.selectedIndex = choices.indexOf(state.color);
  });
}

function drawTools() {
  /** @type {Exclude<State["tool"], false>[]} */
  const tools = rows.labels.length ? ["lasso", "zoom", "pan"] : ["zoom", "pan"];
  const buttons = tools.map((tool) =>
    toggle(tool, say(tool), tool === state.tool, () => update({ tool: tool !== state.tool && tool })),
  );
  for (const each of buttons) each.disabled = state.axes.length === 3;
  fill(byId("tools"), ...buttons);
}

/**
 * @param {string} key
 * @param {string} text
 * @param {boolean} pressed
 * @param {() => void} act
 */
const toggle = (key, text, pressed, act) =>
  button({ "data-key": key, "aria-pressed": `${pressed}` }, act, text);
