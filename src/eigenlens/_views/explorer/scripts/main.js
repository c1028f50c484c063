// The explorer as a page of its own, with its payload inside it.

import { byId, fill, prose } from "explorer/dom.js";
import { unpack } from "explorer/payload.js";
import { explore } from "explorer/stage.js";
import { undoSelection } from "explorer/state.js";

explore(await unpack(byId("payload").textContent, byId("arrays").textContent));
byId("waiting").remove();
fill(byId("taken"), ...prose(byId("taken").textContent));
addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
  if (isUndo && !(event.target instanceof HTMLInputElement)) undoSelection();
});
