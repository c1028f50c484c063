// A scene on three axes of equal scale.

/** @import { Scene } from "explorer/scene.js" */

import { INK } from "explorer/colors.js";
import { AXIS, around, extents, spokes } from "explorer/scene.js";
import { Surface } from "explorer/surface.js";

/** @typedef {Record<"x" | "y" | "z", number>} Eye Where the camera stands. */

/** @type {Eye} */
export const FIRST_EYE = { x: 1, y: -2.05, z: 0.9 };
const CENTER = { x: 0, y: 0, z: -0.1 };
/** The vertical angle that the camera of plotly.js takes in. */
const FIELD_OF_VIEW = Math.PI / 4;
/** As a share of the longest. A thinner box would have its ticks overprinted and its titles cut off. */
const SHORTEST_SIDE = 0.75;
const MOST_NAMES = 20;
const MOST_SPOKES = 60;

export class Space extends Surface {
  /**
   * @param {Scene} scene
   * @param {Eye} eye
   * @param {number} width
   * @param {number} height
   */
  constructor(scene, eye, width, height) {
    const wanted = extents(scene);
    const longest = Math.max(...wanted.map(([low, high]) => high - low));
    const ranges = wanted.map((range) =>
      around(range, Math.max(range[1] - range[0], SHORTEST_SIDE * longest)),
    );
    const unit = 1.55 / Math.hypot(...ranges.map(([low, high]) => high - low));
    const from = [eye.x, eye.y, eye.z];
    const ahead = normalised([CENTER.x - eye.x, CENTER.y - eye.y, CENTER.z - eye.z]);
    const right = normalised([ahead[1], -ahead[0], 0]);
    const up = [right[1] * ahead[2], -right[0] * ahead[2], right[0] * ahead[1] - right[1] * ahead[0]];
    const focus = height / 2 / Math.tan(FIELD_OF_VIEW / 2);
    /** @param {number[]} point */
    const pixel = (point) => {
      const ray = ranges.map(([low, high], axis) => (point[axis] - (low + high) / 2) * unit - from[axis]);
      const scale = focus / Math.max(inner(ray, ahead), 0);
      return { x: width / 2 + scale * inner(ray, right), y: height / 2 - scale * inner(ray, up) };
    };
    // Names stay within the box's outline, since the axes' titles stand around it.
    const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((n) =>
      pixel(ranges.map((ends, axis) => ends[(n >> axis) & 1])),
    );
    const [left, across] = spanned(
      corners.map(({ x }) => x),
      width,
    );
    const [top, down] = spanned(
      corners.map(({ y }) => y),
      height,
    );
    super(scene, { left, top, width: across, height: down }, pixel, MOST_NAMES);
    this.eye = eye;
    this.ranges = ranges;
    this.sides = ranges.map(([low, high]) => (high - low) * unit);
    this.tips = scene.toName.slice(0, MOST_SPOKES);
  }

  /** The lines under the dots. */
  lines() {
    const { scene } = this;
    if (!scene.correlations) return [];
    const marked = scene.marked === null ? [] : [scene.marked];
    return [spokes(scene, this.tips, "#aab2bc", 2), spokes(scene, marked, INK, 5)];
  }

  layout() {
    const [x, y, z] = this.sides;
    const [xaxis, yaxis, zaxis] = this.scene.titles.map((text, axis) => ({
      ...AXIS,
      gridcolor: "#dfe3e8",
      title: { text, font: { size: 12, color: INK } },
      tickfont: { size: 10 },
      nticks: 6,
      range: this.ranges[axis],
      showspikes: false,
    }));
    const camera = { eye: this.eye, center: CENTER };
    const shape = { aspectmode: "manual", aspectratio: { x, y, z } };
    const handling = { dragmode: "turntable", hovermode: false };
    return {
      margin: { l: 0, r: 0, t: 0, b: 0 },
      scene: { xaxis, yaxis, zaxis, ...shape, camera, annotations: this.annotations(), ...handling },
    };
  }
}

/**
 * The start and the length of the part of the frame that these places span.
 * @param {number[]} places
 * @param {number} size
 */
function spanned(places, size) {
  const start = Math.max(Math.min(...places), 0);
  return [start, Math.min(Math.max(...places), size) - start];
}

/** @type {(a: number[], b: number[]) => number} */
const inner = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @param {number[]} vector */
const normalised = (vector) => vector.map((part) => part / Math.hypot(...vector));

/**
 * The camera moved around the vertical axis, raised, and brought nearer.
 * @param {Eye} eye
 * @param {number} turn In radians, as is `up`.
 * @param {number} up
 * @param {number} zoom
 * @returns {Eye}
 */
export function moved({ x, y, z }, turn, up, zoom) {
  const distance = Math.hypot(x, y, z) / zoom;
  const bearing = Math.atan2(y, x) + turn;
  const height = Math.max(-1.5, Math.min(1.5, Math.atan2(z, Math.hypot(x, y)) + up));
  const level = distance * Math.cos(height);
  return { x: level * Math.cos(bearing), y: level * Math.sin(bearing), z: distance * Math.sin(height) };
}
