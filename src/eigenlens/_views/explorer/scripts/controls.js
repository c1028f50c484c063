// The toolbar: which components, which colours, and what dragging does.

/** @import { Column } from "explorer/payload.js" */
/** @import { State } from "explorer/state.js" */

import { button, byId, element, fill } from "explorer/dom.js";
import { charts } from "explorer/linked-charts.js";
import { payload, rows, variables } from "explorer/payload.js";
import { savePicture } from "explorer/picture.js";
import { HAS_WEBGL } from "explorer/scene.js";
import { state, stepBack, update, watch } from "explorer/state.js";
import { say, shown } from "explorer/words.js";

export function startControls() {
  watch(["set", "axes"], drawAxes);
  watch(["axes", "tool"], drawTools);
  if (rows.labels.length) startColors();
  byId("reset").addEventListener("click", () => {
    for (const chart of charts) chart.reset();
  });
  byId("picture").addEventListener("click", savePicture);
  addEventListener("keydown", (event) => event.key === "Escape" && stepBack());
}

function drawAxes() {
  const { set, axes } = state;
  const sets = payload.sets.map((each, i) =>
    toggle(`set-${i}`, each.name, each === set, () => {
      const fits = axes.every((j) => j < each.components.length);
      update({
        set: each,
        axes: fits ? axes : [0, 1, 2].slice(0, Math.min(axes.length, each.components.length)),
      });
    }),
  );
  const unused = set.components.findIndex((_, j) => !axes.includes(j));
  const solid = axes.length === 3;
  const third = () => update({ axes: solid ? axes.slice(0, 2) : [...axes, unused] });
  fill(
    byId("axes"),
    sets.length > 1 && element("span", { class: "segments" }, ...sets),
    ...axes.map((_, axis) => axisMenu(axis)),
    HAS_WEBGL && set.components.length > 2 && toggle("solid", say("three_d"), solid, third),
  );
}

/** Choosing a component that another axis shows makes the two change places. @param {number} axis */
function axisMenu(axis) {
  const { set, axes } = state;
  const options = set.components.map(({ name }, j) => new Option(name, `${j}`, false, j === axes[axis]));
  const label = say(["x_axis", "y_axis", "z_axis"][axis]);
  const menu = element("select", { "data-key": `axis-${axis}`, "aria-label": label }, ...options);
  menu.addEventListener("change", () => {
    const chosen = menu.selectedIndex;
    update({ axes: axes.map((j, other) => (other === axis ? chosen : j === chosen ? axes[axis] : j)) });
  });
  return element("label", {}, label, menu);
}

function startColors() {
  const menu = /** @type {HTMLSelectElement} */ (byId("color"));
  const held = variables.columns.filter((column) => column !== null);
  /** @type {[string, Column[]][]} */
  const groups = [
    ["other_columns", rows.columns],
    ["distances", rows.distances],
    ["variables", held],
  ];
  const choices = [null, ...groups.flatMap(([, columns]) => columns)];
  menu.append(new Option(say("no_color")));
  for (const [key, columns] of groups.filter(([, columns]) => columns.length)) {
    menu.append(
      element("optgroup", { label: say(key) }, ...columns.map(({ name }) => new Option(shown(name, 40)))),
    );
  }
  menu.addEventListener("change", () => update({ color: choices[menu.selectedIndex] }));
  watch(["color"], () => {
    menu.selectedIndex = choices.indexOf(state.color);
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
