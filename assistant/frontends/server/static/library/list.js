// The library: its papers, filtered and selected, and what can be done with a selection.

import { get } from "../api.js";
import { empty, fill, h, searchField } from "../parts/dom.js";
import { count, dotted } from "../parts/format.js";
import { reloading } from "../parts/latest.js";
import { link } from "../state/address.js";
import { openWith } from "../state/drafts.js";
import { keptInTab } from "../state/tab.js";
import { catalogue, hasTag, isSame, tagsOf } from "./catalogue.js";
import { paperView } from "./paper.js";
import { byline, exportButton, tag } from "./reference.js";

const PAGE = 100;

export async function libraryView(leaving, key, ...place) {
  if (key) return paperView(leaving, key, ...place);
  const shelf = keptInTab("library", { q: "", tag: null, shown: PAGE, ticked: [] }); // ticks outlast a change of key
  const results = h("div.results");
  const load = reloading(results, leaving, async (signal) => {
    const { q } = shelf;
    const [all, matching] = await Promise.all([catalogue({ afresh: true }), q && get("/library", { q }, signal)]);
    return listed(all, matching || all, shelf, load.now);
  });
  addEventListener("library", load.soon, { signal: leaving });
  const field = searchField("Filter the library", "Title, author, year, venue or tag", shelf.q, (q) => {
    Object.assign(shelf, { q, shown: PAGE });
    load.soon();
  });
  await load.now();
  const add = h("a.button.writes", { href: link("import") }, "Add papers");
  return h("section.page", {}, h("header.page-heading", {}, h("h1", {}, "Library"), add), field, results);
}

function listed(all, matching, shelf, reload) {
  if (!all.length) return empty("No papers yet", "Drop PDFs or a BibTeX file anywhere on this page, or add a DOI.");
  const tags = tagsOf(matching);
  shelf.tag = tags.find((name) => shelf.tag && isSame(name, shelf.tag)) ?? null;
  const entries = matching.filter((entry) => !shelf.tag || hasTag(entry, shelf.tag));
  const change = (changes) => () => Object.assign(shelf, changes) && reload();
  const tab = (name) =>
    h("button", { "aria-pressed": String(name === shelf.tag), onclick: change({ tag: name }) }, name ?? "All");

  const toolbar = h("div.toolbar.selection");
  const isTicked = ({ session }) => shelf.ticked.includes(session);
  const showToolbar = () => fill(toolbar, tools(entries, all.filter(isTicked), shelf, reload));
  const tick = (entry) => (event) => {
    const others = shelf.ticked.filter((session) => session !== entry.session);
    shelf.ticked = event.target.checked ? [...others, entry.session] : others;
    showToolbar();
  };
  return [
    tags.length && h("div.tabs", { role: "group", "aria-label": "Tag" }, [null, ...tags].map(tab)),
    showToolbar(),
    !entries.length && empty("No paper matches", "The filter reads references. Timeline searches their text."),
    entries.slice(0, shelf.shown).map((entry) => row(entry, isTicked(entry), tick(entry))),
    entries.length > shelf.shown &&
      h("button.button.further", { onclick: change({ shown: shelf.shown * 2 }) }, "Show more"),
  ];
}

/** They act on all the ticked papers, listed or not, or else on all that are listed. */
function tools(entries, ticked, shelf, reload) {
  const keys = (ticked.length ? ticked : entries).map(({ key }) => key);
  if (!keys.length) return null;
  const within = !ticked.length && shelf.tag && !shelf.q ? [shelf.tag] : keys;
  const button = (label, onclick) => h("button.button.writes", { onclick }, label);
  const buttons = [
    button("Ask", () => openWith("chat", { within })),
    button("Research", () => openWith("research", { within })),
    button("Tabulate", () => openWith("tables", { within })),
    button("Tag", async () => (await tag(keys)) && reload()),
    exportButton(() => (ticked.length ? { within } : { q: shelf.q, within: shelf.tag })),
  ];
  const unlisted = ticked.filter(({ key }) => !entries.some((entry) => entry.key === key)).length;
  const clear = h("button.more", { onclick: () => Object.assign(shelf, { ticked: [] }) && reload() }, "Clear");
  const selected = [dotted(`${ticked.length} selected`, unlisted && `${unlisted} not shown`), " · ", clear];
  const amount = ticked.length ? selected : count(keys.length, "paper");
  return [h("p.meta", { role: "status" }, amount), h("div.actions", {}, buttons)];
}

function row(entry, checked, onchange) {
  const { key, title, pages, has_text, tags } = entry;
  const box = h("input", { type: "checkbox", checked, onchange, "aria-label": `Select ${title || key}` });
  const about = dotted(byline(entry), has_text ? pages && count(pages, "page") : "reference only");
  const text = [
    h("span.passage", { dir: "auto" }, title || key),
    h(
      "span.meta",
      {},
      about,
      tags.map((name) => h("span.tag", {}, name)),
    ),
  ];
  return h("div.paper", {}, h("label", {}, box), h("a.stack", { href: link("library", key) }, text));
}
