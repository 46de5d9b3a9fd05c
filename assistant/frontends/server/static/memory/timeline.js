// The sessions by month, and a search that is recall itself.

import { get, recall } from "../api.js";
import { fileButton } from "../chat/files.js";
import { catalogue, labelOf } from "../library/catalogue.js";
import { empty, h, searchField, tabs } from "../parts/dom.js";
import { authorOf, count, day, dayOfMonth, dotted, excerptOf, month, placeOf } from "../parts/format.js";
import { reloading } from "../parts/latest.js";
import { passageLink } from "../parts/passages.js";
import { link, redraw } from "../state/address.js";
import { keptInTab } from "../state/tab.js";
import { forget } from "./forget.js";
import { advice } from "./indexing.js";

const KINDS = { chat: "Chats", document: "Documents", source: "Sources", note: "Notes", file: "Files" };
const NOTES_ON = "notes-"; // before the session of a paper, as in types.py
const SESSIONS = 100;
const HITS = 20;
const HIT_TOKENS = 1000; // more than any passage has, so that the count cuts the list and the budget doesn't

export async function timelineView(leaving) {
  const search = keptInTab("timeline", { query: "", kind: "chat", pages: 1 });
  const results = h("div.results");
  const load = reloading(results, leaving, async (signal) => {
    if (search.query) return found(search, change, signal);
    return [
      tabs("Kind", KINDS, search.kind, choose),
      await (search.kind === "file" ? files : listed)(search, change, signal),
    ];
  });
  const change = (changes) => Object.assign(search, changes) && load.now();
  const choose = (kind) => change({ kind, pages: 1 });
  const field = searchField("Search memory", "A topic, or a time like “last week”", search.query, (query) => {
    Object.assign(search, { query, pages: 1 });
    load.soon();
  });
  await load.now();
  return h("section.page", {}, h("h1", {}, "Timeline"), field, results);
}

async function listed({ kind, pages }, change, signal) {
  const bring = h("a.button.writes", { href: link("import") }, "Bring your history");
  const none = empty(`No ${KINDS[kind].toLowerCase()} yet`, "What you ask, read and import will be kept here.", bring);
  return (await sessionList({ kind }, pages, change, signal)) ?? none;
}

async function sessionList(query, pages, change, signal) {
  const limit = pages * SESSIONS;
  const sessions = await get("/sessions", { ...query, limit: limit + 1 }, signal);
  if (!sessions.length) return null;
  const more = h("button.button.further", { onclick: () => change({ pages: pages * 2 }) }, "Show earlier");
  const papers = new Map(
    query.kind === "note" ? (await catalogue()).map((entry) => [NOTES_ON + entry.session, entry]) : [],
  );
  const row = (session) => {
    const paper = papers.get(session.id);
    return sessionRow(
      paper ? { ...session, title: `On ${labelOf(paper)}`, href: link("library", paper.key) } : session,
    );
  };
  return [byMonth(sessions.slice(0, limit), "ended", row), sessions.length > limit && more];
}

async function files(_search, _change, signal) {
  const written = await get("/files", {}, signal);
  const row = (file) => {
    const chat = h("a.meta", { href: link("chat", file.session) }, "Open its chat");
    return h(
      "div.row",
      {},
      h("time.meta", { datetime: file.at }, dayOfMonth(file.at)),
      h("div.actions", {}, fileButton(file), chat),
    );
  };
  return written.length
    ? byMonth(written, "at", row)
    : empty("No files yet", "Tables and charts that a run saves will be kept here.");
}

function byMonth(items, time, row) {
  const months = Map.groupBy(items, (item) => month(item[time]));
  return [...months].map(([name, members]) => [h("h2.label", {}, name), members.map(row)]);
}

export function sessionRow({ id, kind, title, summary, ended, turns, url, href = link("chat", id) }) {
  const about = kind !== "chat" && h("span.meta", {}, kind === "note" ? count(turns, "note") : placeOf(url));
  const text = [
    h("b", { dir: "auto" }, placeOf(title) || "Untitled"),
    h("span.clamped", { dir: "auto" }, preview(summary, title)),
    about,
  ];
  return h("a.row", { href }, h("time.meta", { datetime: ended }, dayOfMonth(ended)), h("span.stack", {}, text));
}

/** A summary that no model wrote is a few sentences, each after its role. The first of them is also the title. */
function preview(summary, title) {
  if (!/^(user|assistant): /.test(summary)) return summary !== title && summary;
  const sentences = summary.split(/(?:^| )(?:user|assistant): /).slice(1);
  return sentences.slice(sentences[0].startsWith(title.replace(/…$/, "")) ? 1 : 0).join(" ");
}

async function found(search, change, signal) {
  const { query, pages } = search;
  const shown = pages * HITS;
  const asked = { q: query, relevant_only: true, limit: shown + 1, budget: Math.min((shown + 1) * HIT_TOKENS, 1e6) };
  const { hits, reading, lookback, warnings } = await recall(asked, signal);
  if (lookback) {
    const sessions = await sessionList({ during: query }, pages, change, signal);
    const period = h("div.toolbar", {}, h("p.meta", { role: "status" }, reading));
    return [period, sessions ?? empty("Nothing found", "No conversation took place then.")];
  }
  const erase = async () => {
    if (!(await forget({ matching: query }))) return;
    search.query = "";
    redraw();
  };
  const amount = hits.length > shown ? `The first ${shown} passages` : count(hits.length, "passage");
  const about = h("p.meta", { role: "status" }, dotted(amount, reading));
  return [
    h("div.toolbar", {}, about, h("button.more.writes", { onclick: erase }, "Forget these words…")),
    warnings.map(advice),
    hits.length
      ? hits.slice(0, shown).map(hitRow)
      : empty("Nothing found", "Try other words, or a time such as “in March”."),
    hits.length > shown && h("button.button.further", { onclick: () => change({ pages: pages * 2 }) }, "Show more"),
  ];
}

function hitRow(hit) {
  const about = dotted(authorOf(hit), hit.page && `p. ${hit.page}`, hit.section || hit.heading || placeOf(hit.title));
  const caveat = hit.caveat && h("span.caveat", {}, hit.caveat);
  const text = h(
    "span.stack",
    {},
    h("span.passage", { dir: "auto" }, excerptOf(hit)),
    caveat,
    h("span.meta.one-line", {}, about),
  );
  return h("a.row", { href: passageLink(hit) }, h("time.meta", { datetime: hit.at }, hit.at && day(hit.at)), text);
}
