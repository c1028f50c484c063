// A scene on two axes of equal scale.

/** @import { Range, Scene } from "explorer/scene.js" */

import { INK } from "explorer/colors.js";
import { AXIS, around, spokes } from "explorer/scene.js";
import { Surface } from "explorer/surface.js";

const MARGIN = { l: 50, r: 8, t: 8, b: 42, autoexpand: false };
const PIXELS_PER_TICK = 40;
const MOST_SPOKES = 60;

export class Plane extends Surface {
  /**
   * @param {Scene} scene
   * @param {Range[]} wanted What must be in sight. One of the two is widened to make the scales equal.
   * @param {number} width
   * @param {number} height
   */
  constructor(scene, wanted, width, height) {
    const sides = [width - MARGIN.l - MARGIN.r, height - MARGIN.t - MARGIN.b];
    const unit = Math.min(...wanted.map(([low, high], axis) => sides[axis] / (high - low)));
    const ranges = wanted.map((range, axis) => around(range, sides[axis] / unit));
    super(scene, { left: MARGIN.l, top: MARGIN.t, width: sides[0], height: sides[1] }, ([x, y]) => ({
      x: MARGIN.l + (x - ranges[0][0]) * unit,
      y: MARGIN.t + (ranges[1][1] - y) * unit,
    }));
    this.ranges = ranges;
  }

  /** The lines under the dots. */
  lines() {
    const { scene } = this;
    if (!scene.correlations) return [];
    const tips =
      scene.names.length <= MOST_SPOKES ? scene.toName : this.names.flatMap(({ dot }) => dot ?? []);
    return [
      spokes(scene, tips, "#c3cad2", 1),
      spokes(scene, scene.marked === null ? [] : [scene.marked], INK, 2),
    ];
  }

  layout() {
    const { titles, marked, circle, dots } = this.scene;
    const [xaxis, yaxis] = titles.map((text, axis) => ({
      ...AXIS,
      title: { text, standoff: 6, font: { size: 13, color: INK } },
      range: [...this.ranges[axis]],
      nticks: Math.ceil([this.area.width, this.area.height][axis] / PIXELS_PER_TICK),
      showticklabels: text !== "",
      showline: true,
      mirror: true,
    }));
    const shapes = [];
    if (circle) {
      shapes.push({
        type: "circle",
        x0: -1,
        x1: 1,
        y0: -1,
        y1: 1,
        layer: "below",
        line: { color: "#aab2bc", width: 1 },
      });
    }
    if (marked !== null && this.inSight(marked)) {
      const [xanchor, yanchor] = dots.coordinates.map((values) => values[marked]);
      const ring = { xsizemode: "pixel", ysizemode: "pixel", x0: -8, x1: 8, y0: -8, y1: 8 };
      shapes.push({ type: "circle", ...ring, xanchor, yanchor, line: { color: INK, width: 2 } });
    }
    return {
      margin: MARGIN,
      xaxis,
      yaxis: { ...yaxis, scaleanchor: "x" },
      hovermode: false,
      shapes,
      annotations: this.annotations(),
    };
  }
}
