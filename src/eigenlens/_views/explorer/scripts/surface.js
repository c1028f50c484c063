// A scene as it lies on the screen, flat or in 3-D: which dot is where, and where names find room.

/** @import { Scene } from "explorer/scene.js" */

import { HALO, INK } from "explorer/colors.js";
import { dotSize, FONT, MEAN_COLOR } from "explorer/scene.js";
import { forPlotly, shown } from "explorer/words.js";

const NAME_SIZE = 11;
const NAME_HEIGHT = 13;
const FEW_NAMES = 20;
const MOST_NAMES = 50;
const MOST_TRIED = 400;
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = `${NAME_SIZE}px ${FONT.family}`;

/** @typedef {{left: number, top: number, width: number, height: number}} Box In pixels. */
/** @typedef {{dot: number | null, point: number[], text: string, box: Box}} PlacedName A category's has no dot. */

export class Surface {
  /**
   * @param {Scene} scene
   * @param {Box} area Where dots are drawn.
   * @param {(point: number[]) => {x: number, y: number}} project
   * @param {number} mostNames
   */
  constructor(scene, area, project, mostNames = MOST_NAMES) {
    this.scene = scene;
    this.area = area;
    this.project = project;
    this.names = this.#placeNames(mostNames);
  }

  /** @param {number} dot */
  pixel(dot) {
    return this.project(pointOf(this.scene.dots, dot));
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

  /** The names, as plotly.js takes them. */
  annotations() {
    return this.names.map((name) => this.#annotation(name));
  }

  /** @param {PlacedName} name */
  #annotation({ dot, point, text, box }) {
    const [x, y, z] = point;
    const pixel = this.project(point);
    const marked = dot !== null && dot === this.scene.marked;
    return {
      x,
      y,
      z,
      xshift: box.left + box.width / 2 - pixel.x,
      yshift: pixel.y - box.top - box.height / 2,
      text: forPlotly(text),
      showarrow: false,
      borderpad: marked ? 2 : 0,
      bgcolor: marked ? INK : HALO,
      font: { size: NAME_SIZE, color: marked ? "#fff" : dot === null ? MEAN_COLOR : "#39414b" },
    };
  }

  /**
   * Each name takes the first free place beside its dot, or is left out. Zooming in makes room for more.
   * @param {number} mostNames
   */
  #placeNames(mostNames) {
    const { marked, toName, names, correlations, dots, means } = this.scene;
    const wanted = new Set([...(marked === null ? [] : [marked]), ...toName]);
    const visible = [...wanted].filter((dot) => this.inSight(dot)).slice(0, MOST_TRIED);
    const radius = dotSize(names.length) / 2 - 1;
    const named = visible.map((dot) => ({ dot, point: pointOf(dots, dot), name: names[dot] }));
    const categories = (means?.names ?? [])
      .map((name, i) => ({ dot: null, point: pointOf(means ?? dots, i), name }))
      .filter(({ point }) => holds(this.area, this.project(point)))
      .sort((a, b) => Math.hypot(...b.point) - Math.hypot(...a.point))
      .slice(0, FEW_NAMES);
    const nMarked = Number(visible[0] === marked);
    const subjects = [...named.slice(0, nMarked), ...categories, ...named.slice(nMarked)];
    // A name keeps nearly as far from the other dots as from its own, so that it is clear whose it is.
    const clear = radius + 2;
    const dotBoxes = subjects.map(({ point }) => {
      const { x, y } = this.project(point);
      return { left: x - clear, top: y - clear, width: 2 * clear, height: 2 * clear };
    });
    // In a crowd, only some of the dots are kept clear of names, so fewer names are written.
    const most = visible.length < MOST_TRIED ? mostNames : FEW_NAMES;
    /** @type {PlacedName[]} */
    const placed = [];
    for (const { dot, point, name } of subjects) {
      const text = shown(name, 22);
      const width = ruler.measureText(text).width + 2;
      const leftFirst = correlations && point[0] < 0;
      const gap = dot === null ? 7 : dot === marked ? 11 : radius + 3;
      const free = placesBeside(this.project(point), width, gap, leftFirst).filter(
        (box) => contains(this.area, box) && !placed.some((name) => overlap(name.box, box)),
      );
      const covered = free.map((box) => dotBoxes.filter((other) => overlap(other, box)).length);
      // A few variables are all named, even over other dots. Of many, only the first is.
      const isNeeded = correlations && (names.length <= FEW_NAMES || !placed.length);
      const insists = dot === null || dot === marked || isNeeded;
      const box = free[covered.indexOf(insists ? Math.min(...covered) : 0)];
      if (box && placed.push({ dot, point, text, box }) === most) break;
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

/** @type {(points: {coordinates: Float64Array[]}, i: number) => number[]} */
const pointOf = ({ coordinates }, i) => coordinates.map((values) => values[i]);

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
