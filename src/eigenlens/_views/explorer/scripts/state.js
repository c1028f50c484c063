// What the reader has chosen. Every view is drawn from this, and changes it only through `update`.

import { payload, rows, variables } from "explorer/payload.js";

/** @import { Column, ComponentSet } from "explorer/payload.js" */

/**
 * @typedef {object} State
 * @property {ComponentSet} set
 * @property {number[]} axes Two or three positions in the set.
 * @property {Column | null} color
 * @property {number | null} row The row whose details are shown.
 * @property {number | null} variable The variable whose details are shown; never both.
 * @property {number[]} selection Rows, in ascending order.
 * @property {"lasso" | "zoom" | "pan" | false} tool What dragging does. With none, a finger scrolls the page.
 */

/** @type {State} */
export const state = {
  set: payload.sets[0],
  axes: [0, 1],
  color: [...rows.columns, ...variables.columns].find((column) => column?.name === payload.color) ?? null,
  row: null,
  variable: null,
  selection: [],
  tool: matchMedia("(pointer: coarse)").matches ? false : rows.labels.length ? "lasso" : "zoom",
};

/** @type {{keys: (keyof State)[], draw: () => void}[]} */
const views = [];
/** @type {Set<string>} */
const changed = new Set();

/**
 * Draws a view now, and again whenever one of these parts of the state has changed.
 * @param {(keyof State)[]} keys
 * @param {() => void} draw
 */
export function watch(keys, draw) {
  views.push({ keys, draw });
  draw();
}

/** @param {Partial<State>} change */
export function update(change) {
  // Drawing waits for the current event to end, since plotly.js must not be redrawn from its own events.
  if (!changed.size) setTimeout(redraw);
  Object.assign(state, change);
  for (const key of Object.keys(change)) changed.add(key);
}

function redraw() {
  const due = views.filter((view) => view.keys.some((key) => changed.has(key)));
  changed.clear();
  for (const view of due) view.draw();
}

export const shownComponents = () => state.axes.map((j) => state.set.components[j]);

/** @param {number} row */
export const pickRow = (row) => update({ row, variable: null });

/** @param {number} variable */
export function pickVariable(variable) {
  update({ variable, row: null, color: variables.columns[variable] ?? state.color });
}

/** @param {Iterable<number>} chosen */
export function select(chosen) {
  update({ selection: [...new Set(chosen)].sort((a, b) => a - b), row: null, variable: null });
}

/** @param {number} row */
export function toggleSelected(row) {
  const others = state.selection.filter((each) => each !== row);
  update({
    selection: others.length < state.selection.length ? others : [...others, row].sort((a, b) => a - b),
  });
}

/** Closes the details of a row or a variable, or else lets go of the selection. */
export function stepBack() {
  update(state.row === null && state.variable === null ? { selection: [] } : { row: null, variable: null });
}

/** Components in the order in which they were picked, the latest first. @type {number[]} */
let picked = [];

/** Shows the two or three components that were picked last. @param {number} component */
export function pickComponent(component) {
  const stillShown = picked.filter((j) => state.axes.includes(j));
  picked = [...new Set([component, ...stillShown, ...state.axes])].slice(0, state.axes.length);
  update({ axes: picked.toSorted((a, b) => a - b) });
}
