// Starting a research, and the earlier ones. Once begun it is a chat, so that its report can be asked about.

import { get } from "../api.js";
import { researchChat } from "../chat/view.js";
import { Scope } from "../library/scope.js";
import { sessionRow } from "../memory/timeline.js";
import { fill, h, hasKeyboard, tabs } from "../parts/dom.js";
import { Draft } from "../state/drafts.js";
import { editionRow } from "./edition.js";
import { reportView } from "./report.js";

const DEPTHS = { quick: "Quick", standard: "Standard", deep: "Deep" };
const ABOUT =
  "A report on one question, from your papers or the literature, with every claim checked. " +
  "You see the plan, and can change it, before the work starts.";

export async function researchView(signal, id, version) {
  if (id) return reportView(signal, id, version);
  const draft = new Draft("research");
  const [reports, sessions] = await Promise.all([get("/reports/all", {}, signal), get("/reports", {}, signal)]);
  const unreported = sessions.filter((session) => !reports.some((report) => report.session === session.id));
  const oninput = () => draft.update({ text: field.value });
  const named = { "aria-label": "Topic", placeholder: "What do you want to find out?" };
  const field = h(
    "textarea",
    { ...named, rows: 3, required: true, dir: "auto", "data-focus": hasKeyboard(), oninput },
    draft.fields.text,
  );
  const depths = h("div");
  const showDepths = () => fill(depths, tabs("Depth", DEPTHS, draft.fields.depth ?? "standard", chooseDepth));
  const chooseDepth = (depth) => {
    draft.update({ depth });
    showDepths().querySelector("[aria-pressed=true]").focus();
  };
  const scope = new Scope(draft);
  scope.dropRemoved({ afresh: false });
  const onsubmit = async (event) => {
    event.preventDefault();
    if ((await scope.dropRemoved()) || !page.isConnected) return;
    const { depth, within } = draft.fields;
    researchChat(signal, page, { topic: field.value, depth, within }, () => draft.update({ text: "" }));
  };
  const start = h("button.button.primary", {}, "Make a plan");
  const form = h("form.request.writes", { onsubmit }, field, h("div.options", {}, scope.field(), showDepths(), start));
  const row = (each) => editionRow("research", each, !each.complete && "Not whole", each.out_of_date && "Out of date");
  const list = [
    reports.length && [h("h2.label", {}, "Reports"), reports.map(row)],
    unreported.length && [h("h2.label", {}, "Begun, with no report yet"), unreported.map(sessionRow)],
  ];
  const page = h("section.page", {}, h("h1", {}, "Research"), h("p.lead", {}, ABOUT), form, list);
  return page;
}
