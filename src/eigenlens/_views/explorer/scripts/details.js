// The panel beside the charts: a row, a variable or the selection, and otherwise the overview.

/** @import { Child } from "explorer/dom.js" */

import { cloud, drawCloud } from "explorer/cloud.js";
import { copyable } from "explorer/copyable.js";
import { csvOf } from "explorer/csv.js";
import { announce, button, byId, download, element, fill, prose, remark } from "explorer/dom.js";
import { cellOf } from "explorer/linked-charts.js";
import { nameOf, payload, rows, tablePositions, variables } from "explorer/payload.js";
import { exclusion, LIST_FILE } from "explorer/refit.js";
import { pickRow, select, shownComponents, state, stepBack, toggleSelected, watch } from "explorer/state.js";
import { componentTable, differenceTable, facts, scoreTable } from "explorer/tables.js";
import { fixed, rounded, say, shown } from "explorer/words.js";

const FIRST_NAMES = 8;
const MORE_NAMES = 200;

/**
 * What a page that can compute offers besides. Without it, the reader gets words to paste into a command.
 * @type {{refit?: (positions: number[]) => void, explain?: (variable: string, component: string) => void}}
 */
export const host = {};

export function startDetails() {
  const panel = byId("details");
  watch([], () => {
    fill(byId("outlying"), ...(rows.outlying.length ? outlying() : []));
    const checks = payload.checks.map((check) => element("li", {}, ...prose(check)));
    fill(
      byId("checks"),
      ...(checks.length ? [element("h2", {}, say("checks")), element("ul", {}, ...checks)] : []),
    );
  });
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
const flag = (text) => element("p", { class: "flag" }, text);
/** A button on a line of its own. @type {(text: string, act: () => void, attributes?: Record<string, string>) => HTMLElement} */
const action = (text, act, attributes = {}) => element("p", {}, button(attributes, act, text));

/**
 * @param {number} row
 * @returns {Details}
 */
function ofRow(row) {
  const selected = state.selection.includes(row);
  const distances = rows.distances.map(({ name, values, limit, unfittedLimit }) => ({
    name,
    value: values[row],
    limit: (rows.weights[row] ? limit : unfittedLimit) ?? Infinity,
  }));
  const [worst] = distances.toSorted((a, b) => b.value / b.limit - a.value / a.limit);
  return [
    nameOf(row),
    worst && rows.outlying.includes(row) ? flag(say(worst.name === "Q" ? "past_q" : "past_t2")) : null,
    remark(rows.weights[row] ? "" : rows.unfitted.remark),
    heading("row_differences"),
    differenceTable([row], "value"),
    heading("scores"),
    scoreTable([row], "score"),
    facts([
      ...rows.columns.map((column) => [shown(column.name, 30), cellOf(column, row)]),
      ...distances.map(({ name, value, limit }) => [
        name,
        say("with_limit", { value: rounded(value, limit), limit: rounded(limit) }),
      ]),
    ]),
    remark(distances.length ? say("distances_meaning") : ""),
    action(say(selected ? "deselect" : "select"), () => toggleSelected(row), { "data-key": "toggle" }),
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
  const headings = oblique ? [say("correlation"), say("pattern")] : [say("loading")];
  const loadingTable = componentTable(headings, ({ loadings, pattern }) => ({
    cells: [loadings, ...(pattern ? [pattern] : [])].map((numbers) => fixed(numbers[k], 2)),
    length: loadings[k],
  }));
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
    remark(Number.isNaN(mean) ? "" : say("mean_and_std", { mean: rounded(mean, std), std: rounded(std) })),
    remark(k < variables.analysed ? payload.valueRemark : say("is_supplementary")),
    remark(variables.columns[k]?.filled?.length ? say("filled") : ""),
    ...(std === 0 ? [remark(say("is_constant"))] : againstScores),
    heading("loadings"),
    loadingTable,
    ...(k < variables.analysed && state.set === payload.sets.at(-1) ? lessonLinks(k) : []),
    backToSelection(),
  ];
}

/** @param {number} k */
function lessonLinks(k) {
  const { explain } = host;
  if (!explain) return [];
  return shownComponents().map(({ name }) =>
    action(say("explain", { name }), () => explain(variables.names[k], name), { class: "link" }),
  );
}

/** @returns {Details} */
function ofSelection() {
  const { selection } = state;
  const { refit } = host;
  return [
    say("selected", { n: selection.length }),
    nameList(selection),
    refit
      ? action(say("refit"), () => refit(selection.map((i) => tablePositions[i])), { class: "primary" })
      : null,
    remark(refit && rows.sampled ? say("refit_sample") : ""),
    heading("selection_differences"),
    differenceTable(selection, "selection_mean"),
    action(say("download"), () => download(csvOf(selection), "rows.csv")),
    !refit && toPaste(selection),
    heading("mean_scores"),
    scoreTable(selection, "selection_mean"),
  ];
}

/** What fits again without these rows, in the command or in Python. @param {number[]} members */
function toPaste(members) {
  const { option, argument, list, namesakes } = exclusion(members);
  const saveList = () => download(new Blob([list], { type: "text/plain" }), LIST_FILE);
  return element(
    "div",
    { class: "on-screen" },
    heading("refit"),
    remark(list && say("list_in_file")),
    list !== "" && action(say("save_list", { file: LIST_FILE }), saveList),
    copyable(option, "copy_option"),
    copyable(argument, "copy_argument"),
    payload.unlisted > 0 && flag(say("refit_unlisted", { n: payload.unlisted })),
    namesakes > 0 && flag(say("namesakes", { n: namesakes })),
    remark(rows.sampled ? say("refit_sample") : ""),
  );
}

function outlying() {
  const members = [...rows.outlying];
  return [
    element("h2", {}, say("outlying")),
    remark(rows.outlyingRemark),
    nameList(members),
    action(say("select_outlying", { n: members.length }), () => select(members)),
  ];
}

/**
 * @param {number[]} members
 * @param {number} most The names of the others wait behind a button.
 */
function nameList(members, most = FIRST_NAMES) {
  const names = members.slice(0, most).map((i) => button({ class: "link" }, () => pickRow(i), nameOf(i, 30)));
  const rest = members.length - names.length;
  const showMore = () => {
    const longer = nameList(members, most + MORE_NAMES);
    list.replaceWith(longer);
    longer.querySelectorAll("button")[most].focus();
  };
  const more = rest > 0 && button({ class: "link" }, showMore, say("and_more", { n: rest }));
  const list = element("p", { class: "names" }, ...names, more);
  return list;
}

function backToSelection() {
  const n = state.selection.length;
  return n > 0 && action(say("back_to_selection", { n }), stepBack, { class: "link" });
}
