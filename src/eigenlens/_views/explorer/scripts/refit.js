// What to paste into a command, or into a call of `pca`, to fit again without some rows.

import { payload, rows } from "explorer/payload.js";

/** A longer list travels in a file, since the Command Prompt takes only 8,191 characters in a line. */
const LONGEST_LIST = 2000;
export const LIST_FILE = "rows-to-exclude.txt";

/**
 * One argument for a shell. Double quotes mean the same in sh, cmd and PowerShell unless the text holds
 * one of a few signs; then the quoting is that of bash and zsh.
 * @param {string} text
 */
function quoted(text) {
  if (/^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(text)) return text;
  if (!/["$`\\!%“”„\p{Cc}]/u.test(text)) return `"${text}"`;
  if (!/\p{Cc}/u.test(text)) return `'${text.replaceAll("'", "'\\''")}'`;
  /** @param {string} letter */
  const inBytes = (letter) =>
    Array.from(new TextEncoder().encode(letter), (byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join(
      "",
    );
  return `$'${text.replace(/['\\!\p{Cc}]/gu, inBytes)}'`;
}

/** @param {number} row */
const optionName = (row) => rows.optionNames[row] || rows.labels[row];

/**
 * Each also names the rows that were left out already, so it may replace the earlier option or follow it.
 * @param {number[]} members
 */
export function exclusion(members) {
  const labels = [...new Set([...payload.excluded, ...members.map(optionName)])];
  // The command cuts a list at its commas and trims the parts, and reads @ as the start of a file's name.
  const isAwkward = [...rows.labels, ...payload.excluded].some((label) => /[,、，]|^\s|\s$|^$/.test(label));
  const needsFile = labels.join().length > LONGEST_LIST || labels.some((label) => label.startsWith("@"));
  const listed = needsFile ? labels.filter((label) => /^[^\p{Cc}\p{Zl}\p{Zp}]+$/u.test(label)) : [];
  const inFile = new Set(listed);
  const typed = labels.filter((label) => !inFile.has(label));
  const values = [
    ...(listed.length ? [`@${LIST_FILE}`] : []),
    ...(isAwkward || !typed.length ? typed : [typed.join()]),
  ];
  const lists = [
    ...(listed.length ? [`open("${LIST_FILE}", encoding="utf-8").read().splitlines()`] : []),
    ...(typed.length ? [`[${typed.map((label) => JSON.stringify(label)).join(", ")}]`] : []),
  ];
  const named = new Set(labels);
  return {
    option: values.map((value) => `--exclude-rows ${quoted(value)}`).join(" "),
    argument: `exclude_rows=${lists.join(" + ")}`,
    /** The contents of the file that both name, if they name one. */
    list: listed.map((label) => `${label}\n`).join(""),
    /** How many other rows would go with these, since a label is all that can name them, as on Dask. */
    namesakes:
      rows.labels.filter((label, i) => named.has(label) || named.has(optionName(i))).length - members.length,
  };
}
