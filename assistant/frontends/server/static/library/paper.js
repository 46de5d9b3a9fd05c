// One paper: its reference, and a page of it at a time.

import { get } from "../api.js";
import { h, icon, iconButton, tabs } from "../parts/dom.js";
import { menu } from "../parts/menu.js";
import { go, link, redraw, rename } from "../state/address.js";
import { openWith } from "../state/drafts.js";
import { keptInTab } from "../state/tab.js";
import { allNotes, noteOn } from "./notes.js";
import { byline, edit, exportButton, paperPath, remove } from "./reference.js";
import { originalButton, sheetOf, zoomButton } from "./sheet.js";

const FORMS = { printed: "As printed", text: "Text" };

/** A quote with no page is looked for in the whole text. */
export async function paperView(signal, key, page, quote) {
  const number = quote && !page ? null : Number(page || 1);
  const reading = await get(paperPath(key), { pages: number }, signal);
  const wanted = keptInTab("paper", { form: "printed" });
  const { element, mark } = await sheetOf(reading, number, quote, {
    asText: wanted.form === "text",
    signal,
    onNoted: redraw,
  });
  const pager = number && reading.last > 1 && (() => pagerOf(reading, number));
  const choose = (form) => Object.assign(wanted, { form }) && redraw();
  const zoom = wanted.form === "printed" && zoomButton(element);
  const forms = reading.printed && number && h("div.forms", {}, tabs("Show", FORMS, wanted.form, choose), zoom);
  const body = h("div.reading", {}, pager && pager(), forms, element, pager && pager());
  if (mark || page) (mark ?? body).dataset.reveal = "";
  return h("section.page.paper-page", {}, heading(reading), body);
}

function heading(reading) {
  const { entry } = reading;
  const { key, title, doi, arxiv, url, tags, has_text } = entry;
  const correct = async () => {
    const corrected = await edit(entry);
    if (corrected && corrected.key !== key) rename(link("library", corrected.key));
    if (corrected) redraw();
  };
  const takeOut = async () => (await remove(entry)) && go(link("library"));
  const outside = (href, text) => h("a", { href, target: "_blank", rel: "noopener noreferrer" }, text);
  const names = [
    h("span", {}, "Cite as ", h("code", {}, key)),
    doi && outside(`https://doi.org/${doi.split("/").map(encodeURIComponent).join("/")}`, `doi:${doi}`),
    arxiv && outside(`https://arxiv.org/abs/${encodeURI(arxiv)}`, `arXiv:${arxiv}`),
    !doi && !arxiv && /^https?:\/\//i.test(url) && outside(url, url),
    tags.map((name) => h("span.tag", {}, name)),
  ];
  const buttons = [
    h("button.button.primary.writes", { onclick: () => openWith("chat", { within: [key] }) }, "Ask about it"),
    h("button.button.writes", { onclick: correct }, icon("pen"), "Edit"),
    h("button.button.writes", { onclick: async () => (await noteOn(entry)) && redraw() }, "Add a note"),
    exportButton(() => ({ within: key }), key),
    originalButton(reading),
    iconButton("trash", "Remove this paper", takeOut, { class: "icon-button writes" }),
  ];
  return h(
    "header.paper-heading",
    {},
    h("a.meta", { href: link("library") }, "Library"),
    h("h1", { dir: "auto" }, title || key),
    h("p", {}, byline(entry, 12)),
    h("p.meta.actions", {}, names),
    !has_text && h("p.meta", {}, "Only its reference is here. Import its PDF to read and quote it."),
    h("div.actions", {}, buttons),
    allNotes(entry, reading.annotations, redraw),
  );
}

function pagerOf({ entry, outline, last, paged }, page) {
  const to = (number) => link("library", entry.key, number);
  const step = (label, number) => h("a.button", { href: number >= 1 && number <= last && to(number) }, label);
  const onchange = ({ target }) => target.reportValidity() && go(to(target.value));
  const unit = paged ? "Page" : "Section";
  const field = h("input", {
    type: "number",
    min: 1,
    max: last,
    value: page,
    required: true,
    "aria-label": unit,
    onchange,
  });
  const item = ({ title, level, page }) =>
    h("a", { href: to(page), "data-level": level }, h("span.one-line", {}, title), h("span.meta", {}, page));
  const contents = h("button.more", { onclick: () => menu(contents, outline.map(item)) }, "Contents");
  const place = h("span.meta", {}, h("span.unit", {}, unit), field, `of ${last}`, outline.length && contents);
  return h("nav.pager", { "aria-label": "Pages" }, step("Previous", page - 1), place, step("Next", page + 1));
}
