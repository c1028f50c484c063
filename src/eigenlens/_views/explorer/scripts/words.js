// Sentences from the catalogue, and numbers as the page shows them.

import { byId } from "explorer/dom.js";

/** @type {Record<string, string>} */
const WORDS = JSON.parse(byId("words").textContent);
const MOST_DECIMALS = 7;
const LARGEST_PLAIN = 1e15;

/**
 * Like `say` in Python: `{name}` is a value, and `{n:row|rows}` a singular or a plural.
 * @param {string} key
 * @param {Record<string, string | number>} [values]
 */
export function say(key, values = {}) {
  return WORDS[key].replace(/\{(\w+)(?::([^|}]*)\|([^}]*))?\}/g, (_, name, one, many) => {
    const value = values[name];
    if (many !== undefined) return value === 1 ? one : many;
    return typeof value === "number" ? value.toLocaleString("en") : value;
  });
}

/**
 * With a true minus sign, none before a zero, and a dash for a gap.
 * @param {number} value
 * @param {number} decimals
 */
export function fixed(value, decimals) {
  if (!Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  const plain = size === 0 || (decimals <= MOST_DECIMALS && size < LARGEST_PLAIN);
  const digits = plain ? size.toFixed(Math.min(decimals, MOST_DECIMALS)) : size.toExponential(3);
  const grouped = size < 1e4 ? digits : digits.replace(/^\d+/, (whole) => Number(whole).toLocaleString("en"));
  return value < 0 && Number(digits) > 0 ? `−${grouped}` : grouped;
}

/**
 * To about a hundredth of `spread`.
 * @param {number} value
 * @param {number} spread Without one, the value gets three digits.
 */
export function rounded(value, spread = 0) {
  const size = spread || Math.abs(value) || 1;
  return fixed(value, Math.max(2 - Math.floor(Math.log10(size)), 0));
}

/** The same without zeros at the end, for a cell of the table. @type {(value: number, spread: number) => string} */
export const brief = (value, spread) => rounded(value, spread).replace(/\.0+$|(\.\d+?)0+$/, "$1");

/** @param {number} value */
export const signed = (value) => (value >= 0.005 ? "+" : "") + fixed(value, 2);

/** @type {(share: number, decimals: number) => string} */
export const percent = (share, decimals) =>
  share > 0 && Number((100 * share).toFixed(decimals)) === 0
    ? `<${fixed(10 ** -decimals, decimals)}%`
    : `${fixed(100 * share, decimals)}%`;

/**
 * A user's name on one line, with its control characters spelled out. A long one loses its middle.
 * @param {string} name
 * @param {number} [limit]
 */
export function shown(name, limit = 80) {
  const line = name.trim().replace(/\s+/g, " ");
  const letters = [...line.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, escaped)];
  if (letters.length <= limit) return letters.join("") || say("unnamed");
  const tail = Math.floor(limit / 3);
  return `${letters.slice(0, limit - tail - 1).join("")}…${letters.slice(-tail).join("")}`;
}

/** @param {string} letter */
const escaped = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;

/**
 * plotly.js reads tags and entities in any text, so each name that goes to it must pass through here.
 * @param {string} text
 */
export const forPlotly = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
