// What to paste into a command, or into a call of `pca`, to fit again without some rows.

import { rows } from "explorer/payload.js";

/** Linux allows 128 kB in one argument. */
const LABELS_PER_OPTION = 200;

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

/**
 * Each also names the rows that were left out already, so it may replace the earlier option or follow it.
 * @param {number[]} members
 */
export function exclusion(members) {
  const labels = [...new Set([...rows.excluded, ...members.map((i) => rows.labels[i])])];
  // The command cuts a list at its commas and trims the parts, so such labels need an option each.
  const awkward = [...rows.labels, ...rows.excluded].some((label) => /[,、，]|^\s|\s$|^$/.test(label));
  const step = awkward ? 1 : LABELS_PER_OPTION;
  const options = [];
  for (let start = 0; start < labels.length; start += step) {
    options.push(`--exclude-rows ${quoted(labels.slice(start, start + step).join(","))}`);
  }
  const named = new Set(labels);
  return {
    option: options.join(" "),
    argument: `exclude_rows=[${labels.map((label) => JSON.stringify(label)).join(", ")}]`,
    /** How many other rows share a label with these, and would be left out with them. */
    namesakes: rows.labels.filter((label) => named.has(label)).length - members.length,
  };
}
