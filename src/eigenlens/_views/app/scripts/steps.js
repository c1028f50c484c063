// This tab's steps, and the view of the one that it stands on. Every change to the analysis goes through here.

/** @import { Change, Message, View, Watch } from "app/server.js" */

import { answers, ask, settings } from "app/server.js";
import { abandon, alert, attempt, CANCELLED } from "app/status.js";
import { button } from "explorer/dom.js";
import { say } from "explorer/words.js";

/** @typedef {{steps: string[], at: number}} Trail The keys of the steps, and the place among them. */

/** A tab has its own sessionStorage, which outlasts a reload. The address tells one run of the app from another. */
const STORE = `trail ${location.pathname}`;
/** @type {Trail} */
const FIRST = settings.step ? { steps: [settings.step], at: 0 } : { steps: [], at: -1 };

/** The kinds of work whose answers mean nothing at another step. */
const OF_ONE_STEP = ["window", "checks", "explorer", "lesson"];

/** What the page shows. @type {{trail: Trail, step: string, view: View | null, isNewFile: boolean}} */
export const current = { trail: { steps: [], at: -1 }, step: "", view: null, isNewFile: false };
/** The last trail whose view was complete. Cancelling goes back to it. */
let settled = current.trail;
/** The trail that the page is on its way to. A change that comes before the last one is shown builds on that one. */
let destination = Promise.resolve(current.trail);
/** @type {(() => void)[]} */
const views = [];

/** @param {() => void} draw */
export const onView = (draw) => views.push(draw);

export const resume = () => go(() => JSON.parse(sessionStorage.getItem(STORE) ?? "null") ?? FIRST);

/** @param {number} distance */
export const travel = (distance) =>
  go(({ steps, at }) => ({
    steps,
    at: Math.max(Math.min(at + distance, steps.length - 1), Math.min(at, 0)),
  }));

/** @param {Change} wanted */
export const change = (wanted) => go((trail) => after(trail, wanted));

/**
 * A change that brings a file. If that cannot be read, the last analysis stays standing.
 * @param {(watch: Watch) => Promise<Change>} send
 */
export const bring = (send) => go(async (trail, watch) => after(trail, await send(watch)), true);

/**
 * @param {Trail} trail
 * @param {Change} wanted
 * @returns {Promise<Trail>}
 */
async function after({ steps, at }, wanted) {
  const { step } = await ask("change", { from: steps[at], ...wanted });
  return { steps: [...steps.slice(0, at + 1), step], at: at + 1 };
}

/**
 * @param {(from: Trail, watch: Watch) => Trail | Promise<Trail>} route
 * @param {boolean} bringsFile
 */
function go(route, bringsFile = false) {
  alert(null);
  abandon("checks"); // they would slow the change down
  return attempt("view", async (watch) => {
    const before = destination;
    const next = before.then((from) => route(from, watch));
    const mine = next.catch(() => before);
    destination = mine;
    document.body.classList.add("busy");
    let isShown = false;
    try {
      isShown = await show(await next, watch, bringsFile);
    } finally {
      if (destination === mine) {
        document.body.classList.remove("busy");
        if (!isShown) retreat(watch.signal.reason === CANCELLED);
      }
    }
  });
}

/** After a change that came to nothing, the controls go back to what is shown. @param {boolean} wasCancelled */
function retreat(wasCancelled) {
  destination = Promise.resolve(current.trail);
  if (wasCancelled && current.trail !== settled && settled.at >= 0) go(() => settled);
  else draw();
}

/**
 * Tells whether the step is shown now.
 * @param {Trail} trail
 * @param {Watch} watch
 * @param {boolean} bringsFile
 */
async function show(trail, watch, bringsFile) {
  const step = trail.steps[trail.at];
  if (!step) return false;
  for await (const answer of answers("view", { step }, watch)) {
    const view = /** @type {View} */ (answer.view);
    if (bringsFile && view.refusal && !view.hasTable) return refuse(trail, view.refusal);
    if (step !== current.step) for (const kind of OF_ONE_STEP) abandon(kind);
    Object.assign(current, { trail, step, view, isNewFile: bringsFile && step !== current.step });
    sessionStorage.setItem(STORE, JSON.stringify(trail));
    draw();
  }
  settled = trail;
  return true;
}

/**
 * Says why a file cannot be read, and offers the ways to go on with it.
 * @param {Trail} trail
 * @param {Message} refusal
 */
function refuse(trail, refusal) {
  const mends = refusal.remedies.map(({ label, changes }, i) =>
    button({ class: i ? "" : "primary" }, () => go(() => after(trail, { mend: changes }), true), label),
  );
  alert(
    refusal,
    ...mends,
    button({}, () => go(() => trail), say("read_by_hand")),
  );
  return false;
}

function draw() {
  for (const each of views) each();
  current.isNewFile = false;
}
