// The two charts and their keys, as one PNG file.

import { download } from "explorer/dom.js";
import { shownCharts } from "explorer/linked-charts.js";
import { shownComponents } from "explorer/state.js";

const SCALE = 2;
const PADDING = 14;
/** What a line cannot break within: a word, or one Japanese character. */
const UNBROKEN = /[\u3000-\u9fff\uff00-\uffef]|[^\s\u3000-\u9fff\uff00-\uffef-]+-?|-/g;

export async function savePicture() {
  const charts = shownCharts();
  const keys = charts.map(({ frame }) => /** @type {HTMLElement} */ (frame.nextElementSibling));
  const { clientWidth: width, clientHeight: height } = charts[0].frame;
  const canvas = document.createElement("canvas");
  canvas.width = SCALE * (charts.length * (width + PADDING) + PADDING);
  canvas.height = SCALE * (height + 2 * PADDING + Math.max(...keys.map((key) => key.offsetHeight)));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(SCALE, SCALE);
  for (const [place, { plot }] of charts.entries()) {
    const left = PADDING + place * (width + PADDING);
    const image = new Image();
    image.src = await Plotly.toImage(plot, { format: "png", width, height, scale: SCALE });
    await image.decode();
    pen.drawImage(image, left, PADDING, width, height);
    copyKey(keys[place], pen, left, PADDING + height);
  }
  const name = shownComponents().map((component) => component.name);
  canvas.toBlob((picture) => picture && download(picture, `${name.join("-")}.png`));
}

/**
 * Draws each word and each colour scale of a key where the browser has laid it out.
 * @param {HTMLElement} key
 * @param {CanvasRenderingContext2D} pen
 * @param {number} left
 * @param {number} top
 */
function copyKey(key, pen, left, top) {
  const corner = key.getBoundingClientRect();
  const [across, down] = [left - corner.x, top - corner.y];
  for (const ramp of key.querySelectorAll(".ramp")) {
    const { x, y, width, height } = ramp.getBoundingClientRect();
    const colors = ramp.getAttribute("data-colors")?.split(",") ?? [];
    const gradient = pen.createLinearGradient(x + across, 0, x + across + width, 0);
    for (const [i, color] of colors.entries()) gradient.addColorStop(i / (colors.length - 1), color);
    pen.fillStyle = gradient;
    pen.fillRect(x + across, y + down, width, height);
  }
  const [texts, range] = [document.createTreeWalker(key, NodeFilter.SHOW_TEXT), new Range()];
  for (let text = texts.nextNode(); text?.parentElement; text = texts.nextNode()) {
    const { color, fontWeight, fontSize, fontFamily } = getComputedStyle(text.parentElement);
    Object.assign(pen, {
      fillStyle: color,
      font: `${fontWeight} ${fontSize} ${fontFamily}`,
      textBaseline: "middle",
    });
    for (const { 0: word, index } of text.textContent?.matchAll(UNBROKEN) ?? []) {
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      const { x, y, height } = range.getBoundingClientRect();
      pen.fillText(word, x + across, y + down + height / 2);
    }
  }
}
