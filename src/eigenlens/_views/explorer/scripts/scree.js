// The scree chart, whose bars pick the components, and what the shown components mean.

import { button, byId, element, fill } from "explorer/dom.js";
import { pickComponent, shownComponents, state, watch } from "explorer/state.js";
import { percent, say } from "explorer/words.js";

const MOST_WIDE_BARS = 10;

export function startScree() {
  watch(["set", "axes"], () => {
    const { components, caption } = state.set;
    const tallest = Math.max(...components.map(({ share }) => share));
    const crowded = components.length > MOST_WIDE_BARS;
    const bars = components.map(({ name, title, share, kept }, j) =>
      button(
        {
          class: kept ? "kept" : "",
          title,
          "data-key": name,
          "aria-label": kept ? title : say("not_kept", { title }),
          "aria-pressed": `${state.axes.includes(j)}`,
        },
        () => pickComponent(j),
        !crowded && element("small", {}, percent(share)),
        element("span", { class: "column", style: `--height: ${share / tallest}` }),
        crowded ? `${j + 1}` : name,
      ),
    );
    fill(byId("scree"), ...bars);
    byId("scree").classList.toggle("crowded", crowded);
    byId("scree-caption").textContent = caption;
    const meanings = shownComponents().flatMap(({ title, description }) => [
      element("dt", {}, title),
      element("dd", {}, description),
    ]);
    fill(byId("meanings"), ...meanings);
  });
}
