// Starts each part of the explorer at the first payload. A later payload takes its place.

/** @import { Payload } from "explorer/payload.js" */

import { startControls } from "explorer/controls.js";
import { startDetails } from "explorer/details.js";
import { byId } from "explorer/dom.js";
import { startCharts } from "explorer/linked-charts.js";
import { payload, rows, variables } from "explorer/payload.js";
import { startScree } from "explorer/scree.js";
import { startSearch } from "explorer/search.js";
import { axesFor, pickVariable, showPayload, update, watch } from "explorer/state.js";

/** @param {Payload} next */
export function explore(next) {
  const isFirst = !payload;
  showPayload(next);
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

/**
 * Opens a variable, with this component on the first axis.
 * @param {string} variable
 * @param {string} component
 */
export function showLoading(variable, component) {
  const [set] = payload.sets;
  const j = set.components.findIndex(({ name }) => name === component);
  update({ set, axes: axesFor(set, j > 0 ? [j, 0] : []) });
  if (variables.names.includes(variable)) pickVariable(variables.names.indexOf(variable));
}
