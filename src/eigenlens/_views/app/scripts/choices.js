// The choices beside the panels: menus with their recommendations, and the rare options folded away.

/** @import { Field, Menu } from "app/server.js" */

import { change, current, onView } from "app/steps.js";
import { button, byId, element, fill, menu } from "explorer/dom.js";
import { say, shown } from "explorer/words.js";

export function startChoices() {
  onView(() => {
    if (!current.view) return;
    const { choices, hasTable, result } = current.view;
    const wereOpen = [...byId("folded").querySelectorAll("details")].map(({ open }) => open);
    const folded = choices.folded.map(({ title, fields }, i) => {
      const summary = element("summary", { "data-key": `folded-${i}` }, title);
      const group = element("details", {}, summary, ...fields.map(fieldOf));
      const isAboutReading = i === choices.folded.length - 1;
      group.open = wereOpen[i] || (isAboutReading && !hasTable);
      return group;
    });
    fill(
      byId("menus"),
      ...(hasTable ? choices.menus.map(menuOf) : []),
      result !== null && element("p", { class: "remark legend" }, say("legend")),
    );
    fill(byId("folded"), ...folded);
  });
}

/** @param {Menu} menu */
function menuOf({ option, label, reason, entries }) {
  const options = entries.map(({ label, isChosen, isRecommended }) => {
    const name = shown(label, 50);
    return new Option(isRecommended ? say("recommended_entry", { name }) : name, "", false, isChosen);
  });
  const named = { "data-key": option, "aria-describedby": `reason-${option}` };
  const select = menu(named, options, ({ index }) => change({ set: entries[index].set }));
  const field = element("label", { class: "field" }, element("span", {}, label), select);
  const best = entries.find(({ isRecommended }) => isRecommended);
  if (!best) return element("div", { class: "menu" }, field);
  const follow = button(
    { class: "link" },
    () => change({ set: best.set }),
    say("recommended", { name: best.label }),
  );
  const why = element("div", { class: "remark", id: `reason-${option}` }, reason);
  const toggle = button(
    { class: "link why", "data-key": `why-${option}` },
    () => showReason(why.hidden === true),
    say("why"),
  );
  /** @param {boolean} isShown */
  const showReason = (isShown) => {
    why.hidden = !isShown;
    toggle.ariaExpanded = `${isShown}`;
  };
  // The reason for leaving a choice as it comes waits until it is asked for. So does that for the number
  // of components, which is long and stands among the findings.
  showReason(
    option !== "n_components" && (!best.isChosen || option === "scale" || entries.indexOf(best) > 0),
  );
  const advice = !best.isChosen && element("div", { class: "remark" }, follow);
  return element("div", { class: "menu" }, field, toggle, advice, why);
}

/** @param {Field} field */
function fieldOf({ option, kind, label, value }) {
  const type = { check: "checkbox", number: "number", text: "text", list: "text" }[kind];
  const input = element("input", { type, step: "any", "data-key": `field-${option}`, spellcheck: "false" });
  if (kind === "check") input.checked = value === true;
  else input.value = [value ?? []].flat().join(", ");
  input.addEventListener("change", () => change({ set: { [option]: entered(input, kind) } }));
  const words = element("span", {}, label);
  return element(
    "label",
    { class: `field ${kind}` },
    ...(kind === "check" ? [input, words] : [words, input]),
  );
}

/**
 * @param {HTMLInputElement} input
 * @param {Field["kind"]} kind
 */
function entered({ checked, value, valueAsNumber }, kind) {
  if (kind === "check") return checked || null;
  if (!value) return null;
  if (kind !== "list") return kind === "number" ? valueAsNumber : value;
  const items = value.split(/[,、，]/).map((item) => item.trim());
  return items.some(Boolean) ? items.filter(Boolean) : null;
}
