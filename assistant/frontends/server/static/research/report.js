// A stored report: its verdicts, where it is out of date, what its last revision changed, and the next one.

import { get } from "../api.js";
import { citedAnswer } from "../chat/citations.js";
import { Task } from "../chat/task.js";
import { claimsOf, otherWarnings } from "../chat/verdicts.js";
import { advice } from "../memory/indexing.js";
import { h, icon, warning } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { go, link, redraw } from "../state/address.js";
import { Draft } from "../state/drafts.js";
import { keptInTab } from "../state/tab.js";
import { editionHeading } from "./edition.js";
import { exportButton } from "./export.js";

const CHANGES = { added: "new", removed: "removed" };
const UPDATE = "Bring it up to date";

export async function reportView(leaving, id, version) {
  const report = await get(`/reports/${encodeURIComponent(id)}`, { version }, leaving);
  const revised = keptInTab(`report ${id}`, { version: null, warnings: [] }); // by this tab
  const isFresh = revised.version === report.version;
  const claims = claimsOf(report.claims);
  const buttons = [exportButton(report), h("a.button", { href: link("chat", report.session) }, "Ask about it")];
  const newer = h("a", { href: link("research", id) }, "Open the latest");
  return h(
    "section.page.report-page",
    {},
    editionHeading(["research", "Research"], report, buttons),
    report.version < report.versions.at(-1)
      ? warning("This is an earlier version.", newer)
      : reviseForm(leaving, report, revised),
    isFresh && otherWarnings(revised.warnings, claims).map(advice),
    !report.complete && warning("This report isn't whole. Its chat can go on with it."),
    report.version > report.versions[0] && changeList(report, isFresh),
    h("div.answer.report", {}, citedAnswer(report.html, { ...report, claims })),
  );
}

function reviseForm(leaving, { id, outdated }, revised) {
  const draft = new Draft("revision", id);
  const keep = ({ report, warnings }) => {
    draft.discard();
    Object.assign(revised, { version: report.version, warnings });
  };
  const onEnd = (result) => result && (location.hash === link("research", id) ? redraw() : go(link("research", id)));
  const task = new Task(leaving, draft, { label: "Revise", doing: "Planning the revision", keep, onEnd });
  const field = h("input", {
    "aria-label": "How to revise it",
    placeholder: "Shorter, add a section on costs, bring it up to date…",
    value: draft.fields.text ?? (outdated.length ? UPDATE : ""),
    required: true,
    dir: "auto",
    oninput: () => draft.update({ text: field.value }),
  });
  const onsubmit = (event) => {
    event.preventDefault();
    task.start(`/reports/${encodeURIComponent(id)}/revise`, { instruction: field.value });
  };
  return h("div.request.writes", {}, h("form.inline", { onsubmit }, field, task.button), task.status.element);
}

function changeList({ version, changes }, open) {
  const section = ({ heading, kind, removed, added }) => [
    h("p", {}, h("b", { dir: "auto" }, heading), CHANGES[kind] && h("span.tag", {}, CHANGES[kind])),
    removed.map((sentence) => h("del", { dir: "auto" }, sentence)),
    added.map((sentence) => h("ins", { dir: "auto" }, sentence)),
  ];
  const amount = changes.length ? count(changes.length, "section") : "nothing";
  const summary = h("summary.meta", {}, icon("chevron"), `What version ${version} changed: ${amount}`);
  return h("details.changes", { open }, summary, changes.map(section));
}
