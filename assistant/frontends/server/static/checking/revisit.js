// What papers that have come in since say of the stored findings.

import { get } from "../api.js";
import { Task } from "../chat/task.js";
import { advice } from "../memory/indexing.js";
import { fill, h } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { link, redraw } from "../state/address.js";
import { Draft } from "../state/drafts.js";
import { keptInTab } from "../state/tab.js";
import { judged } from "./evidence.js";

/** For the top of Facts: the offer to revisit, and what came of it. */
export async function revisiting(leaving) {
  const [due, draft] = [await get("/revisit", {}, leaving), new Draft("revisit")];
  const outcome = keptInTab("revisit", { revisited: null, warnings: [] });
  const offered = (due.findings && due.papers) || draft.fields.run;
  return [offered && offer(leaving, draft, due, outcome), outcome.revisited && listing(outcome)];
}

/** For an import's card. */
export async function revisitHint(project) {
  const due = await get("/revisit", { project });
  return due.findings && due.papers && h("p", {}, inWords(due), " ", h("a", { href: link("facts") }, "Revisit them"));
}

function inWords({ findings, papers }) {
  return `${count(papers, "new paper has", "new papers have")} yet to be weighed against ${count(findings, "finding")}.`;
}

function offer(leaving, draft, due, outcome) {
  const cost = h("p.meta");
  const onEvent = ({ type, text }) => {
    if (type === "started") fill(cost);
    if (type === "notice" && !cost.textContent) fill(cost, text); // the first counts the calls
  };
  const keep = ({ revisited, warnings }) => Object.assign(outcome, { revisited, warnings });
  const onEnd = (result) => result && redraw();
  const task = new Task(leaving, draft, {
    label: "Revisit",
    doing: "Looking through the papers",
    onEvent,
    keep,
    onEnd,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    task.start("/revisit", {});
  };
  const line = h("div.page-heading", {}, h("p", {}, inWords(due)), task.button);
  return h("form.card.writes", { onsubmit }, line, cost, task.status.element);
}

function listing(outcome) {
  const { revisited, warnings } = outcome;
  const row = ({ finding, verdict, reason, ...source }) =>
    judged({ text: finding, verdict, reason, sources: [{ ...source, verified: true }] });
  const close = h("button.more", { onclick: () => Object.assign(outcome, { revisited: null }) && redraw() }, "Close");
  const none = !warnings.length && h("p", {}, "No new paper contradicts or supports a finding.");
  const heading = h("div.page-heading", {}, h("b", {}, "What the new papers say"), close);
  return h(
    "section.card",
    { "aria-label": "Revisited" },
    heading,
    warnings.map(advice),
    revisited.length ? h("div", {}, revisited.map(row)) : none,
  );
}
