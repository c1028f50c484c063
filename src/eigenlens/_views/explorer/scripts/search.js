// The search box: a row by its label or by a cell of text, or a variable by its name.

import { byId, element, fill } from "explorer/dom.js";
import { nameOf, rows, variables } from "explorer/payload.js";
import { pickRow, pickVariable, watch } from "explorer/state.js";
import { say, shown } from "explorer/words.js";

const MOST_MATCHES = 12;

/** @typedef {{name: string, kind: string, pick: () => void}} Match */

/** Case, width, accents and the kind of kana do not matter. @param {string} text */
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .toLowerCase()
    .replace(/[ァ-ヶ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60))
    .replace(/\s+/g, " ")
    .trim();

/** @type {(kind: string, i: number) => Match} */
const rowMatch = (kind, i) => ({ name: nameOf(i), kind, pick: () => pickRow(i) });

/** @typedef {{texts: string[], folded?: string[], match: (i: number) => Match}} List */

/** @returns {List[]} */
const listsToSearch = () => [
  { texts: rows.labels, match: (i) => rowMatch(say("row"), i) },
  {
    texts: variables.names,
    match: (k) => ({ name: shown(variables.names[k]), kind: say("variable"), pick: () => pickVariable(k) }),
  },
  ...rows.columns.flatMap(({ texts }) =>
    texts ? [{ texts, match: (/** @type {number} */ i) => rowMatch(shown(texts[i], 24), i) }] : [],
  ),
];

/**
 * Whole names come first, then those that begin with the query, then those that contain it.
 * @param {string} typed
 * @param {List[]} lists
 */
function find(typed, lists) {
  const query = folded(typed);
  /** @type {Match[][]} */
  const ranks = [[], [], [], []];
  for (const list of query ? lists : []) {
    list.folded ??= list.texts.map(folded);
    list.folded.forEach((text, i) => {
      const at = text.indexOf(query);
      const rank = at < 0 ? null : ranks[list.texts[i] === typed ? 0 : text === query ? 1 : at === 0 ? 2 : 3];
      if (rank && rank.length < MOST_MATCHES) rank.push(list.match(i));
    });
  }
  return { matches: ranks.flat().slice(0, MOST_MATCHES), isExact: ranks[0].length + ranks[1].length > 0 };
}

export function startSearch() {
  const box = /** @type {HTMLInputElement} */ (byId("search"));
  const list = byId("matches");
  /** @type {Match[]} */
  let matches = [];
  /** The match that Enter opens, or −1. */
  let current = 0;
  /** Whether the row that is sought may be one that the page lacks. */
  let mayBeAbsent = false;
  /** @type {List[]} */
  let lists = [];
  watch([], () => {
    lists = listsToSearch();
    box.placeholder = box.ariaLabel = say(rows.labels.length ? "search" : "search_variables");
  });

  function draw() {
    const options = matches.map((match, i) => {
      const attributes = { role: "option", id: `match-${i}`, "aria-selected": `${i === current}` };
      const option = element(
        "li",
        attributes,
        element("span", {}, match.name),
        element("small", {}, match.kind),
      );
      option.addEventListener("click", () => choose(match));
      return option;
    });
    const warning = mayBeAbsent ? rows.absence : options.length ? "" : say("no_match");
    fill(list, warning !== "" && element("li", { role: "alert" }, warning), ...options);
    list.hidden = !box.value.trim();
    box.setAttribute("aria-activedescendant", options[current]?.id ?? "");
    options[current]?.scrollIntoView({ block: "nearest" });
  }

  function search() {
    const found = find(box.value, lists);
    mayBeAbsent = rows.absence !== "" && !found.isExact;
    [matches, current] = [found.matches, mayBeAbsent ? -1 : 0];
    draw();
  }

  /** @param {Match} match */
  function choose(match) {
    match.pick();
    list.hidden = true;
    box.select();
    // On a phone the keyboard would cover what was found.
    if (matchMedia("(pointer: coarse)").matches) box.blur();
  }

  box.addEventListener("input", search);
  box.addEventListener("blur", () => {
    list.hidden = true;
  });
  // Pressing a match must not take the focus, which would close the list before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  box.addEventListener("keydown", (event) => {
    // While Japanese is being typed, Enter and the arrows belong to the input method. Safari gives only 229.
    if (event.isComposing || event.keyCode === 229) return;
    if (event.key === "Enter" && matches[current]) choose(matches[current]);
    if (matches.length && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
      event.preventDefault();
      current =
        (event.key === "ArrowDown" ? current + 1 : Math.max(current, 0) + matches.length - 1) %
        matches.length;
      draw();
    }
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement || !box.offsetParent) return;
    event.preventDefault();
    box.focus();
  });
  box.disabled = false;
}
