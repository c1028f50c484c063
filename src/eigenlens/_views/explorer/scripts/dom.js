// Elements are built from text nodes and never from markup, so that a user's names stay text.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...present(children));
  return made;
}

/**
 * @param {Record<string, string>} attributes
 * @param {() => void} act
 * @param {Child[]} children
 */
export function button(attributes, act, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", act);
  return made;
}

/**
 * @param {Record<string, string>} attributes
 * @param {HTMLOptionElement[]} options
 * @param {(chosen: HTMLOptionElement) => void} act
 */
export function menu(attributes, options, act) {
  const made = element("select", attributes, ...options);
  made.addEventListener("change", () => act(options[made.selectedIndex]));
  return made;
}

/**
 * @param {Child[]} headings
 * @param {HTMLElement[]} lines
 */
export const table = (headings, lines) =>
  element("table", {}, element("thead", {}, element("tr", {}, ...headings)), element("tbody", {}, ...lines));

/** @param {string} text */
export const columnHeading = (text) => element("th", { scope: "col" }, text);

/** @param {string} text */
export const remark = (text) => text !== "" && element("p", { class: "remark" }, text);

const UNBROKEN = /(“[^”]{1,20}”|「[^」]{1,12}」|\d+–\d+|(?<![!-~])--?[a-z][-a-z0-9]*)/;

/** Keeps each short name, range and flag on one line. @param {string} sentence */
export const prose = (sentence) =>
  sentence.split(UNBROKEN).map((part, i) => (i % 2 ? element("span", { class: "unbroken" }, part) : part));

/** Lets a list break after its commas, and a long name after its underscores. @param {string} text */
export const breakable = (text) =>
  text.split(/(?<=[,_])/).flatMap((part) => [...prose(part), element("wbr")]);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Replaces a container's contents. If the keyboard's focus was inside, it goes to the new element with the
 * same `data-key`, or else to the container.
 * @param {HTMLElement} container
 * @param {Child[]} children
 */
export function fill(container, ...children) {
  const focused = container.contains(document.activeElement) ? document.activeElement : null;
  const key = focused?.getAttribute("data-key");
  container.replaceChildren(...present(children));
  if (!focused) return;
  const heir = /** @type {HTMLElement | null} */ (container.querySelector(`[data-key="${key}"]`));
  (heir ?? container).focus({ preventScroll: true });
}

/** Tells a screen reader. @param {string} text */
export function announce(text) {
  byId("announcement").textContent = text;
}

/**
 * @param {Blob} contents
 * @param {string} name
 */
export function download(contents, name) {
  const href = URL.createObjectURL(contents);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Child[]} children */
const present = (children) => children.filter((child) => child !== null && child !== false);
