// Starts each part of the page, once the payload is unpacked.

import { startControls } from "explorer/controls.js";
import { startDetails } from "explorer/details.js";
import { byId } from "explorer/dom.js";
import { startCharts } from "explorer/linked-charts.js";
import { startScree } from "explorer/scree.js";
import { startSearch } from "explorer/search.js";

byId("waiting").remove();
startControls();
startScree();
startDetails();
startCharts();
startSearch();
