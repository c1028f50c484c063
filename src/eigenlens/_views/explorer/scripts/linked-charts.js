// The rows and the variables, side by side. What is picked in either colours the other.

/** @import { Coloring } from "explorer/colors.js" */
/** @import { Column } from "explorer/payload.js" */
/** @import { Dots } from "explorer/scene.js" */
/** @import { Eye } from "explorer/space.js" */

import { Chart } from "explorer/chart.js";
import { BLUE, coloringBy, MUTED, positions, SIGNED, scaled, uniform } from "explorer/colors.js";
import { differences, largestFirst } from "explorer/differences.js";
import { byId, element, fill } from "explorer/dom.js";
import { keyOf } from "explorer/key.js";
import { nameOf, payload, rows, variables } from "explorer/payload.js";
import { MEAN_COLOR } from "explorer/scene.js";
import {
  pickRow,
  pickVariable,
  select,
  shownComponents,
  state,
  toggleSelected,
  watch,
} from "explorer/state.js";
import { fixed, say, shown, signed } from "explorer/words.js";

/** With more rows than this, only the outlying ones have their names written. */
const MOST_NAMED_ROWS = 150;
const MOST_NAMED_SELECTED = 50;
const MOST_NAMED_OUTLIERS = 6;

/** In 3-D the two charts turn together. @param {Eye} eye */
function turned(eye) {
  for (const chart of shownCharts()) chart.lookFrom(eye);
}

const rowChart = new Chart(byId("row-chart"), {
  describe: (row) => [
    nameOf(row),
    ...shownComponents().map(({ name, scores, decimals }) => `${name}  ${fixed(scores[row], decimals)}`),
    ...(state.color ? [`${shown(state.color.name, 30)}  ${cellOf(state.color, row)}`] : []),
  ],
  pick: pickRow,
  toggle: toggleSelected,
  lasso: (dots, adding) => select(adding ? [...state.selection, ...dots] : dots),
  turned,
});

const variableChart = new Chart(byId("variable-chart"), {
  describe: (k) => [
    shown(variables.names[k]),
    ...shownComponents().map(({ name, loadings }) => `${name}  r = ${fixed(loadings[k], 2)}`),
  ],
  pick: pickVariable,
  turned,
});

export const shownCharts = () => (rows.labels.length ? [rowChart, variableChart] : [variableChart]);

/** A single component is drawn along a line, with nothing on the second axis. @param {Float64Array[]} axes */
const atLeastFlat = (axes) => (axes.length > 1 ? axes : [axes[0], new Float64Array(axes[0].length)]);

const axisTitles = () => [
  ...shownComponents().map(({ title }) => title),
  ...(state.axes.length > 1 ? [] : [""]),
];

/**
 * @param {Column} column
 * @param {number} row
 */
export function cellOf({ values, texts, numbers = values }, row) {
  if (texts) return texts[row] ? shown(texts[row]) : "–";
  return Number.isNaN(numbers[row]) ? "–" : `${Number(numbers[row].toPrecision(14))}`.replace("-", "−");
}

export function startCharts() {
  startRows();
  startVariables();
}

function startRows() {
  /** @type {Dots} */
  let dots;
  watch(["set", "axes", "color", "selection"], () => {
    const coloring = state.color ? coloringBy(state.color) : uniform(rows.labels.length, BLUE);
    const selected = new Set(state.selection);
    const coordinates = atLeastFlat(shownComponents().map(({ scores }) => scores));
    dots = { coordinates, coloring, selected, isHollow: (i) => rows.weights[i] === 0 };
    const hollow = rows.weights.includes(0) && element("span", {}, `○ ${rows.unfitted.name}`);
    const square = element("span", { style: `color: ${MEAN_COLOR}` }, `■ ${say("category_means")}`);
    fill(
      byId("row-key"),
      ...keyOf(coloring, selected, select),
      hollow,
      payload.categories.length > 0 && square,
      rows.sampled && rows.outlying.length > 0 && element("span", {}, say("sample_key")),
    );
  });
  watch(["set", "axes", "color", "selection", "row", "tool"], () => {
    if (!rows.labels.length) return;
    const scene = {
      dots,
      titles: axisTitles(),
      names: rows.labels,
      toName: rowsToName(dots),
      means: {
        names: payload.categories,
        coordinates: atLeastFlat(shownComponents().map(({ categoryMeans }) => categoryMeans)),
      },
      marked: state.row,
    };
    rowChart.show({ ...scene, correlations: false, circle: false }, state.tool);
  });
}

/** @param {Dots} dots */
function rowsToName({ coordinates, selected }) {
  if (selected.size && selected.size <= MOST_NAMED_SELECTED) return farthestFirst(coordinates, [...selected]);
  if (rows.labels.length <= MOST_NAMED_ROWS) return farthestFirst(coordinates);
  const outlying = [...rows.outlying].filter((i) => !selected.size || selected.has(i));
  return farthestFirst(coordinates, outlying).slice(0, MOST_NAMED_OUTLIERS);
}

function startVariables() {
  /** @type {Dots} */
  let dots;
  watch(["set", "axes", "row", "selection"], () => {
    const coloring = variableColoring();
    const coordinates = atLeastFlat(shownComponents().map(({ loadings }) => loadings));
    dots = { coordinates, coloring, selected: new Set(), isHollow: (k) => k >= variables.analysed };
    const supplementary = variables.names.length > variables.analysed;
    fill(
      byId("variable-key"),
      ...keyOf(coloring, dots.selected, null),
      supplementary && element("span", {}, `○ ${say("supplementary_variables")}`),
      element("span", {}, say(state.set.oblique ? "oblique_key" : "variables_key")),
    );
  });
  watch(["set", "axes", "row", "selection", "variable", "tool"], () => {
    // When the variables are coloured, the strongest colours are named first.
    const scale = dots.coloring.layers.map(({ paint }) => paint).find((paint) => typeof paint !== "string");
    const toName = [
      ...new Set([...(scale ? largestFirst(scale.values) : []), ...farthestFirst(dots.coordinates)]),
    ];
    const scene = { dots, titles: axisTitles(), names: variables.names, toName, marked: state.variable };
    const tool = state.tool === "lasso" ? "zoom" : state.tool;
    variableChart.show({ ...scene, correlations: true, circle: !state.set.oblique }, tool);
  });
}

/** By how far the picked or selected rows lie from the mean. @returns {Coloring} */
function variableColoring() {
  const members = state.row === null ? state.selection : [state.row];
  if (!members.length) return uniform(variables.names.length, MUTED);
  const values = differences(members).distances;
  const largest = Math.abs(values[largestFirst(values)[0]] ?? 0);
  const reach = Math.max(0.5, Math.min(3, largest));
  const title =
    state.row === null
      ? say("selection_against_mean", { n: members.length })
      : say("row_against_mean", { row: shown(rows.labels[state.row], 20) });
  const [below, above] = largest > reach ? ["≤ ", "≥ "] : ["", ""];
  /** @type {[string, string]} */
  const ends = [below + signed(-reach), above + say("in_sd", { value: signed(reach) })];
  return scaled(title, { values, colors: SIGNED, range: [-reach, reach], ends }, say("not_compared"));
}

/**
 * @param {Float64Array[]} coordinates
 * @param {number[]} [among]
 */
function farthestFirst(coordinates, among = positions(coordinates[0].length)) {
  const distances = Float64Array.from(among, (i) => Math.hypot(...coordinates.map((values) => values[i])));
  return largestFirst(distances).map((place) => among[place]);
}
