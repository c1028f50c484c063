// Names the row nearest to the pointer or the finger. A figure lists all its drawn rows in data-rows.
(() => {
  /** @typedef {[x: number, y: number, label: string]} Row In the drawing's own units. */

  const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });
  tip.setAttribute("role", "tooltip");
  document.querySelector(".eigenlens")?.append(tip);
  const ring = document.createElementNS("http://www.w3.org/2000/svg", "circle");
  ring.setAttribute("class", "marked");
  ring.setAttribute("fill", "none");
  ring.setAttribute("r", "4");
  /** @type {WeakMap<Element, Row[]>} */
  const parsed = new WeakMap();

  /** @type {(drawing: SVGSVGElement, event: PointerEvent) => Row | null} */
  function nearest(drawing, event) {
    /** @type {Row[]} */
    const rows = parsed.get(drawing) ?? JSON.parse(drawing.dataset.rows ?? "[]");
    parsed.set(drawing, rows);
    const fromScreen = drawing.getScreenCTM()?.inverse() ?? new DOMMatrix();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(fromScreen);
    // In a density most rows are not listed, so only a direct hit can be sure of its row.
    const pixels = event.pointerType === "touch" ? 28 : 14;
    let least = "amongOthers" in drawing.dataset ? 1.5 : pixels * fromScreen.a;
    let best = null;
    for (const row of rows) {
      const distance = Math.hypot(row[0] - x, row[1] - y);
      if (distance < least) [best, least] = [row, distance];
    }
    return best;
  }

  /** @param {PointerEvent} event */
  function point(event) {
    const drawing = event.target instanceof Element ? event.target.closest("svg") : null;
    const row = drawing && nearest(drawing, event);
    tip.hidden = !row;
    if (!row) return ring.remove();
    ring.setAttribute("cx", `${row[0]}`);
    ring.setAttribute("cy", `${row[1]}`);
    if (ring.parentNode !== drawing) drawing.append(ring);
    tip.textContent = row[2];
    tip.style.left = "0";
    const box = ring.getBoundingClientRect();
    const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
    tip.style.left = `${scrollX + Math.max(4, Math.min(box.x + (box.width - tip.offsetWidth) / 2, room))}px`;
    tip.style.top = `${scrollY + box.y - tip.offsetHeight - 6}px`;
  }

  document.addEventListener("pointermove", point);
  document.addEventListener("pointerdown", point);
})();
