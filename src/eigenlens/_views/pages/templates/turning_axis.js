// Turns the axis of every live figure on the page. The page holds a still of each, which this redraws.
// Running twice does no harm, as happens in a notebook with several lessons.
(() => {
  /**
   * A `Stop` of lesson/turning_axis.py.
   * @typedef {[angle: number, share: number, heading: number | null, side: number, readings: string[]]} Stop
   */

  const DEGREE = Math.PI / 180;

  /** @type {(figure: Element, stop: Stop) => void} */
  function draw(figure, [angle, share, heading, side, readings]) {
    /** @type {(selector: string, name: string, value: string | number) => void} */
    const set = (selector, name, value) => figure.querySelector(selector)?.setAttribute(name, `${value}`);
    /** @type {(selector: string, degrees: number) => void} Its letter stays upright. */
    const rotate = (selector, degrees) => {
      set(selector, "transform", `rotate(${degrees})`);
      set(`${selector} text`, "transform", `rotate(${-degrees}) scale(1 -1)`);
    };

    const spread = Number(figure.getAttribute("data-radius")) * Math.sqrt(share);
    const [cos, sin] = [Math.cos(angle * DEGREE), Math.sin(angle * DEGREE)];
    const dots = figure.querySelector(".rows")?.getAttribute("d") ?? "";
    const drops = Array.from(dots.matchAll(/M(\S+) (\S+?)h0/g), ([, x, y]) => {
      const score = Number(x) * cos + Number(y) * sin;
      return { row: `${x} ${y}`, foot: `${score * cos} ${score * sin}` };
    });

    rotate(".axis", angle);
    set(".spread", "d", `M${-spread} 0H${spread}`);
    set(".edges", "d", `M${-spread} -110v220M${spread} -110v220`);
    set(".feet", "d", drops.map(({ foot }) => `M${foot}h0`).join(""));
    set(".drops", "d", drops.map(({ row, foot }) => `M${row}L${foot}`).join(""));
    rotate(".image", heading ?? 0);
    set(".image g", "transform", `translate(52 ${13 * side})`);
    set(".image", "visibility", heading === null ? "hidden" : "visible");
    rotate(".opening", Math.min(heading ?? 0, 0));
    set(".opening", "stroke-dasharray", `${Math.abs(heading ?? 0)} 360`);
    set(".mark", "cx", angle);
    set(".mark", "cy", Number(figure.getAttribute("data-curve-height")) * share);
    for (const [i, readout] of figure.querySelectorAll(".readout b").entries()) {
      readout.textContent = readings[i] ?? "";
    }
  }

  for (const figure of document.querySelectorAll(".eigenlens .turning")) {
    /** @type {Stop[]} One for each degree of the slider. */
    const stops = JSON.parse(figure.getAttribute("data-stops") ?? "");
    const [slider, cloud] = [figure.querySelector("input"), figure.querySelector("svg")];
    const grip = figure.querySelector(".grip");
    if (!slider || !cloud || !grip) continue;
    /** @type {number | null} The pointer that holds the axis. */
    let dragging = null;

    const turn = () => {
      const stop = stops[slider.valueAsNumber + 180];
      if (stop) draw(figure, stop);
    };
    /** @param {PointerEvent} event */
    const drag = (event) => {
      // A finger that lands elsewhere than on the handle is scrolling the page.
      const isMeant = event.pointerType !== "touch" || event.target === grip;
      if (event.type === "pointerdown" && isMeant) dragging = event.pointerId;
      if (dragging !== event.pointerId) return;
      cloud.setPointerCapture(event.pointerId);
      const box = cloud.getBoundingClientRect();
      const [x, y] = [event.clientX - box.x - box.width / 2, box.y + box.height / 2 - event.clientY];
      slider.valueAsNumber = Math.round(Math.atan2(y, x) / DEGREE);
      turn();
    };
    for (const control of figure.querySelectorAll("[hidden]")) control.removeAttribute("hidden");
    slider.oninput = turn;
    cloud.onpointerdown = cloud.onpointermove = drag;
    cloud.onpointerup = cloud.onpointercancel = () => (dragging = null);
    // Browsers ignore touch-action on a part of an SVG, so the handle has to refuse the scroll itself.
    grip.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
  }
})();
