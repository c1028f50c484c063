// One of the two large charts: it draws a scene, and answers the pointer and the keyboard.

/** @import { PlotlyHTMLElement } from "plotly.js" */
/** @import { Dots, Range, Scene, Trace } from "explorer/scene.js" */
/** @import { Eye } from "explorer/space.js" */
/** @import { State } from "explorer/state.js" */

import { byId, element, fill } from "explorer/dom.js";
import { Plane } from "explorer/plane.js";
import { CONFIG, dotOf, dotTraces, extents, FONT, meanTraces } from "explorer/scene.js";
import { FIRST_EYE, moved, Space } from "explorer/space.js";

/**
 * @typedef {object} Responses
 * @property {(dot: number) => string[]} describe The lines of a dot's tooltip.
 * @property {(dot: number) => void} pick
 * @property {(dot: number) => void} [toggle]
 * @property {(dots: number[], adding: boolean) => void} [lasso]
 * @property {(eye: Eye) => void} turned
 */

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1] };
/** @type {Record<string, number>} */
const ZOOMS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };
/** A pointer that moves farther than this, in pixels, has dragged and not clicked. */
const SLACK = 6;
const RADIANS_PER_PIXEL = 0.01;

export class Chart {
  /** @type {Scene | null} */
  scene = null;
  /** @type {Plane | Space | null} */
  #surface = null;
  /** @type {Range[] | null} */
  #zoom = null;
  #eye = FIRST_EYE;
  /** @type {State["tool"]} */
  #tool = false;
  /** @type {{dots: Dots, traces: Trace[]} | null} */
  #drawn = null;
  /** Where the finger that turns the 3-D view was last. @type {PointerEvent | null} */
  #finger = null;
  /** A press that may still become a click. @type {PointerEvent | null} */
  #pressed = null;
  #adding = false;
  #listening = false;

  /**
   * @param {HTMLElement} frame
   * @param {Responses} responses
   */
  constructor(frame, responses) {
    this.frame = frame;
    this.responses = responses;
    this.plot = /** @type {PlotlyHTMLElement} */ (/** @type {unknown} */ (frame.appendChild(element("div"))));
    frame.addEventListener("pointermove", (event) => this.#point(event));
    frame.addEventListener("pointerleave", () => showTip(null));
    frame.addEventListener("pointerdown", (event) => this.#press(event), true);
    frame.addEventListener("keydown", (event) => this.#key(event));
    // plotly.js covers the page while a button is down, so these do not reach the frame.
    addEventListener("pointermove", (event) => this.#drag(event), true);
    addEventListener("pointerup", (event) => this.#release(event), true);
    addEventListener("pointercancel", () => this.#letGo(), true);
    // plotly.js does not tell where a finger has turned its camera, so the finger is followed here instead.
    for (const name of ["touchstart", "touchmove", "touchend"]) {
      frame.addEventListener(
        name,
        (event) => this.#surface instanceof Space && event.stopPropagation(),
        true,
      );
    }
    new ResizeObserver(() => {
      const { width, height } = this.plot.layout ?? {};
      if (width !== frame.clientWidth || height !== frame.clientHeight) this.#draw();
    }).observe(frame);
    // No script runs once the page is laid out for paper, so the chart takes its size there beforehand.
    for (const name of ["beforeprint", "afterprint"]) {
      addEventListener(name, () => {
        frame.classList.toggle("on-paper", name === "beforeprint");
        this.#draw();
      });
    }
  }

  /**
   * @param {Scene} scene
   * @param {State["tool"]} tool
   */
  show(scene, tool) {
    const sameAxes = scene.titles.join() === this.scene?.titles.join();
    const hidden =
      scene.marked !== null && scene.marked !== this.scene?.marked && !this.#surface?.inSight(scene.marked);
    if (!sameAxes || hidden) this.#zoom = null;
    // plotly.js readies WebGL dots for the lasso only when it gets new traces.
    if (tool !== this.#tool) this.#drawn = null;
    this.scene = scene;
    this.#tool = tool;
    this.#draw();
  }

  reset() {
    this.#zoom = null;
    this.#eye = FIRST_EYE;
    this.#draw();
  }

  /** @param {Eye} eye */
  lookFrom(eye) {
    this.#eye = eye;
    this.#draw();
  }

  #draw() {
    const { scene, frame, plot } = this;
    if (!scene || !frame.clientWidth) return;
    const [width, height] = [frame.clientWidth, frame.clientHeight];
    if (this.#drawn?.dots !== scene.dots) this.#drawn = { dots: scene.dots, traces: dotTraces(scene.dots) };
    const isFlat = scene.titles.length === 2;
    const surface = isFlat
      ? new Plane(scene, this.#zoom ?? extents(scene), width, height)
      : new Space(scene, this.#eye, width, height);
    this.#surface = surface;
    const data = [...surface.lines(), ...this.#drawn.traces, ...meanTraces(scene)];
    const own = { ...surface.layout(), ...(isFlat && { dragmode: this.#tool }) };
    frame.classList.toggle("dragged", !isFlat || this.#tool !== false);
    const layout = { width, height, font: FONT, showlegend: false, ...own };
    Plotly.react(plot, /** @type {object[]} */ (data), /** @type {object} */ (layout), CONFIG);
    if (!this.#listening) this.#listen();
  }

  #listen() {
    const { plot, responses } = this;
    this.#listening = true;
    plot.on("plotly_doubleclick", () => setTimeout(() => this.reset()));
    plot.on("plotly_selected", (event) => {
      if (!event?.lassoPoints) return;
      this.#drawn = null; // plotly.js has marked its own selection in the traces
      const dots = event.points.flatMap((point) => dotOf(point) ?? []);
      // A lasso around nothing is a slip of the hand, and leaves the selection as it is.
      responses.lasso?.(dots, this.#adding || !dots.length);
    });
    plot.on("plotly_relayout", (change) => {
      const eye = /** @type {Record<string, {eye: Eye}>} */ (change)["scene.camera"]?.eye;
      if (eye) {
        setTimeout(() => responses.turned(eye));
      } else if (Object.keys(change).some((key) => key.includes("axis.range"))) {
        this.#zoom = [plot.layout.xaxis, plot.layout.yaxis].map((axis) => /** @type {Range} */ (axis.range));
        setTimeout(() => this.#draw());
      }
    });
  }

  /** @param {PointerEvent} event */
  #dotUnder(event) {
    const { left, top } = this.frame.getBoundingClientRect();
    const reach = event.pointerType === "touch" ? 24 : 12;
    return this.#surface?.dotAt({ x: event.clientX - left, y: event.clientY - top }, reach) ?? null;
  }

  /** @param {PointerEvent} event */
  #point(event) {
    const dot = event.buttons ? null : this.#dotUnder(event);
    this.frame.classList.toggle("pointing", dot !== null);
    showTip(dot === null ? null : { lines: this.responses.describe(dot), event });
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.#pressed = event.button === 0 ? event : null;
    this.#finger = this.#surface instanceof Space && event.pointerType === "touch" ? event : null;
    this.#adding = event.shiftKey;
    showTip(null);
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const [from, finger, { clientX, clientY }] = [this.#pressed, this.#finger, event];
    if (from && Math.hypot(clientX - from.clientX, clientY - from.clientY) > SLACK) this.#pressed = null;
    if (this.#pressed || finger?.pointerId !== event.pointerId) return;
    this.#finger = event;
    const [right, down] = [clientX - finger.clientX, clientY - finger.clientY];
    this.responses.turned(moved(this.#eye, -right * RADIANS_PER_PIXEL, down * RADIANS_PER_PIXEL, 1));
  }

  #letGo() {
    this.#pressed = null;
    this.#finger = null;
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const pressed = this.#pressed;
    this.#letGo();
    if (pressed?.pointerId !== event.pointerId) return;
    const dot = this.#dotUnder(event);
    if (dot !== null) ((event.shiftKey && this.responses.toggle) || this.responses.pick)(dot);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const { key } = event;
    const marked = this.scene?.marked ?? null;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) this.#step(...ARROWS[key]);
    else if (key in ZOOMS) this.#magnify(ZOOMS[key]);
    else if (key === "0") this.reset();
    else if (key === " " && marked !== null) this.responses.toggle?.(marked);
    else return;
    event.preventDefault();
  }

  /**
   * Goes to the next dot in this direction, starting from the origin. In 3-D it turns the view instead.
   * @param {number} right
   * @param {number} down
   */
  #step(right, down) {
    const plane = this.#surface;
    if (!(plane instanceof Plane))
      return this.responses.turned(moved(this.#eye, -0.2 * right, 0.2 * down, 1));
    const { marked } = plane.scene;
    const { left, top, width, height } = plane.area;
    const from = marked === null ? { x: left + width / 2, y: top + height / 2 } : plane.pixel(marked);
    const next = plane.cheapest(from, (x, y) => {
      const [ahead, aside] = [x * right + y * down, Math.abs(x * down - y * right)];
      return ahead > 0 || marked === null ? Math.abs(ahead) + 2 * aside : Infinity;
    });
    if (next !== null) this.responses.pick(next);
  }

  /** Around the marked dot, if there is one. @param {number} factor */
  #magnify(factor) {
    const plane = this.#surface;
    if (!(plane instanceof Plane)) return this.responses.turned(moved(this.#eye, 0, 0, Math.sqrt(factor)));
    const { marked, dots } = plane.scene;
    this.#zoom = plane.ranges.map(([low, high], axis) => {
      const place = marked === null ? Number.NaN : dots.coordinates[axis][marked];
      const centre = Number.isNaN(place) ? (low + high) / 2 : place;
      return [centre - (centre - low) / factor, centre + (high - centre) / factor];
    });
    this.#draw();
  }
}

/** @param {{lines: string[], event: PointerEvent} | null} shown */
function showTip(shown) {
  const tip = byId("tip");
  tip.hidden = !shown;
  if (!shown) return;
  fill(tip, ...shown.lines.map((line) => element("div", {}, line)));
  const { clientX, clientY } = shown.event;
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.left = `${Math.max(4, Math.min(clientX + 14, room))}px`;
  tip.style.top = `${Math.max(4, clientY - tip.offsetHeight - 10)}px`;
}
