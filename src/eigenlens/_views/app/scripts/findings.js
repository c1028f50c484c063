// The findings in sentences, the scree plot and the loadings.

/** @import { Loadings, Topic, Watch } from "app/server.js" */

import { exploreLoading } from "app/exploring.js";
import { openLesson } from "app/handover.js";
import { remediesOf } from "app/messages.js";
import { ask } from "app/server.js";
import { attempt } from "app/status.js";
import { change, current, onView } from "app/steps.js";
import { whenInSight } from "app/tabs.js";
import { button, byId, columnHeading, element, fill, prose, remark, table } from "explorer/dom.js";
import { drawScree } from "explorer/scree.js";
import { fixed, say, shown } from "explorer/words.js";

export function startFindings() {
  onView(() => {
    const result = current.view?.result;
    byId("headline").textContent = result?.headline ?? "";
    if (!result) return;
    const hadClusters = byId("topics").querySelector("#topic-clusters") !== null;
    fill(byId("topics"), ...result.topics.map(topicOf));
    // The clusters come after much else, where asking for them would seem to change nothing.
    if (!hadClusters && !current.isNewFile) document.getElementById("topic-clusters")?.scrollIntoView();
    drawJumps();
    fill(byId("loadings"), ...result.loadings.map(loadingsOf));
    const kept = result.scree.flatMap(({ kept }, j) => (kept ? [j] : []));
    drawScree(byId("kept-scree"), result.scree, kept, (j) => change({ set: { n_components: j + 1 } }));
  });
  whenInSight("findings", () => {
    fill(byId("slow-topics"), remark(say("checking")));
    /** @param {Watch} watch */
    const check = async (watch) => {
      const { topics } = await ask("checks", { step: current.step }, watch);
      fill(byId("slow-topics"), ...topics.map(topicOf));
      drawJumps();
    };
    return attempt("checks", check, true);
  });
}

function drawJumps() {
  const links = [...document.querySelectorAll(".prose section")].map((topic) =>
    button(
      { class: "link", "data-key": topic.id },
      () => topic.scrollIntoView(),
      topic.firstChild?.textContent ?? "",
    ),
  );
  fill(byId("jumps"), ...links.slice(1));
}

/** @param {Topic} topic */
function topicOf({ key, title, statements }) {
  const parts = statements.map(({ lead, text, style, remedies }) =>
    element(
      "div",
      { class: style === "aside" ? "remark" : style },
      element("p", {}, lead !== "" && element("b", {}, lead), ...prose(text)),
      remediesOf(remedies, false),
    ),
  );
  return element("section", { id: `topic-${key}` }, element("h2", {}, title), ...parts);
}

/** @param {Loadings} loadings */
function loadingsOf({ title, remark: caveat, hasLessons, components, lines }) {
  const body = lines.map(({ name, values, salient }, k) => {
    const cells = values.map((value, j) => {
      if (value === null) return element("td", {}, "–");
      const looks = {
        class: `loading ${value < 0 ? "below" : ""} ${salient[j] ? "salient" : ""}`,
        style: `--size: ${Math.min(value ** 2, 1)}`,
      };
      const text = fixed(value, 2);
      const label = say("loading_of", { name: shown(name), component: components[j], value: text });
      const named = { ...looks, "aria-label": label, "data-key": `loading-${k}-${j}` };
      const open = hasLessons ? openLesson : exploreLoading;
      return element(
        "td",
        {},
        button(named, () => open(name, components[j]), text),
      );
    });
    return element("tr", {}, element("th", { scope: "row" }, shown(name, 40)), ...cells);
  });
  const headings = [say("variable"), ...components].map(columnHeading);
  return element(
    "section",
    { class: "card" },
    element("h2", {}, title, " ", element("small", {}, say(hasLessons ? "loading_hint" : "rotated_hint"))),
    element("div", { class: "table" }, table(headings, body)),
    remark(caveat),
  );
}
