// What the reader has chosen. Every view is drawn from this, and changes it only through `update`.

import { payload, rows, setPayload, variables } from "explorer/payload.js";

/** @import { Column, ComponentSet, Payload } from "explorer/payload.js" */

/**
 * @typedef {object} State
 * @property {ComponentSet} set
 * @property {number[]} axes Two or three positions in the set, or its only one.
 * @property {Column | null} color
 * @property {number | null} row The row whose details are shown.
 * @property {number | null} variable The variable whose details are shown; never both.
 * @property {number[]} selection Rows, in ascending order.
 * @property {number[][]} earlier The selections before this one, the latest last.
 * @property {"lasso" | "zoom" | "pan" | false} tool What dragging does. With none, a finger scrolls the page.
 */

const MOST_UNDONE = 50;

/** Filled in by `showPayload`. */
export const state = /** @type {State} */ ({});

/** @type {{keys: (keyof State)[], draw: () => void}[]} */
const views = [];
/** @type {Set<string>} */
const changed = new Set();

/**
 * Draws a view now, and again for a new payload or whenever one of these parts of the state has changed.
 * @param {(keyof State)[]} keys
 * @param {() => void} draw
 */
export function watch(keys, draw) {
  views.push({ keys, draw });
  draw();
}

/** Shows another payload, with the axes, the colour and the tool as they were where it has them. @param {Payload} next */
export function showPayload(next) {
  const isFirst = !payload;
  const colorName = next.color === payload?.color ? state.color?.name : next.color;
  setPayload(next);
  const [set] = next.sets;
  const colors = [...rows.columns, ...rows.distances, ...variables.columns];
  const firstTool = matchMedia("(pointer: coarse)").matches ? false : rows.labels.length ? "lasso" : "zoom";
  /** @type {State} */
  const opening = {
    set,
    axes: axesFor(set, isFirst ? [] : state.axes),
    color: colors.find((column) => column?.name === colorName) ?? null,
    row: null,
    variable: null,
    selection: [],
    earlier: [],
    tool: isFirst ? firstTool : state.tool,
  };
  if (isFirst) return void Object.assign(state, opening);
  update(opening);
  changed.add("payload");
}

/**
 * The wanted axes if the set has them, and otherwise its first ones.
 * @param {ComponentSet} set
 * @param {number[]} wanted
 */
export function axesFor({ components }, wanted) {
  if (wanted.length > 1 && wanted.every((j) => j < components.length)) return wanted;
  return [0, 1, 2].slice(0, Math.min(Math.max(wanted.length, 2), components.length));
}

/** @param {Partial<State>} change */
export function update(change) {
  // Drawing waits for the current event to end, since plotly.js must not be redrawn from its own events.
  if (!changed.size) setTimeout(redraw);
  Object.assign(state, change);
  for (const key of Object.keys(change)) changed.add(key);
}

function redraw() {
  const due = views.filter((view) => changed.has("payload") || view.keys.some((key) => changed.has(key)));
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
  replaceSelection(chosen);
  update({ row: null, variable: null });
}

/** @param {Iterable<number>} chosen */
function replaceSelection(chosen) {
  const selection = [...new Set(chosen)].sort((a, b) => a - b);
  const isLost = state.selection.length > 0 && selection.join() !== state.selection.join();
  update({
    selection,
    earlier: isLost ? [...state.earlier, state.selection].slice(-MOST_UNDONE) : state.earlier,
  });
}

export function undoSelection() {
  const selection = state.earlier.at(-1);
  if (selection) update({ selection, earlier: state.earlier.slice(0, -1), row: null, variable: null });
}

/** @param {number} row */
export function toggleSelected(row) {
  const others = state.selection.filter((each) => each !== row);
  replaceSelection(others.length < state.selection.length ? others : [...others, row]);
}

/** Closes the details of a row or a variable, or else lets go of the selection. */
export function stepBack() {
  select(state.row === null && state.variable === null ? [] : state.selection);
}

/** Components in the order in which they were picked, the latest first. @type {number[]} */
let picked = [];

/** Shows the two or three components that were picked last. @param {number} component */
export function pickComponent(component) {
  const stillShown = picked.filter((j) => state.axes.includes(j));
  picked = [...new Set([component, ...stillShown, ...state.axes])].slice(0, state.axes.length);
  update({ axes: picked.toSorted((a, b) => a - b) });
}
