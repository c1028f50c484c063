// Where a table is wider than the screen, says so, and shows dots in place of numbers that an edge cuts.
(() => {
  /** @param {Element} frame The box in which a table scrolls. */
  function update(frame) {
    frame.parentElement?.classList.toggle("wide", frame.scrollWidth > frame.clientWidth + 1);
    const rows = [...frame.querySelectorAll("tr")];
    const [names, ...columns] = [...rows[0].cells].map((cell) => cell.getBoundingClientRect());
    const { right } = frame.getBoundingClientRect();
    for (const [i, box] of columns.entries()) {
      const fits = box.width < right - names.right;
      const cut = fits && (box.left < names.right - 4 || box.right > right + 4);
      for (const row of rows) row.cells[i + 1]?.classList.toggle("cut", cut);
    }
  }

  const sizes = new ResizeObserver((changes) => {
    for (const { target } of changes) update(target);
  });
  for (const frame of document.querySelectorAll(".eigenlens .scroll")) {
    sizes.observe(frame);
    frame.addEventListener("scroll", () => update(frame));
  }
})();
