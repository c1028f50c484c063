// The small tables of the details: a name that can be pressed, some numbers, and a bar to either side.

/** @import { Component } from "explorer/payload.js" */

import { differences, largestFirst, meanOf } from "explorer/differences.js";
import { breakable, button, columnHeading, element, remark, table } from "explorer/dom.js";
import { payload, rows, variables } from "explorer/payload.js";
import { pickComponent, pickVariable, state } from "explorer/state.js";
import { brief, fixed, rounded, say, shown, signed } from "explorer/words.js";

const FIRST_VARIABLES = 10;
const MOST_VARIABLES = 300;

/**
 * @typedef {object} Line
 * @property {string} name
 * @property {() => void} pick
 * @property {string[]} cells
 * @property {number} length The bar's, from −1 to 1.
 */

/**
 * The lines after the `first` ones wait behind a button, unless they are very few.
 * @param {string[]} headings
 * @param {Line[]} lines
 * @param {number} first
 */
function barTable(headings, lines, first) {
  const most = lines.length <= first + 3 ? lines.length : first;
  const made = table([...headings.map(columnHeading), element("td")], lines.slice(0, most).map(lineOf));
  const [body] = made.tBodies;
  const more = button(
    { class: "link" },
    () => {
      body.append(...lines.slice(most).map(lineOf));
      body.rows[most].querySelector("button")?.focus();
      more.remove();
    },
    say("more", { n: lines.length - most }),
  );
  return element("div", { class: "table" }, made, lines.length > most && more);
}

/** @param {Line} line */
function lineOf({ name, pick, cells, length }) {
  const size = Math.min(1, Math.abs(length || 0));
  const bar = element("span", { class: length < 0 ? "bar below" : "bar", style: `--length: ${size}` });
  const key = encodeURIComponent(name.replace(/\p{Cs}/gu, ""));
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, button({ class: "link", "data-key": key }, pick, ...breakable(name))),
    ...cells.map((text) => element("td", {}, text)),
    element("td", { class: "bars" }, bar),
  );
}

/** @param {string[][]} pairs Terms with their values. */
export function facts(pairs) {
  const items = pairs.flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]);
  return pairs.length > 0 && element("dl", { class: "facts" }, ...items);
}

/**
 * A line per component. Those that are kept or on the axes are shown at first.
 * @param {string[]} headings Of the numbers.
 * @param {(component: Component) => {cells: string[], length: number}} numbersOf
 */
export function componentTable(headings, numbersOf) {
  const { components } = state.set;
  const lines = components.map((each, j) => ({
    name: each.name,
    pick: () => pickComponent(j),
    ...numbersOf(each),
  }));
  const kept = components.filter((each) => each.kept).length;
  const first = Math.max(Math.min(kept, 6), ...state.axes.map((j) => j + 1));
  return barTable([say("component"), ...headings], lines, first);
}

/**
 * @param {number[]} members
 * @param {string} key The heading of the numbers.
 */
export function scoreTable(members, key) {
  const { components } = state.set;
  const sizes = components.map(({ scores }) => Math.abs(meanOf(scores, members)));
  const longest = Math.max(3 * components[0].spread, ...sizes);
  return componentTable([say(key)], ({ scores, decimals }) => {
    const score = meanOf(scores, members);
    return { cells: [fixed(score, decimals)], length: score / longest };
  });
}

/**
 * @param {number[]} members
 * @param {string} key The heading of the rows' own numbers.
 */
export function differenceTable(members, key) {
  const { means, distances } = differences(members);
  const isOne = members.length === 1;
  const order = largestFirst(distances).slice(0, MOST_VARIABLES);
  const reach = Math.max(isOne ? 3 : 1, Math.abs(distances[order[0]] ?? 0));
  const chosen = new Set(members);
  /** @param {number} k */
  const isFilled = (k) => variables.columns[k]?.filled?.some((row) => chosen.has(row));
  const lines = order.map((k) => ({
    name: shown(variables.names[k], 40),
    pick: () => pickVariable(k),
    cells: [
      (isOne ? brief : rounded)(means[k], variables.std[k]) + (isOne && isFilled(k) ? "*" : ""),
      rounded(variables.mean[k], variables.std[k]),
      signed(distances[k]),
    ],
    length: distances[k] / reach,
  }));
  const table = barTable(
    [say("variable"), say(key), say("overall_mean"), say("difference")],
    lines,
    FIRST_VARIABLES,
  );
  return element(
    "div",
    {},
    table,
    remark(say("difference_meaning")),
    remark(order.some(isFilled) ? say(isOne ? "filled_cell" : "filled") : ""),
    remark(rows.sampled && !isOne ? say("sample_mean") : ""),
    remark(variables.columns.includes(null) ? say("some_compared") : ""),
    remark(payload.valueRemark),
  );
}
