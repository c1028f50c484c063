// What stands over the table: the refusal, the table as taken in a sentence, and the notes.

import { showSubjectsOf } from "app/grid.js";
import { messageOf } from "app/messages.js";
import { current, onView, travel } from "app/steps.js";
import { announce, button, byId, element, fill } from "explorer/dom.js";
import { say } from "explorer/words.js";

/** A large table is shown before its fit, which may then be cancelled. */
const cancelled = () =>
  messageOf(
    { level: "warning", text: say("cancelled"), remedies: [] },
    button({}, () => travel(0), say("analyse")),
  );

export function startNotes() {
  onView(() => {
    if (!current.view) return;
    const { refusal, notes, result, isPending } = current.view;
    const wasCancelled = isPending === true && !document.body.classList.contains("busy");
    const undo = current.trail.at > 0 && button({}, () => travel(-1), say("undo_last"));
    fill(byId("refusal"), refusal ? messageOf(refusal, undo) : wasCancelled && cancelled());

    const taken = result?.topics.find(({ key }) => key === "taken")?.statements[0]?.text;
    byId("taken").textContent = taken ?? "";
    announce(result?.headline ?? "");

    const boxes = notes.map((note, i) => {
      const show = button(
        { class: "link", "data-key": `note-${i}` },
        () => showSubjectsOf(i),
        say("show_subjects"),
      );
      return messageOf(note, note.hasSubjects === true && show);
    });
    const warnings = boxes.filter((_, i) => notes[i].level === "warning" && notes[i].text !== refusal?.text);
    const others = boxes.filter((_, i) => notes[i].level !== "warning");
    const summary = element(
      "summary",
      { "data-key": "other-notes" },
      say("other_notes", { n: others.length }),
    );
    const folded = element("details", {}, summary, ...others);
    folded.open = byId("notes").querySelector("details")?.open ?? false;
    fill(byId("notes"), ...warnings, others.length > 0 && folded);
  });
}
