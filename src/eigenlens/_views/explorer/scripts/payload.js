// What Python wrote into the page. payload.py builds these same shapes, and packing.py packs their arrays.

import { say, shown } from "explorer/words.js";

/**
 * @typedef {object} Component
 * @property {string} name
 * @property {string} title For an axis: the name and its share of the variance.
 * @property {number} share
 * @property {boolean} kept
 * @property {string} description
 * @property {number} spread The standard deviation of the scores.
 * @property {number} decimals How many of them the scores have.
 * @property {Float64Array} scores One per row.
 * @property {Float64Array} loadings One correlation per variable.
 * @property {Float64Array} categoryMeans For each category of a mixed fit, the mean score of its rows.
 * @property {Float64Array | null} pattern After an oblique rotation, the weights that differ from those.
 *
 * @typedef {object} ComponentSet The principal components, or the rotated ones.
 * @property {string} name
 * @property {string} caption
 * @property {boolean} oblique
 * @property {Component[]} components
 *
 * @typedef {object} Column Anything that the rows can be coloured by.
 * @property {string} name
 * @property {Float64Array} values A number per row: an amount, a time, or a position in `groups`.
 * @property {{name: string, real: boolean}[]} [groups]
 * @property {string[]} [texts] The cells as typed, unless they were analysed.
 * @property {Float64Array} [numbers] The cells, if they are numbers that name groups.
 * @property {Float64Array} [filled] The rows whose value the fit filled in, for want of one in the table.
 *
 * @typedef {object} Variables
 * @property {string[]} names The analysed ones, then the supplementary ones.
 * @property {number} analysed
 * @property {Float64Array} mean
 * @property {Float64Array} std
 * @property {(Column | null)[]} columns Their values as analysed; null where those did not fit in the page.
 *
 * @typedef {object} Rows
 * @property {string} heading The name of the labels' column.
 * @property {string[]} labels
 * @property {Float64Array} skipped How many rows of the table lie between each and the one before it.
 * @property {Float64Array} lineOffsets For a row without a label, its line in the file less its position.
 * @property {string[]} optionNames What `--exclude-rows` calls a row, such as B#2. Empty if that is its label.
 * @property {Float64Array} weights 0 for a row that took no part in the fit.
 * @property {Float64Array} meanWeights What each counts in a mean, with the rows that it stands for.
 * @property {Float64Array} typical The positions of a few thousand fitted rows, drawn at random.
 * @property {Float64Array} outlying The positions of the rows past a limit, the farthest first.
 * @property {string} outlyingRemark How many of the table's rows are past a limit.
 * @property {{name: string, remark: string}} unfitted What is said of the rows that took no part in the fit.
 * @property {(Column & {limit: number, unfittedLimit: number | null})[]} distances T² and Q.
 * @property {Column[]} columns Those that were not analysed.
 * @property {boolean} sampled
 * @property {string} absence Why a row of the table may not be here. Empty if all are.
 *
 * @typedef {object} Payload
 * @property {Record<string, string>} captions The text of some elements, by their ids.
 * @property {string[]} checks
 * @property {ComponentSet[]} sets The one to start with comes first.
 * @property {Variables} variables
 * @property {Rows} rows Empty for a result without rows.
 * @property {string[]} excluded The names of the rows that the fit already leaves out.
 * @property {number} unlisted How many more it leaves out, whose names found no room.
 * @property {string[]} categories Those that a mixed fit analysed.
 * @property {string | null} color The name of the column to start with.
 * @property {string} valueRemark How the values shown differ from the table's.
 * @property {string} cloudRemark What to bear in mind when a variable is set against the scores.
 */

/**
 * @param {string} outline
 * @param {string} arrays
 * @returns {Promise<Payload>}
 */
export async function unpack(outline, arrays) {
  const letters = atob(arrays);
  const bytes = new Uint8Array(letters.length).map((_, i) => letters.charCodeAt(i));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const streams = await new Response(inflated).json();
  return JSON.parse(outline, (_, value) => {
    if (!value?.packed) return value;
    const [stream, start, stop] = value.packed;
    /** @type {(number | null)[]} */
    const cells = streams[stream].slice(start, stop);
    return stream === "texts" ? cells : new Float64Array(cells.map((cell) => cell ?? Number.NaN));
  });
}

/** The one on show. @type {Payload} */
export let payload;
/** @type {Rows} */
export let rows;
/** @type {Variables} */
export let variables;
/** Where each row stands in the table, from 0. @type {Float64Array} */
export let tablePositions;

/** @param {Payload} next */
export function setPayload(next) {
  payload = next;
  ({ rows, variables } = next);
  let position = -1;
  tablePositions = rows.skipped.map((skipped) => {
    position += skipped + 1;
    return position;
  });
}

/**
 * A row's label and, if that does not tell which it is, its line in the file.
 * @param {number} row
 * @param {number} [limit]
 */
export function nameOf(row, limit) {
  const [label, line] = [shown(rows.labels[row], limit), tablePositions[row] + rows.lineOffsets[row]];
  return Number.isNaN(line) ? label : say("on_line", { row: label, line: `${line}` });
}
