// Code with a button that copies it.

import { announce, breakable, button, element } from "explorer/dom.js";
import { say } from "explorer/words.js";

/**
 * @param {string} text
 * @param {string} key The button's words.
 */
export function copyable(text, key) {
  const code = element("code");
  for (const part of breakable(text)) code.append(part); // there may be too many for one call
  const copy = button({}, copyText, say(key));
  async function copyText() {
    getSelection()?.selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = say("copied");
    } catch {
      copy.textContent = say("copy_by_hand"); // a notebook may deny the clipboard to its frames
    }
    announce(copy.textContent);
  }
  return element("div", { class: "copyable" }, code, copy);
}
