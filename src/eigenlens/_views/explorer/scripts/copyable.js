// Code with a button that copies it.

import { announce, button, element, prose } from "explorer/dom.js";
import { say } from "explorer/words.js";

/**
 * @param {string} text
 * @param {string} key The button's words.
 */
export function copyable(text, key) {
  // A list may break after its commas, which spares the names in it.
  const parts = text.split(/(?<=,)/).flatMap((part) => [...prose(part), element("wbr")]);
  const code = element("code");
  for (const part of parts) code.append(part);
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
