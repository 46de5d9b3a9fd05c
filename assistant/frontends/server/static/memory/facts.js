// What memory holds true, each with its quote and its history.

import { get, post } from "../api.js";
import { nameOf } from "../chat/citations.js";
import { verdictLine } from "../chat/verdicts.js";
import { revisiting } from "../checking/revisit.js";
import { confirmDialog } from "../parts/dialog.js";
import { empty, h, icon, iconButton, warning } from "../parts/dom.js";
import { count, day, listOf } from "../parts/format.js";
import { passageLink, quoteLink } from "../parts/passages.js";
import { redraw } from "../state/address.js";
import { forget } from "./forget.js";

const KINDS = { decision: "Decisions", fact: "Facts", preference: "Preferences", question: "Open questions" };
const SECTIONS = ["Pinned", ...Object.values(KINDS), "Findings", "No longer current"];
const ABOUT =
  "Drawn from your conversations, each with the words that it rests on. " +
  "A statement supersedes an older one that it contradicts, unless that is pinned.";
const NONE = "They appear after you talk with the assistant. For imported chats, run `memoranda digest`.";
let touched = null; // the fact to return to when the view is drawn again

export async function factsView(signal) {
  const [facts, revisit] = await Promise.all([get("/facts/versions", {}, signal), revisiting(signal)]);
  const groups = Map.groupBy(facts, ([fact]) => sectionOf(fact));
  const sections = SECTIONS.filter((name) => groups.has(name)).map((name) => [
    h("h2.label", {}, name),
    groups.get(name).map(factRow),
  ]);
  touched = null;
  return h(
    "section.page",
    {},
    h("h1", {}, "Facts"),
    h("p.lead", {}, ABOUT),
    revisit,
    sections.length ? sections : empty("No facts yet", NONE),
  );
}

function sectionOf({ current, pinned, by, kind }) {
  if (!current) return "No longer current";
  return pinned ? "Pinned" : by === "assistant" ? "Findings" : KINDS[kind];
}

function factRow([fact, ...earlier]) {
  const buttons = [
    iconButton("pin", "Pin", () => pin(fact), { "aria-pressed": String(fact.pinned) }),
    iconButton("pen", "Correct", () => correct(fact)),
    iconButton("close", "Remove", () => remove(fact)),
    forgetButton(fact),
  ];
  const versions = earlier.map((old) => h("div.version", {}, statement(old), h("div.writes", {}, forgetButton(old))));
  const summary = h("summary.meta", {}, icon("chevron"), count(versions.length, "earlier version"));
  const returning = fact.id === touched && { "data-focus": true, "data-reveal": "always" };
  const parts = [
    statement(fact),
    h("div.tools.writes", {}, buttons),
    versions.length && h("details.history", {}, summary, versions),
  ];
  return h("article.fact", { tabindex: -1, ...returning }, parts);
}

function statement({ text, quote, session, turn, at, said_by, sources, verdict, caveat, current }) {
  const when = h("a", { href: passageLink({ session, id: turn, text: quote }) }, day(at));
  const evidence = h("p.meta", {}, when, said_by && ` · ${said_by}`, quote !== text && [" · ", h("q", {}, quote)]);
  const cited = listOf(sources).map((source) => {
    const { key, page, quote, figure, removed } = source;
    const name =
      key && !removed ? h("a", { href: quoteLink(figure ? { key, page } : source) }, nameOf(source)) : nameOf(source);
    const said = figure ? `Read from a figure: ${quote}` : h("q", {}, quote);
    return h("p.meta", {}, name, removed && " (removed from the library)", " · ", said);
  });
  const isContested = caveat && verdict === "supported"; // by a newer paper, or by what became of its source
  const standing = current && [verdict && !isContested && verdictLine({ verdict }), caveat && warning(caveat)];
  return h("div.stack", {}, h("p.passage", { dir: "auto" }, text), standing, evidence, cited);
}

function forgetButton({ id }) {
  return iconButton("trash", "Forget", async () => (await forget({ id })) && redraw());
}

async function pin({ id, pinned }) {
  await post(`/facts/${encodeURIComponent(id)}/pin`, { pinned: !pinned });
  returnTo(id);
}

async function correct({ id, text }) {
  const field = h("input", { "aria-label": "What is true now", value: text, required: true, dir: "auto" });
  const about = h("p", {}, "Say what is true now. The old version stays in its history.");
  const action = () =>
    field.value === text ? { id } : post(`/facts/${encodeURIComponent(id)}/correct`, { text: field.value });
  const corrected = await confirmDialog("Correct this fact", [about, field], "Save", { action });
  if (corrected) returnTo(corrected.id);
}

async function remove({ id, text }) {
  const about = h(
    "p",
    {},
    "It will no longer count as a fact. What was said stays in its chat, and no earlier version comes back.",
  );
  const action = () => post(`/facts/${encodeURIComponent(id)}/remove`);
  if (await confirmDialog("Remove this fact?", [h("blockquote", {}, text), about], "Remove", { action })) redraw();
}

function returnTo(id) {
  touched = id;
  redraw();
}
