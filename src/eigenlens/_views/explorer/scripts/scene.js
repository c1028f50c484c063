// What a chart shows, whether on a plane or in 3-D, and the parts of a plotly figure that both share.

/** @import { Coloring, Layer } from "explorer/colors.js" */

import { MUTED, RULE } from "explorer/colors.js";

/**
 * @typedef {object} Dots The costly part of a scene. The same object is not drawn twice.
 * @property {Float64Array[]} coordinates Two or three, each with a number per dot.
 * @property {Coloring} coloring
 * @property {(i: number) => boolean} isHollow Whether a dot took no part in the fit.
 * @property {Set<number>} selected If any are, the others are faint.
 *
 * @typedef {object} Scene
 * @property {Dots} dots
 * @property {string[]} titles One per axis.
 * @property {string[]} names One per dot.
 * @property {number[]} toName The dots that get their names written if there is room, the first choice first.
 * @property {{names: string[], coordinates: Float64Array[]}} [means] Categories, each at the mean of its rows.
 * @property {number | null} marked
 * @property {boolean} correlations Whether the dots are the tips of arrows, from −1 to 1.
 * @property {boolean} circle
 *
 * @typedef {[number, number]} Range
 * @typedef {Record<string, unknown>} Trace
 */

export const FONT = { family: getComputedStyle(document.body).fontFamily, size: 12, color: MUTED };
export const AXIS = {
  gridcolor: "#eef0f3",
  zerolinecolor: "#aab2bc",
  linecolor: RULE,
  exponentformat: "power",
};
export const CONFIG = { displayModeBar: false, showTips: false, doubleClick: /** @type {const} */ (false) };
/** Remote desktops and locked-down school computers often have no WebGL. */
export const HAS_WEBGL = document.createElement("canvas").getContext("webgl") !== null;
/** Up to this many dots are drawn as SVG, which is sharper but slower. */
const MOST_VECTOR_DOTS = HAS_WEBGL ? 1500 : Infinity;

/** @param {number} count */
export const scatterType = (count) => (count > MOST_VECTOR_DOTS ? "scattergl" : "scatter");

/** @param {number} count */
export const dotSize = (count) => Math.max(3, Math.min(9, 13.5 - 2.9 * Math.log10(count)));

/**
 * The range along each axis that holds the origin and every dot.
 * @param {Scene} scene
 * @returns {Range[]}
 */
export function extents({ dots, correlations }) {
  return dots.coordinates.map((values) => {
    if (correlations) return [-1.08, 1.08];
    const placed = values.filter(Number.isFinite);
    const low = placed.reduce((a, b) => Math.min(a, b), 0);
    const high = placed.reduce((a, b) => Math.max(a, b), 0);
    const margin = 0.07 * (high - low) || Number.MIN_VALUE;
    return [low - margin, high + margin];
  });
}

/** A range of this length with the same middle. @type {(range: Range, length: number) => Range} */
export const around = ([low, high], length) => [(low + high - length) / 2, (low + high + length) / 2];

/**
 * A trace for each layer, apart for its hollow and its faint dots. `meta` lists a trace's dots.
 * @param {Dots} dots
 * @returns {Trace[]}
 */
export function dotTraces({ coordinates, coloring, isHollow, selected }) {
  const count = coordinates[0].length;
  const is3d = coordinates.length === 3;
  const traces = [];
  for (const faint of [true, false]) {
    for (const layer of coloring.layers) {
      const alike = layer.members.filter((i) => faint === (selected.size > 0 && !selected.has(i)));
      for (const hollow of [false, true]) {
        const members = alike.filter((i) => isHollow(i) === hollow);
        if (!members.length) continue;
        const [x, y, z] = coordinates.map((values) => take(values, members));
        const marker = {
          // Faint dots in a crowd would add up to their full colour.
          ...(faint && count > MOST_VECTOR_DOTS ? { color: "#b9c1ca" } : paintOf(layer, members)),
          symbol: hollow ? `${layer.symbol}-open` : layer.symbol,
          size: dotSize(count) * (is3d ? 0.5 : 1) + (hollow ? 1.5 : 0),
          opacity: faint ? 0.18 : count > 5000 ? 0.6 : 0.85,
          line: { width: hollow ? 1.5 : 0 },
        };
        const type = is3d ? "scatter3d" : scatterType(count);
        traces.push({ type, mode: "markers", x, y, z, marker, hoverinfo: "none", meta: { members } });
      }
    }
  }
  return traces;
}

/**
 * Lines from the origin to these dots.
 * @param {Scene} scene
 * @param {number[]} tips
 * @param {string} color
 * @param {number} width
 * @returns {Trace}
 */
export function spokes({ dots }, tips, color, width) {
  const [x, y, z] = dots.coordinates.map((values) => tips.flatMap((i) => [0, values[i], null]));
  const type = z ? "scatter3d" : "scatter";
  return { type, mode: "lines", x, y, z, line: { color, width }, hoverinfo: "skip" };
}

export const MEAN_COLOR = "#00563f";

/**
 * The squares of the categories, which lie over the dots.
 * @param {Scene} scene
 * @returns {Trace[]}
 */
export function meanTraces({ means, dots }) {
  if (!means?.names.length) return [];
  const [x, y, z] = means.coordinates;
  const marker = { symbol: "square", color: MEAN_COLOR, size: z ? 4 : 9, line: { color: "#fff", width: 1 } };
  const type = z ? "scatter3d" : scatterType(dots.coordinates[0].length);
  return [
    { type, mode: "markers", x, y, z, marker, unselected: { marker: { opacity: 1 } }, hoverinfo: "skip" },
  ];
}

/**
 * The dot behind a point in one of plotly's events.
 * @param {{data: unknown, pointNumber: number}} point
 * @returns {number | undefined}
 */
export function dotOf({ data, pointNumber }) {
  return /** @type {{meta?: {members: number[]}}} */ (data).meta?.members[pointNumber];
}

/**
 * @param {Float64Array} values
 * @param {number[]} members
 */
export const take = (values, members) => new Float64Array(members.map((i) => values[i]));

/**
 * @param {Layer} layer
 * @param {number[]} members
 */
function paintOf({ paint }, members) {
  if (typeof paint === "string") return { color: paint };
  const colorscale = paint.colors.map((color, i) => [i / (paint.colors.length - 1), color]);
  return { color: take(paint.values, members), colorscale, cmin: paint.range[0], cmax: paint.range[1] };
}
