// The scree chart, whose bars pick the components, and what the shown components mean.

import { button, byId, element, fill, prose } from "explorer/dom.js";
import { pickComponent, shownComponents, state, watch } from "explorer/state.js";
import { percent, say } from "explorer/words.js";

const MOST_WIDE_BARS = 10;

/**
 * @param {HTMLElement} frame
 * @param {{name: string, title: string, share: number, kept: boolean}[]} components
 * @param {number[]} pressed
 * @param {(component: number) => void} press
 */
export function drawScree(frame, components, pressed, press) {
  const tallest = Math.max(...components.map(({ share }) => share));
  const crowded = components.length > MOST_WIDE_BARS;
  const bars = components.map(({ name, title, share, kept }, j) =>
    button(
      {
        class: kept ? "kept" : "",
        title,
        "data-key": name,
        "aria-label": kept ? title : say("not_kept", { title }),
        "aria-pressed": `${pressed.includes(j)}`,
      },
      () => press(j),
      element("small", {}, crowded ? (share >= 0.005 ? percent(share, 0) : "") : percent(share, 1)),
      element("span", { class: "column", style: `--height: ${share / tallest}` }),
      crowded ? `${j + 1}` : name,
    ),
  );
  fill(frame, ...bars);
  frame.classList.toggle("crowded", crowded);
}

export function startScree() {
  watch(["set", "axes"], () => {
    const { components, caption } = state.set;
    drawScree(byId("scree"), components, state.axes, pickComponent);
    fill(byId("scree-caption"), ...prose(caption));
    const meanings = shownComponents().flatMap(({ title, description }) => [
      element("dt", {}, title),
      element("dd", {}, ...prose(description)),
    ]);
    fill(byId("meanings"), ...meanings);
  });
}
