// Rows as a CSV file that a spreadsheet opens safely, by the same rules as _write/tables.py.

/** @import { Column } from "explorer/payload.js" */

import { payload, rows, variables } from "explorer/payload.js";

const FORMULA = /^(?:\s*[=+\-@＝＋－＠]|[\t\r])/;
const PLAIN_NUMBER = /^-[0-9]+(?:\.[0-9]+)?$/;
/** Without this mark, Excel reads the file in the system's code page. */
const BYTE_ORDER_MARK = "\ufeff";

/** @param {string | number} value */
function cell(value) {
  if (typeof value === "number") return Number.isNaN(value) ? "" : `${value}`;
  const text = FORMULA.test(value) && !PLAIN_NUMBER.test(value) ? `'${value}` : value;
  // Some spreadsheets split at a semicolon or a tab, and would find a formula after it.
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {Column} column */
function cellsOf({ texts, values, numbers = values, filled }) {
  if (texts) return texts;
  const cells = numbers.slice();
  for (const row of filled ?? []) cells[row] = Number.NaN;
  return cells;
}

/**
 * Their labels, their cells in every column that the page holds, their scores, and T² and Q. A gap stays
 * empty, also where the fit filled it in.
 * @param {number[]} members
 */
export function csvOf(members) {
  const held = variables.columns.slice(0, variables.analysed).filter((column) => column !== null);
  const components = payload.sets.toReversed().flatMap((set) => set.components);
  /** @type {{name: string, cells: ArrayLike<string | number>}[]} */
  const columns = [
    { name: rows.heading, cells: rows.labels },
    ...[...rows.columns, ...held].map((column) => ({ name: column.name, cells: cellsOf(column) })),
    ...components.map(({ name, scores }) => ({ name, cells: scores })),
    ...rows.distances.map(({ name, values }) => ({ name, cells: values })),
  ];
  const lines = [
    columns.map(({ name }) => name),
    ...members.map((i) => columns.map(({ cells }) => cells[i])),
  ];
  return new Blob([BYTE_ORDER_MARK, ...lines.map((line) => `${line.map(cell).join(",")}\r\n`)], {
    type: "text/csv",
  });
}
