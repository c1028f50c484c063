// The small tables of the details: a name that can be pressed, some numbers, and a bar to either side.

import { breakable, button, columnHeading, element, table } from "explorer/dom.js";
import { say } from "explorer/words.js";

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
export function barTable(headings, lines, first) {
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
