// The four panels, of which one is in sight.

import { current, onView } from "app/steps.js";
import { byId } from "explorer/dom.js";

const TABS = ["table", "findings", "explore", "take"];
const STORE = `tab ${location.pathname}`;
let chosen = sessionStorage.getItem(STORE) ?? TABS[0];
/** @type {(() => void)[]} */
const watchers = [];

export function startTabs() {
  for (const [place, name] of TABS.entries()) {
    const tab = byId(`tab-${name}`);
    tab.addEventListener("click", () => turnTo(name));
    tab.addEventListener("keydown", ({ key }) => {
      const distance = { ArrowRight: 1, ArrowLeft: TABS.length - 1 }[key];
      if (distance) turnTo(TABS[(place + distance) % TABS.length], true);
    });
  }
  for (const next of document.querySelectorAll("[data-next]")) {
    next.addEventListener("click", () => turnTo(next.getAttribute("data-next") ?? "", true));
  }
  byId("skip").addEventListener("click", () => byId("panels").focus());
  onView(() => turnTo(current.isNewFile ? TABS[0] : chosen));
}

/**
 * Calls `draw` once for each step, as soon as that step has a result and this panel is in sight.
 * @param {string} name
 * @param {() => Promise<boolean>} draw Tells whether it succeeded. If not, it is called again on coming back.
 */
export function whenInSight(name, draw) {
  let drawn = "";
  watchers.push(async () => {
    const { step, view } = current;
    if (chosen !== name || !view?.result || drawn === step) return;
    drawn = step;
    if (!(await draw()) && drawn === step) drawn = "";
  });
}

/**
 * @param {string} name
 * @param {boolean} takesFocus
 */
export function turnTo(name, takesFocus = false) {
  if (name !== chosen) byId("panels").scrollTop = 0;
  chosen = name;
  sessionStorage.setItem(STORE, name);
  for (const each of TABS) {
    byId(each).hidden = each !== name;
    Object.assign(byId(`tab-${each}`), { tabIndex: each === name ? 0 : -1 });
    byId(`tab-${each}`).setAttribute("aria-selected", `${each === name}`);
  }
  if (takesFocus) byId(`tab-${name}`).focus();
  for (const watcher of watchers) watcher();
}
