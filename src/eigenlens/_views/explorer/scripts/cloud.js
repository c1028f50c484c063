// A variable against the scores of each shown component. The loading is that cloud's correlation.

import { BLUE, INK, VERMILION } from "explorer/colors.js";
import { element } from "explorer/dom.js";
import { rows, variables } from "explorer/payload.js";
import { AXIS, dotSize, FONT, scatterType, take } from "explorer/scene.js";
import { shownComponents } from "explorer/state.js";
import { fixed, say } from "explorer/words.js";

const PANEL_HEIGHT = 170;
const MARGIN = { l: 52, r: 6, t: 22, b: 38 };

/** One element serves every variable, since a browser allows only a few WebGL contexts. */
export const cloud = element("div", { class: "cloud", role: "img" });

/**
 * `cloud` must be in the page by now.
 * @param {number} k
 * @param {Float64Array} values
 */
export function drawCloud(k, values) {
  const components = shownComponents();
  const members = [...rows.typical];
  const y = take(values, members);
  const title = { font: { size: 11, color: INK }, standoff: 4 };
  const marker = {
    color: BLUE,
    size: 0.7 * dotSize(members.length),
    opacity: members.length > 500 ? 0.25 : 0.7,
  };
  /** @type {Record<string, unknown>} */
  const layout = {
    grid: { rows: components.length, columns: 1, pattern: "independent", ygap: 0.42 },
    width: cloud.clientWidth,
    height: components.length * PANEL_HEIGHT,
    font: { ...FONT, size: 11 },
    showlegend: false,
    margin: MARGIN,
  };
  const data = [];
  const annotations = [];
  for (const [panel, { name, scores, loadings, spread }] of components.entries()) {
    const id = panel ? `${panel + 1}` : "";
    const axes = { xaxis: `x${id}`, yaxis: `y${id}` };
    const x = take(scores, members);
    // The line of least squares, whose slope is r in standard deviations.
    const ends = [Math.min(...x), Math.max(...x)];
    const line = ends.map((score) => variables.mean[k] + (loadings[k] * variables.std[k] * score) / spread);
    const type = scatterType(members.length);
    data.push(
      { type, mode: "markers", x, y, marker, ...axes },
      { type, mode: "lines", x: ends, y: line, line: { color: VERMILION, width: 2 }, ...axes },
    );
    const frame = { ...AXIS, zeroline: false, showline: true, mirror: true };
    layout[`xaxis${id}`] = { ...frame, title: { ...title, text: say("scores_on", { name }) } };
    layout[`yaxis${id}`] = { ...frame, title: { ...title, text: say("value") }, exponentformat: "SI" };
    const text = `<b>r = ${fixed(loadings[k], 2)}</b>`;
    const place = { xref: "paper", yref: `y${id} domain`, x: 1, y: 1, xanchor: "right", yanchor: "bottom" };
    annotations.push({ text, ...place, showarrow: false, font: { size: 13, color: "#a84300" } });
  }
  cloud.setAttribute("aria-label", say("against_scores"));
  Plotly.react(
    cloud,
    /** @type {object[]} */ (data),
    { ...layout, annotations: /** @type {object[]} */ (annotations) },
    { staticPlot: true },
  );
}
