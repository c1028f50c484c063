// From a column to layers of dots and their key. The colours are those of the figures and the report.

/** @import { Column } from "explorer/payload.js" */

import { brief, say, shown } from "explorer/words.js";

export const INK = "#1c2128";
export const MUTED = "#555e69";
const GREY = "#9a9a9a";
export const RULE = "#d5dae0";
export const BLUE = "#0072b2";
export const VERMILION = "#d55e00";
/** Behind a name, so that it can be read over lines and dots. */
export const HALO = "#ffffffb0";
export const SIGNED = ["#a84300", "#e8975a", "#d4d4d4", "#62a9d6", "#00507d"];
const AMOUNTS = ["#440154", "#433d84", "#2e6d8e", "#1f9a8a", "#52c569", "#cae11f"];
const PALETTE = [BLUE, "#e69f00", "#009e73", "#cc79a7", VERMILION, "#56b4e9", INK];
export const GLYPHS = { circle: "●", square: "■", diamond: "◆" };
const SYMBOLS = /** @type {(keyof typeof GLYPHS)[]} */ (Object.keys(GLYPHS));
/** The share of the rows at either end whose values do not stretch the scale. */
const TAIL = 0.002;

/**
 * @typedef {object} Scale
 * @property {Float64Array} values
 * @property {string[]} colors
 * @property {[number, number]} range
 * @property {[string, string]} ends The range in words.
 *
 * @typedef {object} Layer Dots that look alike, or that share a scale.
 * @property {number[]} members
 * @property {string | Scale} paint
 * @property {keyof typeof GLYPHS} symbol
 * @property {string} [name] For the key.
 *
 * @typedef {{title: string, layers: Layer[]}} Coloring
 */

/** @param {number} count */
export const positions = (count) => Array.from({ length: count }, (_, i) => i);

/**
 * @param {number} count
 * @param {string} paint
 * @returns {Coloring}
 */
export const uniform = (count, paint) => ({
  title: "",
  layers: [{ members: positions(count), paint, symbol: "circle" }],
});

/**
 * @param {string} title
 * @param {Scale} scale
 * @param {string} blank The name of the dots that have no value.
 * @returns {Coloring}
 */
export function scaled(title, scale, blank) {
  const all = positions(scale.values.length);
  /** @type {Layer[]} */
  const layers = [
    {
      members: all.filter((i) => Number.isNaN(scale.values[i])),
      paint: GREY,
      symbol: "diamond",
      name: blank,
    },
    { members: all.filter((i) => !Number.isNaN(scale.values[i])), paint: scale, symbol: "circle" },
  ];
  return { title, layers: layers.filter((layer) => layer.members.length) };
}

/**
 * @param {Column} column
 * @returns {Coloring}
 */
export function coloringBy(column) {
  const { values, groups } = column;
  if (!groups) return scaled(shown(column.name, 40), amounts(column), say("blank"));
  const all = positions(values.length);
  const layers = groups.map(({ name, real }, g) => ({
    members: all.filter((i) => values[i] === g),
    paint: real ? PALETTE[g % PALETTE.length] : GREY,
    symbol: SYMBOLS[g % SYMBOLS.length],
    name: shown(name, 30),
  }));
  return { title: shown(column.name, 40), layers };
}

/**
 * @param {Column} column
 * @returns {Scale}
 */
function amounts({ values, texts }) {
  const sorted = values.filter(Number.isFinite).sort();
  const tail = Math.floor(sorted.length * TAIL);
  const cut = sorted[tail] < sorted[sorted.length - 1 - tail] ? tail : 0;
  const [low, high] = [sorted[cut], sorted[sorted.length - 1 - cut]];
  /** @param {number} value */
  const inWords = (value) => (texts ? shown(texts[values.indexOf(value)] ?? "") : brief(value, high - low));
  const below = low > sorted[0] ? "≤ " : "";
  const above = high < sorted[sorted.length - 1] ? "≥ " : "";
  return { values, colors: AMOUNTS, range: [low, high], ends: [below + inWords(low), above + inWords(high)] };
}
