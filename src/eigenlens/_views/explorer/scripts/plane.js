// A scene on two axes of equal scale, with as many names as there is room for.

/** @import { Range, Scene } from "explorer/scene.js" */

import { HALO, INK } from "explorer/colors.js";
import { AXIS, dotSize, FONT, spokes } from "explorer/scene.js";
import { forPlotly, shown } from "explorer/words.js";

const MARGIN = { l: 50, r: 8, t: 8, b: 42, autoexpand: false };
const NAME_SIZE = 11;
const NAME_HEIGHT = 13;
const FIRST_FEW = 10;
const MOST_NAMES = 50;
const MOST_TRIED = 400;
const MOST_SPOKES = 60;
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = `${NAME_SIZE}px ${FONT.family}`;

/** @typedef {{left: number, top: number, width: number, height: number}} Box In pixels. */
/** @typedef {{dot: number, text: string, box: Box}} PlacedName */

export class Plane {
  /**
   * @param {Scene} scene
   * @param {Range[]} wanted What must be in sight. One of the two is widened to make the scales equal.
   * @param {number} width
   * @param {number} height
   */
  constructor(scene, wanted, width, height) {
    this.scene = scene;
    this.size = { width, height };
    /** @type {Box} */
    this.area = {
      left: MARGIN.l,
      top: MARGIN.t,
      width: width - MARGIN.l - MARGIN.r,
      height: height - MARGIN.t - MARGIN.b,
    };
    const sides = [this.area.width, this.area.height];
    this.unit = Math.min(...wanted.map(([low, high], axis) => sides[axis] / (high - low)));
    /** @type {Range[]} */
    this.ranges = wanted.map(([low, high], axis) => {
      const half = sides[axis] / this.unit / 2;
      return [(low + high) / 2 - half, (low + high) / 2 + half];
    });
    this.names = this.#placeNames();
  }

  /** @param {number} dot */
  pixel(dot) {
    const [xs, ys] = this.scene.dots.coordinates;
    return {
      x: MARGIN.l + (xs[dot] - this.ranges[0][0]) * this.unit,
      y: MARGIN.t + (this.ranges[1][1] - ys[dot]) * this.unit,
    };
  }

  /** @param {number} dot */
  inSight(dot) {
    return holds(this.area, this.pixel(dot));
  }

  /**
   * The dot with the lowest finite cost.
   * @param {{x: number, y: number}} from
   * @param {(right: number, down: number) => number} cost By the dot's offset in pixels.
   */
  cheapest(from, cost) {
    let [best, least] = [/** @type {number | null} */ (null), Infinity];
    for (let dot = 0; dot < this.scene.names.length; dot++) {
      const { x, y } = this.pixel(dot);
      const price = cost(x - from.x, y - from.y);
      if (price < least) [best, least] = [dot, price];
    }
    return best;
  }

  /**
   * The dot under the pointer, else the one whose name is, else the nearest within `reach`.
   * @param {{x: number, y: number}} pointer
   * @param {number} reach
   */
  dotAt(pointer, reach) {
    if (!holds(this.area, pointer)) return null;
    /** @param {number} radius */
    const within = (radius) =>
      this.cheapest(pointer, (x, y) => (x * x + y * y <= radius * radius ? x * x + y * y : Infinity));
    return within(5) ?? this.names.find(({ box }) => holds(box, pointer))?.dot ?? within(reach);
  }

  /** The lines under the dots. */
  lines() {
    const { scene } = this;
    if (!scene.correlations) return [];
    const tips = scene.names.length <= MOST_SPOKES ? scene.toName : this.names.map(({ dot }) => dot);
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
      ...this.size,
      margin: MARGIN,
      xaxis,
      yaxis: { ...yaxis, scaleanchor: "x" },
      hovermode: false,
      shapes,
      annotations: this.names.map((name) => this.#annotation(name)),
    };
  }

  /** @param {PlacedName} name */
  #annotation({ dot, text, box }) {
    const [x, y] = this.scene.dots.coordinates.map((values) => values[dot]);
    const pixel = this.pixel(dot);
    const marked = dot === this.scene.marked;
    return {
      x,
      y,
      xshift: box.left + box.width / 2 - pixel.x,
      yshift: pixel.y - box.top - box.height / 2,
      text: forPlotly(text),
      showarrow: false,
      borderpad: 0,
      bgcolor: marked ? INK : HALO,
      font: { size: NAME_SIZE, color: marked ? "#fff" : "#39414b" },
    };
  }

  /** Each name takes the first free place beside its dot, or is left out. Zooming in makes room for more. */
  #placeNames() {
    const { marked, toName, names, correlations } = this.scene;
    const wanted = new Set([...(marked === null ? [] : [marked]), ...toName]);
    const visible = [...wanted].filter((dot) => this.inSight(dot)).slice(0, MOST_TRIED);
    const radius = dotSize(names.length) / 2 - 1;
    const dotBoxes = visible.map((dot) => {
      const { x, y } = this.pixel(dot);
      return { left: x - radius, top: y - radius, width: 2 * radius, height: 2 * radius };
    });
    // In a crowd, only some of the dots are kept clear of names, so fewer names are written.
    const most = visible.length < MOST_TRIED ? MOST_NAMES : 2 * FIRST_FEW;
    /** @type {PlacedName[]} */
    const placed = [];
    for (const dot of visible) {
      const text = shown(names[dot], 22);
      const width = ruler.measureText(text).width + 2;
      const leftFirst = correlations && this.scene.dots.coordinates[0][dot] < 0;
      const free = placesBeside(this.pixel(dot), width, dot === marked ? 11 : radius + 3, leftFirst).filter(
        (box) => contains(this.area, box) && !placed.some((name) => overlap(name.box, box)),
      );
      const covered = free.map((box) => dotBoxes.filter((other) => overlap(other, box)).length);
      // The first few variables matter more than the dots that their names cover.
      const insists = dot === marked || (correlations && placed.length < FIRST_FEW);
      const box = free[covered.indexOf(insists ? Math.min(...covered) : 0)];
      if (box && placed.push({ dot, text, box }) === most) break;
    }
    return placed;
  }
}

/**
 * @param {{x: number, y: number}} dot
 * @param {number} width
 * @param {number} gap
 * @param {boolean} leftFirst
 * @returns {Box[]}
 */
function placesBeside({ x, y }, width, gap, leftFirst) {
  const height = NAME_HEIGHT;
  const sides = [x + gap, x - gap - width].map((left) => ({ left, top: y - height / 2, width, height }));
  const aboveAndBelow = [x - width / 2, x - 4, x + 4 - width].flatMap((left) =>
    [y - gap - height, y + gap].map((top) => ({ left, top, width, height })),
  );
  const [near, far] = leftFirst ? sides.reverse() : sides;
  return [near, ...aboveAndBelow.slice(0, 2), far, ...aboveAndBelow.slice(2)];
}

/** @type {(box: Box, point: {x: number, y: number}) => boolean} */
const holds = ({ left, top, width, height }, { x, y }) =>
  x >= left && x <= left + width && y >= top && y <= top + height;

/** @type {(outer: Box, inner: Box) => boolean} */
const contains = (outer, { left, top, width, height }) =>
  holds(outer, { x: left, y: top }) && holds(outer, { x: left + width, y: top + height });

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) =>
  a.left < b.left + b.width &&
  b.left < a.left + a.width &&
  a.top < b.top + b.height &&
  b.top < a.top + a.height;
