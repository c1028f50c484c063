// A scene on three axes of equal scale.

/** @import { Scene } from "explorer/scene.js" */

import { HALO, INK } from "explorer/colors.js";
import { AXIS, extents, spokes } from "explorer/scene.js";
import { forPlotly, shown } from "explorer/words.js";

/** @typedef {Record<"x" | "y" | "z", number>} Eye Where the camera stands. */

/** @type {Eye} */
export const FIRST_EYE = { x: 1, y: -2.05, z: 0.9 };
const MOST_NAMES = 12;
const MOST_SPOKES = 60;

/** @param {Scene} scene */
export function spaceLines(scene) {
  if (!scene.correlations) return [];
  const marked = scene.marked === null ? [] : [scene.marked];
  return [spokes(scene, scene.toName.slice(0, MOST_SPOKES), "#aab2bc", 2), spokes(scene, marked, INK, 5)];
}

/**
 * @param {Scene} scene
 * @param {Eye} eye
 */
export function spaceLayout(scene, eye) {
  const ranges = extents(scene);
  const lengths = ranges.map(([low, high]) => high - low);
  const [x, y, z] = lengths.map((length) => (1.65 * length) / Math.hypot(...lengths));
  const [xaxis, yaxis, zaxis] = scene.titles.map((text, axis) => ({
    ...AXIS,
    gridcolor: "#dfe3e8",
    title: { text, font: { size: 12, color: INK } },
    tickfont: { size: 10 },
    nticks: 6,
    range: ranges[axis],
    showspikes: false,
  }));
  const named = new Set([
    ...scene.toName.slice(0, MOST_NAMES),
    ...(scene.marked === null ? [] : [scene.marked]),
  ]);
  const annotations = [...named].map((dot) => {
    const [x, y, z] = scene.dots.coordinates.map((values) => values[dot]);
    const look =
      dot === scene.marked
        ? {
            bgcolor: INK,
            font: { size: 11, color: "#fff" },
            ax: 0,
            ay: -28,
            arrowwidth: 1.5,
            arrowcolor: INK,
          }
        : { bgcolor: HALO, borderpad: 0, font: { size: 11, color: INK }, showarrow: false, yshift: 11 };
    return { x, y, z, text: forPlotly(shown(scene.names[dot], 22)), ...look };
  });
  const camera = { eye, center: { x: 0, y: 0, z: -0.1 } };
  const shape = { aspectmode: "manual", aspectratio: { x, y, z } };
  return {
    margin: { l: 0, r: 0, t: 0, b: 0 },
    scene: { xaxis, yaxis, zaxis, ...shape, camera, annotations, dragmode: "turntable" },
  };
}

/**
 * The camera moved around the vertical axis, raised, and brought nearer.
 * @param {Eye} eye
 * @param {number} around In radians, as is `up`.
 * @param {number} up
 * @param {number} zoom
 * @returns {Eye}
 */
export function moved({ x, y, z }, around, up, zoom) {
  const distance = Math.hypot(x, y, z) / zoom;
  const bearing = Math.atan2(y, x) + around;
  const height = Math.max(-1.5, Math.min(1.5, Math.atan2(z, Math.hypot(x, y)) + up));
  const level = distance * Math.cos(height);
  return { x: level * Math.cos(bearing), y: level * Math.sin(bearing), z: distance * Math.sin(height) };
}
