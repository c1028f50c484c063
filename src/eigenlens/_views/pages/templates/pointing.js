// Names the row nearest to the pointer or the finger. Without scripts, each row's <title> still does.
(() => {
  const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });
  tip.setAttribute("role", "tooltip");
  document.querySelector(".eigenlens")?.append(tip);
  /** @type {Element | null} */
  let marked = null;

  /** @param {PointerEvent} event */
  function nearest(event) {
    let best = null;
    let least = event.pointerType === "touch" ? 28 : 14;
    const figure = event.target instanceof Element ? event.target.closest("figure") : null;
    for (const row of figure?.querySelectorAll("circle.row") ?? []) {
      const box = row.getBoundingClientRect();
      const distance = Math.hypot(
        box.x + box.width / 2 - event.clientX,
        box.y + box.height / 2 - event.clientY,
      );
      if (distance < least) [best, least] = [row, distance];
    }
    return best;
  }

  /** @param {PointerEvent} event */
  function point(event) {
    marked?.classList.remove("marked");
    marked = nearest(event);
    tip.hidden = !marked;
    if (!marked) return;
    marked.classList.add("marked");
    tip.textContent = marked.textContent;
    tip.style.left = "0";
    const box = marked.getBoundingClientRect();
    const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
    tip.style.left = `${scrollX + Math.max(4, Math.min(box.x + (box.width - tip.offsetWidth) / 2, room))}px`;
    tip.style.top = `${scrollY + box.y - tip.offsetHeight - 6}px`;
  }

  document.addEventListener("pointermove", point);
  document.addEventListener("pointerdown", point);
})();
