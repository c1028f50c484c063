// Starts each part of the explorer at the first payload. A later payload takes its place.

/** @import { Payload } from "explorer/payload.js" */

import { startControls } from "explorer/controls.js";
import { startDetails } from "explorer/details.js";
import { byId } from "explorer/dom.js";
import { startCharts } from "explorer/linked-charts.js";
import { payload, rows } from "explorer/payload.js";
import { startScree } from "explorer/scree.js";
import { startSearch } from "explorer/search.js";
import { turnTo, watch } from "explorer/state.js";

/** @param {Payload} next */
export function explore(next) {
  const isFirst = !payload;
  turnTo(next);
  if (!isFirst) return;
  watch([], () => {
    byId("stage").classList.toggle("without-rows", !rows.labels.length);
    for (const [id, text] of Object.entries(payload.captions)) byId(id).textContent = text;
  });
  startControls();
  startScree();
  startDetails();
  startCharts();
  startSearch();
}
