// The explorer, which follows each change. It and plotly.js are loaded when they are first wanted.

import { openLesson } from "app/handover.js";
import { ask, Stopped } from "app/server.js";
import { attempt } from "app/status.js";
import { change, current } from "app/steps.js";
import { turnTo, whenInSight } from "app/tabs.js";
import { byId, element } from "explorer/dom.js";
import { unpack } from "explorer/payload.js";

/** @type {Promise<typeof import("explorer/stage.js")> | undefined} */
let stage;

/** A loading that was pressed, and waits for the explorer. @type {[string, string] | null} */
let pressed = null;

/**
 * Turns to the explorer, with this variable open and this component on an axis.
 * @param {string} variable
 * @param {string} component
 */
export function exploreLoading(variable, component) {
  pressed = [variable, component];
  turnTo("explore", true);
  if (!byId("stage").classList.contains("stale")) showPressed();
}

async function showPressed() {
  const loaded = await stage;
  if (pressed) loaded?.showLoading(...pressed);
  pressed = null;
}

async function load() {
  await new Promise((resolve, reject) => {
    const script = element("script", { src: "scripts/plotly.js" });
    Object.assign(script, { onload: resolve, onerror: () => reject(new Stopped()) });
    document.head.append(script);
  });
  const { host } = await import("explorer/details.js");
  host.refit = (rows) => change({ rows, role: "excluded" });
  host.explain = openLesson;
  return import("explorer/stage.js");
}

export function startExploring() {
  const frame = byId("stage");
  frame.classList.add("stale");
  whenInSight("explore", () =>
    attempt("explorer", async (watch) => {
      // Until the new dots are here, the old ones must not pass for them, or be lassoed.
      frame.classList.add("stale");
      stage ??= load();
      const [{ explore }, { outline, arrays }] = await Promise.all([
        stage,
        ask("explorer", { step: current.step }, watch),
      ]);
      const payload = await unpack(outline, arrays);
      watch.signal.throwIfAborted();
      explore(payload);
      frame.classList.remove("stale");
      await showPressed();
    }),
  );
}
