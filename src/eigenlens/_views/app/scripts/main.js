// Starts each part of the app, and goes to the step at which this tab stood.

import { startChoices } from "app/choices.js";
import { startExploring } from "app/exploring.js";
import { startFindings } from "app/findings.js";
import { startGrid } from "app/grid.js";
import { startHandover } from "app/handover.js";
import { startNotes } from "app/notes.js";
import { startOpening } from "app/opening.js";
import { startStatus } from "app/status.js";
import { current, onView, resume, travel } from "app/steps.js";
import { startTabs } from "app/tabs.js";
import { byId } from "explorer/dom.js";
import { shown } from "explorer/words.js";

onView(() => {
  const { view, trail } = current;
  document.body.classList.toggle("empty", !view);
  document.body.classList.toggle("unfitted", !view?.result);
  document.title = [...(view?.files.slice(0, 1).map((name) => shown(name)) ?? []), "eigenlens"].join(" – ");
  byId("undo").toggleAttribute("disabled", trail.at < 1);
  byId("redo").toggleAttribute("disabled", trail.at >= trail.steps.length - 1);
});
byId("undo").addEventListener("click", () => travel(-1));
byId("redo").addEventListener("click", () => travel(1));
addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTyping = target instanceof HTMLInputElement && target.type !== "checkbox";
  if (!(event.ctrlKey || event.metaKey) || isTyping || !["z", "y"].includes(key.toLowerCase())) return;
  event.preventDefault();
  travel(event.shiftKey || key === "y" ? 1 : -1);
});

startStatus();
startOpening();
startTabs();
startChoices();
startNotes();
startGrid();
startFindings();
startExploring();
startHandover();
resume();
