// Turns the axis of every live figure on the page. The page holds a still of each, which this redraws.
// Running twice does no harm, as happens in a notebook with several lessons.
(() => {
  /**
   * The plane in which the axis turns. Each pair is for u_j, and for the direction at right angles to it.
   * @typedef {object} Plane
   * @property {number} best The angle of u_j, in degrees.
   * @property {[number, number]} variances As shares of the larger one.
   * @property {[number, number]} covariances With the chosen variable, so scaled that they give a cosine.
   * @property {number} largest The larger variance.
   * @property {string} format "f" or "e", with `decimals`.
   * @property {number} decimals
   * @property {number} radius The drawn length of the larger standard deviation, in feature space.
   * @property {[number, number][]} points The rows, as drawn.
   */

  const DEGREE = Math.PI / 180;
  // These three are the sizes of the still, in lesson/turning_axis.py.
  const [IMAGE_LENGTH, HANDLE_DISTANCE, CURVE_HEIGHT] = [66, 121, 70];

  /** @type {(length: number, degrees: number) => string} */
  const polar = (length, degrees) =>
    `${length * Math.cos(degrees * DEGREE)} ${length * Math.sin(degrees * DEGREE)}`;
  /** @type {(value: number, decimals: number) => string} */
  const signed = (value, decimals) =>
    value
      .toFixed(decimals)
      .replace(/^-(?=[0.]*$)/, "")
      .replace("-", "−");

  /** @type {(figure: Element, plane: Plane, angle: number) => void} */
  function draw(figure, plane, angle) {
    /** @type {(selector: string, name: string, value: string | number) => void} */
    const set = (selector, name, value) => figure.querySelector(selector)?.setAttribute(name, `${value}`);
    /** @type {(selector: string, text: string) => void} */
    const write = (selector, text) => figure.querySelector(selector)?.replaceChildren(text);

    const [cos, sin] = [Math.cos((angle - plane.best) * DEGREE), Math.sin((angle - plane.best) * DEGREE)];
    const share = plane.variances[0] * cos ** 2 + plane.variances[1] * sin ** 2;
    const cosine = (plane.covariances[0] * cos + plane.covariances[1] * sin) / Math.sqrt(share);
    const between = share > 1e-20 ? Math.acos(Math.max(-1, Math.min(cosine, 1))) / DEGREE : null;
    const side = Math.sin(angle * DEGREE) < 0 ? -1 : 1;
    const heading = (between ?? 0) * side;
    const spread = plane.radius * Math.sqrt(share);
    const feet = plane.points.map(([x, y]) =>
      polar(x * Math.cos(angle * DEGREE) + y * Math.sin(angle * DEGREE), angle),
    );

    set(".axis", "transform", `rotate(${angle})`);
    set(".spread", "d", `M${-spread} 0H${spread}`);
    set(".edges", "d", `M${-spread} -110v220M${spread} -110v220`);
    set(".feet", "d", feet.map((foot) => `M${foot}h0`).join(""));
    set(".drops", "d", feet.map((foot, i) => `M${plane.points[i]}L${foot}`).join(""));
    set(".feature text.turned", "transform", `translate(${polar(HANDLE_DISTANCE, angle)}) scale(1 -1)`);
    set(".data g.turned", "transform", `translate(${polar(IMAGE_LENGTH, heading)}) rotate(${heading})`);
    const beside = `translate(${polar(IMAGE_LENGTH - 8, heading)}) translate(${polar(12, heading + 90 * side)})`;
    set(".data text.turned", "transform", `${beside} scale(1 -1)`);
    for (const part of [".data g.turned", ".data text.turned"]) {
      set(part, "visibility", between === null ? "hidden" : "visible");
    }
    set(".opening", "d", `M0 0H26A26 26 0 0 ${Number(heading >= 0)} ${polar(26, heading)}z`);
    set(".mark", "cx", angle);
    set(".mark", "cy", CURVE_HEIGHT * share);

    const variance = share * plane.largest;
    write(".variance", variance[plane.format === "e" ? "toExponential" : "toFixed"](plane.decimals));
    write(
      ".between",
      between === null ? "–" : `${signed(between, 1)}° (cos = ${signed(Math.cos(between * DEGREE), 4)})`,
    );
    write(".angle", `${signed(angle, 1)}°`);
  }

  for (const figure of document.querySelectorAll(".eigenlens .turning")) {
    /** @type {Plane} */
    const plane = JSON.parse(figure.getAttribute("data-plane") ?? "");
    const [slider, cloud] = [figure.querySelector("input"), figure.querySelector("svg")];
    const grip = figure.querySelector(".grip");
    if (!slider || !cloud || !grip) continue;
    /** @type {number | null} The pointer that holds the axis. */
    let dragging = null;

    // The slider stops at whole degrees, so the stop that is nearest to u_j or −u_j stands for it.
    const turn = () => {
      const peaks = [plane.best, plane.best - 180, plane.best + 180];
      const stop = slider.valueAsNumber;
      draw(figure, plane, peaks.find((peak) => Math.round(peak) === stop) ?? stop);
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
    slider.hidden = false;
    slider.oninput = turn;
    cloud.onpointerdown = cloud.onpointermove = drag;
    cloud.onpointerup = cloud.onpointercancel = () => (dragging = null);
    // Browsers ignore touch-action on a part of an SVG, so the handle has to refuse the scroll itself.
    grip.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
  }
})();
