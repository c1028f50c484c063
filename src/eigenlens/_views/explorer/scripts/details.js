// The panel beside the charts: a row, a variable or the selection, and otherwise the overview.

/** @import { Child } from "explorer/dom.js" */
/** @import { Component } from "explorer/payload.js" */

import { cloud, drawCloud } from "explorer/cloud.js";
import { copyable } from "explorer/copyable.js";
import { csvOf } from "explorer/csv.js";
import { differences, largestFirst, meanOf } from "explorer/differences.js";
import { announce, button, byId, download, element, fill } from "explorer/dom.js";
import { cellOf } from "explorer/linked-charts.js";
import { payload, positionsInTable, rows, variables } from "explorer/payload.js";
import { exclusion, LIST_FILE } from "explorer/refit.js";
import {
  pickComponent,
  pickRow,
  pickVariable,
  select,
  shownComponents,
  state,
  stepBack,
  toggleSelected,
  watch,
} from "explorer/state.js";
import { barTable, facts } from "explorer/tables.js";
import { brief, fixed, say, shown, signed } from "explorer/words.js";

const FIRST_VARIABLES = 10;
const MOST_VARIABLES = 300;
const MOST_NAMES = 12;

/**
 * What a page that can compute offers besides. Without it, the reader gets words to paste into a command.
 * @type {{refit?: (positions: number[]) => void, explain?: (variable: string, component: string) => void}}
 */
export const host = {};

export function startDetails() {
  const panel = byId("details");
  watch([], () => fill(byId("outlying"), ...(rows.outlying.length ? outlying() : [])));
  let subject = "";
  watch(["set", "axes", "row", "variable", "selection"], () => {
    const { row, variable, selection } = state;
    const [title, ...parts] =
      row !== null
        ? ofRow(row)
        : variable !== null
          ? ofVariable(variable)
          : selection.length
            ? ofSelection()
            : [""];
    const close = button({ class: "close", "aria-label": say("close"), "data-key": "close" }, stepBack, "×");
    const hadFocus = byId("side").contains(document.activeElement);
    fill(panel, element("header", {}, element("h2", {}, title), close), ...parts);
    panel.hidden = !title;
    byId("overview").hidden = !panel.hidden;
    const visible = title ? panel : byId("overview");
    if (hadFocus && !visible.contains(document.activeElement)) visible.focus({ preventScroll: true });
    const values = variable === null ? null : variables.columns[variable]?.values;
    if (variable !== null && values) drawCloud(variable, values);
    if (title && title !== subject) reveal(panel);
    subject = title;
    announce(title);
  });
}

/** On a narrow screen the panel covers the lower part, so the first chart moves up. @param {HTMLElement} panel */
function reveal(panel) {
  panel.scrollTop = 0;
  panel.querySelector(".primary")?.scrollIntoView({ block: "nearest" });
  const above = byId("charts").getBoundingClientRect().top;
  if (above > 0 && getComputedStyle(panel).position === "fixed") scrollBy(0, above);
}

/** @typedef {[string, ...Child[]]} Details A title, and what stands under it. */

/** @type {(key: string, values?: Record<string, string | number>) => HTMLElement} */
const heading = (key, values) => element("h3", {}, say(key, values));
/** @param {string} text */
const remark = (text) => text !== "" && element("p", { class: "remark" }, text);

/**
 * @param {number} row
 * @returns {Details}
 */
function ofRow(row) {
  const selected = state.selection.includes(row);
  const distances = rows.distances.map(({ name, values, limit }) => {
    const size = Math.min(limit, values[row]);
    const text = say("with_limit", { value: brief(values[row], size), limit: brief(limit, limit) });
    return /** @type {[string, Child]} */ ([name, rows.weights[row] ? text : brief(values[row], size)]);
  });
  return [
    shown(rows.labels[row]),
    rows.outlying.includes(row) && element("p", { class: "flag" }, say("is_outlying")),
    remark(rows.weights[row] ? "" : say("is_outside")),
    heading("row_differences"),
    differenceTable([row], "value"),
    heading("scores"),
    scoreTable([row], "score"),
    facts([
      ...rows.columns.map(
        (column) => /** @type {[string, Child]} */ ([shown(column.name, 30), cellOf(column, row)]),
      ),
      ...distances,
    ]),
    element(
      "p",
      {},
      button({ "data-key": "toggle" }, () => toggleSelected(row), say(selected ? "deselect" : "select")),
    ),
    backToSelection(),
  ];
}

/**
 * @param {number} k
 * @returns {Details}
 */
function ofVariable(k) {
  const [mean, std] = [variables.mean[k], variables.std[k]];
  const { oblique } = state.set;
  const lines = componentLines(({ loadings, pattern }) => ({
    cells: [loadings, ...(pattern ? [pattern] : [])].map((numbers) => fixed(numbers[k], 2)),
    length: loadings[k],
  }));
  const headings = [say("component"), ...(oblique ? [say("correlation"), say("pattern")] : [say("loading")])];
  const fitted = rows.weights.filter(Boolean).length;
  const thinned =
    rows.sampled || rows.typical.length < fitted ? say("cloud_sample", { n: rows.typical.length }) : "";
  const againstScores = variables.columns[k]
    ? [
        heading("against_scores"),
        cloud,
        remark(say(oblique ? "cloud_oblique" : "cloud")),
        remark(thinned),
        remark(payload.cloudRemark),
      ]
    : [remark(rows.labels.length ? say("values_not_held") : "")];
  return [
    shown(variables.names[k]),
    remark(Number.isNaN(mean) ? "" : say("mean_and_std", { mean: brief(mean, std), std: brief(std, std) })),
    remark(k < variables.analysed ? payload.valueRemark : say("is_supplementary")),
    ...(std === 0 ? [remark(say("is_constant"))] : againstScores),
    heading("loadings"),
    barTable(headings, lines.all, lines.first),
    ...(k < variables.analysed && state.set === payload.sets.at(-1) ? lessonLinks(k) : []),
    backToSelection(),
  ];
}

/** @param {number} k */
function lessonLinks(k) {
  const { explain } = host;
  if (!explain) return [];
  return shownComponents().map(({ name }) => {
    const link = button({ class: "link" }, () => explain(variables.names[k], name), say("explain", { name }));
    return element("p", {}, link);
  });
}

/** @returns {Details} */
function ofSelection() {
  const { selection } = state;
  const { refit } = host;
  const { option, argument, list, namesakes } = exclusion(selection);
  const ofSample = remark(rows.sampled ? say("refit_sample") : "");
  const atOnce = refit
    ? [button({ class: "primary" }, () => refit(positionsInTable(selection)), say("refit")), ofSample]
    : [];
  const saveList = () => download(new Blob([list], { type: "text/plain" }), LIST_FILE);
  const byHand = [
    heading("refit"),
    list !== "" && element("p", {}, button({}, saveList, say("save_list", { file: LIST_FILE }))),
    copyable(option, "copy_option"),
    copyable(argument, "copy_argument"),
    rows.unlisted > 0 && element("p", { class: "flag" }, say("refit_unlisted", { n: rows.unlisted })),
    namesakes > 0 && element("p", { class: "flag" }, say("namesakes", { n: namesakes })),
    ofSample,
  ];
  return [
    say("selected", { n: selection.length }),
    nameList(selection),
    ...atOnce,
    heading("selection_differences"),
    differenceTable(selection, "selection_mean"),
    element(
      "p",
      {},
      button({}, () => download(csvOf(selection), "rows.csv"), say("download")),
    ),
    ...(refit ? [] : byHand),
    heading("mean_scores"),
    scoreTable(selection, "selection_mean"),
  ];
}

function outlying() {
  const members = [...rows.outlying];
  const all = button({}, () => select(members), say("select_outlying", { n: members.length }));
  return [
    element("h2", {}, say("outlying")),
    remark(payload.outlyingRemark),
    nameList(members, rows.outlyingNames),
    element("p", {}, all),
  ];
}

/**
 * @param {number[]} members
 * @param {string[]} called What the first of them are called.
 */
function nameList(members, called = members.slice(0, MOST_NAMES).map((i) => rows.labels[i])) {
  const names = called.map((name, i) =>
    button({ class: "link" }, () => pickRow(members[i]), shown(name, 30)),
  );
  const rest = members.length - names.length;
  return element(
    "p",
    { class: "names" },
    ...names,
    rest > 0 && element("span", {}, say("and_more", { n: rest })),
  );
}

function backToSelection() {
  const n = state.selection.length;
  return n > 0 && element("p", {}, button({ class: "link" }, stepBack, say("back_to_selection", { n })));
}

/**
 * A line per component, and how many of them to show at first: those kept and those on the axes.
 * @param {(component: Component) => {cells: string[], length: number}} numbersOf
 */
function componentLines(numbersOf) {
  const { components } = state.set;
  const all = components.map((each, j) => ({
    name: each.name,
    pick: () => pickComponent(j),
    ...numbersOf(each),
  }));
  const kept = components.filter((each) => each.kept).length;
  const first = Math.max(Math.min(kept, 6), ...state.axes.map((j) => j + 1));
  return { all, first: all.length <= 5 ? all.length : first };
}

/**
 * @param {number[]} members
 * @param {string} key The heading of the numbers.
 */
function scoreTable(members, key) {
  const lines = componentLines(({ scores, decimals, spread }) => {
    const score = meanOf(scores, members);
    return { cells: [fixed(score, decimals)], length: score / spread / 3 };
  });
  return barTable([say("component"), say(key)], lines.all, lines.first);
}

/**
 * @param {number[]} members
 * @param {string} key The heading of the rows' own numbers.
 */
function differenceTable(members, key) {
  const { means, distances } = differences(members);
  const order = largestFirst(distances).slice(0, MOST_VARIABLES);
  const reach = Math.max(members.length === 1 ? 3 : 1, Math.abs(distances[order[0]] ?? 0));
  /** @param {number} k */
  const isFilled = (k) => members.length === 1 && variables.columns[k]?.filled?.includes(members[0]);
  const lines = order.map((k) => ({
    name: shown(variables.names[k], 40),
    pick: () => pickVariable(k),
    cells: [
      brief(means[k], variables.std[k]) + (isFilled(k) ? "*" : ""),
      brief(variables.mean[k], variables.std[k]),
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
    remark(order.some(isFilled) ? say("filled_cell") : ""),
    remark(rows.sampled && members.length > 1 ? say("sample_mean") : ""),
    remark(variables.columns.includes(null) ? say("some_compared") : ""),
    remark(payload.valueRemark),
  );
}
