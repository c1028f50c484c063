// The key under a chart. Pressing a group in it selects that group's rows.

/** @import { Coloring, Layer } from "explorer/colors.js" */

import { GLYPHS } from "explorer/colors.js";
import { button, element } from "explorer/dom.js";

/**
 * @param {Coloring} coloring
 * @param {Set<number>} selected
 * @param {((members: number[]) => void) | null} choose
 */
export function keyOf({ title, layers }, selected, choose) {
  /** @type {(layer: Layer, position: number) => HTMLElement | null} */
  const entry = ({ members, paint, symbol, name }, position) => {
    if (typeof paint !== "string") {
      const ramp = element("span", {
        class: "ramp",
        "data-colors": `${paint.colors}`,
        style: `background: linear-gradient(90deg, ${paint.colors})`,
      });
      return element("span", { class: "scale" }, paint.ends[0], ramp, paint.ends[1]);
    }
    if (!name) return null;
    const glyph = element("span", { style: `color: ${paint}`, "aria-hidden": "true" }, GLYPHS[symbol]);
    if (!choose) return element("span", {}, glyph, ` ${name}`);
    const among = selected.size ? [members.filter((i) => selected.has(i)).length] : [];
    const count = element(
      "small",
      {},
      `(${[...among, members.length].map((n) => n.toLocaleString("en")).join(" / ")})`,
    );
    return button(
      { class: "group", "data-key": `${position}` },
      () => choose(members),
      glyph,
      ` ${name} `,
      count,
    );
  };
  return [title !== "" && element("b", {}, title), ...layers.map(entry)];
}
