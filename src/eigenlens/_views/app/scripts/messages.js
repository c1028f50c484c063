// A note or a refusal, with its remedies as buttons.

/** @import { Message, Remedy } from "app/server.js" */
/** @import { Child } from "explorer/dom.js" */

import { change } from "app/steps.js";
import { button, element, prose } from "explorer/dom.js";
import { shown } from "explorer/words.js";

/** A label may list many columns, which its note has just named. Japanese characters are twice as wide. */
const LONGEST_LABEL = document.documentElement.lang === "ja" ? 36 : 72;

/**
 * @param {Message} message
 * @param {Child[]} more Further buttons, after the remedies.
 */
export function messageOf({ level, text, remedies }, ...more) {
  const buttons = remediesOf(remedies, level === "refusal", ...more);
  return element("div", { class: `message ${level}` }, element("p", {}, ...prose(text)), buttons);
}

/**
 * @param {Remedy[]} remedies
 * @param {boolean} isNextStep Whether the first one is the obvious thing to press.
 * @param {Child[]} more
 */
export function remediesOf(remedies, isNextStep, ...more) {
  const buttons = remedies.map(({ label, changes }, i) =>
    button(
      { class: isNextStep && !i ? "primary" : "", title: label },
      () => change({ mend: changes }),
      isNextStep ? label : shown(label, LONGEST_LABEL),
    ),
  );
  const all = [...buttons, ...more.filter(Boolean)];
  return all.length > 0 && element("div", { class: "remedies" }, ...all);
}
