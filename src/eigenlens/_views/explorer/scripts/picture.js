// The two charts and their keys, as one PNG file.

/** @import { Coloring } from "explorer/colors.js" */

import { GLYPHS, INK } from "explorer/colors.js";
import { download } from "explorer/dom.js";
import { shownCharts } from "explorer/linked-charts.js";
import { FONT } from "explorer/scene.js";
import { shownComponents } from "explorer/state.js";

const SCALE = 2;
const PADDING = 14;
const LINE = 20;
const RAMP = 110;

/** @typedef {{width: number, draw: (x: number, y: number) => void}} Piece */

export async function savePicture() {
  const charts = shownCharts();
  const canvas = document.createElement("canvas");
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const { clientWidth: width, clientHeight: height } = charts[0].frame;
  const font = `12px ${FONT.family}`;
  pen.font = font;
  const keys = charts.map(({ scene }) => wrapped(scene ? piecesOf(scene.dots.coloring, pen) : [], width));
  canvas.width = SCALE * (charts.length * (width + PADDING) + PADDING);
  canvas.height = SCALE * (height + 2 * PADDING + LINE * Math.max(...keys.map((lines) => lines.length)));
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(SCALE, SCALE);
  pen.font = font; // resizing a canvas resets it
  for (const [place, { plot }] of charts.entries()) {
    const left = PADDING + place * (width + PADDING);
    const image = new Image();
    image.src = await Plotly.toImage(plot, { format: "png", width, height, scale: SCALE });
    await image.decode();
    pen.drawImage(image, left, PADDING, width, height);
    for (const [number, line] of keys[place].entries()) {
      for (const { piece, x } of line) piece.draw(left + x, PADDING + height + LINE * (number + 1));
    }
  }
  const name = shownComponents().map((component) => component.name);
  canvas.toBlob((picture) => picture && download(picture, `${name.join("-")}.png`));
}

/**
 * @param {Coloring} coloring
 * @param {CanvasRenderingContext2D} pen
 */
function piecesOf({ title, layers }, pen) {
  /** @type {(words: string, color?: string) => Piece} */
  const text = (words, color = INK) => ({
    width: pen.measureText(words).width + 4,
    draw(x, y) {
      pen.fillStyle = color;
      pen.fillText(words, x, y);
    },
  });
  /** @type {(colors: string[]) => Piece} */
  const ramp = (colors) => ({
    width: RAMP + 4,
    draw(x, y) {
      const gradient = pen.createLinearGradient(x, 0, x + RAMP, 0);
      for (const [i, color] of colors.entries()) gradient.addColorStop(i / (colors.length - 1), color);
      pen.fillStyle = gradient;
      pen.fillRect(x, y - 9, RAMP, 10);
    },
  });
  const entries = layers.map(({ paint, symbol, name }) => {
    if (typeof paint !== "string") return [text(paint.ends[0]), ramp(paint.colors), text(paint.ends[1])];
    return name ? [text(GLYPHS[symbol], paint), text(name)] : [];
  });
  return title ? [[text(title)], ...entries] : [];
}

/**
 * Sets entries in lines, without breaking one.
 * @param {Piece[][]} entries
 * @param {number} room
 */
function wrapped(entries, room) {
  /** @type {{piece: Piece, x: number}[][]} */
  const lines = [];
  let x = room;
  for (const entry of entries) {
    if (x + entry.reduce((sum, piece) => sum + piece.width, 0) > room) {
      lines.push([]);
      x = 0;
    }
    for (const piece of entry) {
      lines[lines.length - 1].push({ piece, x });
      x += piece.width;
    }
    x += 10;
  }
  return lines;
}
