// The ways in: a file that is chosen or dropped, cells that are pasted, an example, a sheet, and metadata.

import { send } from "app/status.js";
import { bring, change, current, onView } from "app/steps.js";
import { button, byId, element, fill, menu } from "explorer/dom.js";
import { say, shown } from "explorer/words.js";

export function startOpening() {
  onChosen("data-file", open);
  onChosen("metadata-file", ([file]) => bring(async (watch) => ({ metadata: await send(file, watch) })));
  byId("choose").addEventListener("click", () => byId("data-file").click());
  byId("stay").addEventListener("click", () => showStart(false));
  for (const each of document.querySelectorAll("[data-example]")) {
    const example = each.getAttribute("data-example") ?? "";
    each.addEventListener("click", () => bring(async () => ({ example })));
  }
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    byId("dropping").hidden = false;
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) byId("dropping").hidden = true;
  });
  addEventListener("drop", (event) => {
    byId("dropping").hidden = true;
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    open([...event.dataTransfer.files]);
  });
  addEventListener("paste", paste);
  onView(drawSource);
}

/**
 * @param {string} id That of an input for files.
 * @param {(files: File[]) => void} take
 */
export function onChosen(id, take) {
  const input = /** @type {HTMLInputElement} */ (byId(id));
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    input.value = ""; // so that the same file can be chosen again
    if (files.length) take(files);
  });
}

/** Several files are parts of one table. @param {File[]} files */
const open = (files) =>
  bring(async (watch) => ({ open: await Promise.all(files.map((file) => send(file, watch))) }));

/** @param {ClipboardEvent} event */
function paste({ target, clipboardData }) {
  if (target instanceof HTMLInputElement && target.type !== "checkbox") return;
  // A spreadsheet puts a picture of the cells on the clipboard too, so the text is tried first.
  const text = clipboardData?.getData("text/plain") ?? "";
  if (text.trim().includes("\n")) open([new File([text], "pasted.tsv")]);
  else if (clipboardData?.files.length) open([...clipboardData.files]);
}

/** @param {boolean} isShown */
function showStart(isShown) {
  document.body.classList.toggle("starting", isShown);
  byId(isShown ? "choose" : "tab-table").focus();
}

function drawSource() {
  const { view } = current;
  if (!view) return;
  if (current.isNewFile || !byId("alert").textContent) document.body.classList.remove("starting");
  if (current.isNewFile) byId("choices").scrollTop = 0; // the file's name and its sheets stand there
  /** @type {(key: string, act: () => void) => HTMLElement} */
  const link = (key, act) => button({ class: "link", "data-key": key }, act, say(key));
  const sheets = view.sheets.map((name) => new Option(shown(name), name, false, name === view.sheet));
  const sheetMenu = menu({ "data-key": "sheet" }, sheets, ({ value }) => change({ set: { sheet: value } }));
  if (view.sheet === null) sheetMenu.selectedIndex = -1;
  const metadata = view.metadata
    ? [
        say("with_metadata", { file: shown(view.metadata, 40) }),
        " ",
        link("remove", () => change({ metadata: null })),
      ]
    : [link("add_metadata", () => byId("metadata-file").click())];
  fill(
    byId("source"),
    element("h2", {}, shown(view.files.join(", "), 60)),
    element(
      "p",
      {},
      link("open_another", () => showStart(true)),
    ),
    element("p", { title: say("metadata_hint") }, ...metadata),
    sheets.length > 1 && element("label", { class: "field" }, element("span", {}, say("sheet")), sheetMenu),
  );
}
