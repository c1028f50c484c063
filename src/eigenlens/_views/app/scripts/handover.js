// What is taken away: the files, the scores of a new table, the lesson, and the code that repeats it all.

/** @import { Message } from "app/server.js" */

import { messageOf } from "app/messages.js";
import { onChosen } from "app/opening.js";
import { ask } from "app/server.js";
import { attempt, popUp, send } from "app/status.js";
import { current, onView } from "app/steps.js";
import { copyable } from "explorer/copyable.js";
import { button, byId, element, fill, remark } from "explorer/dom.js";
import { say, shown } from "explorer/words.js";

export function startHandover() {
  const buttons = document.querySelectorAll("[data-kind]");
  for (const each of buttons)
    each.addEventListener("click", () => take(each.getAttribute("data-kind") ?? ""));
  byId("score-new").addEventListener("click", () => byId("new-file").click());
  onChosen("new-file", ([file]) => take("new_scores", file));
  onView(() => {
    if (!current.view) return;
    const { command, python, files, rowList, result } = current.view;
    document.querySelector("[data-kind=scores]")?.toggleAttribute("disabled", !result?.hasRows);
    /** @type {(kind: string, file: string) => HTMLElement} */
    const link = (kind, file) =>
      button({ class: "link" }, () => take(kind), say("save_file", { file: shown(file) }));
    fill(byId("handed"));
    fill(
      byId("repeat"),
      remark(say("repeat_more")),
      element(
        "p",
        { class: "names" },
        files.length === 1 && link("data", files[0]),
        rowList !== "" && link("rows", rowList),
      ),
      command !== "" && copyable(command, "copy_command"),
      copyable(python, "copy_python"),
    );
  });
}

/**
 * @param {string} variable
 * @param {string} component
 */
export function openLesson(variable, component) {
  attempt("lesson", async (watch) => {
    const { file } = await ask("file", { step: current.step, kind: "lesson", variable, component }, watch);
    const title = say("lesson_title", { name: shown(variable, 40), component });
    popUp(title, element("iframe", { title, src: `results/${file}?inline`, sandbox: "allow-scripts" }));
  });
}

/**
 * @param {string} kind
 * @param {File} [table] The new rows to score.
 */
function take(kind, table) {
  const { step } = current;
  fill(byId("handed"));
  attempt(`file ${kind}`, async (watch) => {
    const upload = table && (await send(table, watch));
    /** @type {{file: string, name: string, notes: Message[]}} */
    const { file, name, notes } = await ask("file", { step, kind, upload }, watch);
    element("a", { href: `results/${file}`, download: name }).click();
    const saved = { level: /** @type {const} */ ("info"), text: say("saved", { file: shown(name) }) };
    fill(byId("handed"), ...[saved, ...notes].map((note) => messageOf({ ...note, remedies: [] })));
  });
}
