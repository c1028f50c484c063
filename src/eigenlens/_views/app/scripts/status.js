// Work in progress, and what went wrong with it.

/** @import { Child } from "explorer/dom.js" */
/** @import { Message, Reporter, Watch } from "app/server.js" */

import { isAlive, Refusal, Stopped, settings, upload } from "app/server.js";
import { button, byId, element, fill } from "explorer/dom.js";
import { say, shown } from "explorer/words.js";

/** Shorter work shows no progress, which would only flicker. */
const PATIENCE_MS = 700;
const HEARTBEAT_MS = 3000;

/** The work under way, by its kind. @type {Map<string, AbortController>} */
const running = new Map();
/** Those of them that have taken long enough to be shown. @type {Set<AbortController>} */
const slow = new Set();
export const CANCELLED = new DOMException("cancelled", "AbortError");

export function startStatus() {
  byId("cancel").addEventListener("click", () => {
    for (const work of slow) work.abort(CANCELLED);
  });
  setInterval(checkServer, HEARTBEAT_MS);
}

/** Supersedes the work of this kind, whose answer is then never shown. @param {string} kind */
export const abandon = (kind) => running.get(kind)?.abort();

/**
 * Does some work in place of any earlier work of its kind, and shows what goes wrong. Tells whether
 * it was done.
 * @param {string} kind
 * @param {(watch: Watch) => Promise<unknown>} work
 * @param {boolean} isQuiet Whether it goes on in the background, with no progress bar.
 */
export async function attempt(kind, work, isQuiet = false) {
  abandon(kind);
  const control = new AbortController();
  running.set(kind, control);
  const timer = isQuiet ? 0 : setTimeout(() => showSlow(control, true), PATIENCE_MS);
  if (!isQuiet) report("", null);
  try {
    await work({ signal: control.signal, report: isQuiet ? () => {} : report });
    return true;
  } catch (error) {
    if (control.signal.aborted) return false;
    if (error instanceof Refusal) alert(error.reason);
    else if (!(error instanceof Stopped)) throw error;
    else if (await checkServer()) alert(problem("failed"));
    return false;
  } finally {
    clearTimeout(timer);
    showSlow(control, false);
  }
}

/**
 * @param {File} file
 * @param {Watch} watch
 */
export function send(file, { signal, report }) {
  const values = { file: shown(file.name), limit: settings.largestUpload / 1e9 };
  if (file.size > settings.largestUpload) throw new Refusal(problem("too_large", values));
  return upload(file, signal, (share) => report(say("sending", values), share));
}

/**
 * Shows a message over everything else, or takes it away.
 * @param {Message | null} message
 * @param {Child[]} buttons
 */
export function alert(message, ...buttons) {
  const close = button({ class: "close", "aria-label": say("close") }, () => alert(null), "×");
  const actions = buttons.length > 0 && element("div", { class: "remedies" }, ...buttons);
  const box =
    message && element("div", { class: "message refusal" }, element("p", {}, message.text), actions, close);
  fill(byId("alert"), box);
}

/**
 * @param {string} title
 * @param {Child[]} contents
 */
export function popUp(title, ...contents) {
  byId("popup-title").textContent = title;
  fill(byId("popup-body"), ...contents);
  popup.showModal();
}

const popup = /** @type {HTMLDialogElement} */ (byId("popup"));
popup.addEventListener("close", () => popup.open || fill(byId("popup-body")));
popup.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement) popup.close();
});

/** @type {(key: string, values?: Record<string, string | number>) => Message} */
const problem = (key, values) => ({ level: "refusal", text: say(key, values), remedies: [] });

async function checkServer() {
  const [isUp, wasUp] = [await isAlive(), !document.body.classList.contains("stopped")];
  document.body.classList.toggle("stopped", !isUp);
  if (!isUp && !byId("alert").textContent.includes(say("stopped"))) alert(problem("stopped"));
  if (isUp && !wasUp) alert(null);
  return isUp;
}

/** @type {Reporter} */
function report(label, share) {
  byId("progress-label").textContent = label || say("working");
  if (share === null) byId("progress-share").removeAttribute("value");
  else byId("progress-share").setAttribute("value", `${share}`);
}

/**
 * @param {AbortController} work
 * @param {boolean} isSlow
 */
function showSlow(work, isSlow) {
  if (isSlow) slow.add(work);
  else slow.delete(work);
  byId("progress").hidden = !slow.size;
}
