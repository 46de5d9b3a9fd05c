// The user's highlights and notes on a paper.

import { post } from "../api.js";
import { forget } from "../memory/forget.js";
import { confirmDialog } from "../parts/dialog.js";
import { h, icon, iconButton } from "../parts/dom.js";
import { count, day, dotted } from "../parts/format.js";
import { link } from "../state/address.js";
import { paperPath } from "./reference.js";

const ORIGINS = { file: "from its file", reference: "from its reference", zotero: "from Zotero" };

/** Resolves to the new note, or to null. With no `passage`, it is on the whole paper. */
export function noteOn({ key }, { passage = "", page = null } = {}) {
  const placeholder = passage ? "Your note. Leave it empty for a highlight alone." : "Your note";
  const field = h("textarea.note", { "aria-label": "Note", placeholder, required: !passage, dir: "auto" });
  const body = [passage && h("blockquote.clamped", { dir: "auto" }, passage), field];
  const action = () => post(paperPath(key, "annotations"), { text: field.value, passage, page });
  return confirmDialog(passage ? "Highlight this" : "Note on this paper", body, "Save", { action });
}

/** Those of one page, and those on the whole paper. */
export function notesBelow(entry, notes, onChange) {
  const rows = notes.map((note) => noteRow(entry, note, onChange));
  return rows.length && h("section.notes", { "aria-label": "Notes" }, h("h2.label", {}, "Highlights and notes"), rows);
}

export function allNotes(entry, notes, onChange) {
  const summary = h(
    "summary.meta",
    {},
    icon("chevron"),
    count(notes.length, "highlight or note", "highlights and notes"),
  );
  return (
    notes.length &&
    h(
      "details.notes",
      {},
      summary,
      notes.map((note) => noteRow(entry, note, onChange)),
    )
  );
}

function noteRow({ key }, { id, page, passage, text, at, author, origin }, onChange) {
  const about = dotted(author !== "user" && author, at && day(at), ORIGINS[origin]);
  const parts = [
    passage && h("p.passage", { dir: "auto" }, h("span.highlight", {}, passage)),
    text && h("p.verbatim", { dir: "auto" }, text),
    h("p.meta", {}, page && [h("a", { href: link("library", key, page) }, `p. ${page}`), about && " · "], about),
  ];
  const erase = async () => (await forget({ id })) && onChange();
  return h(
    "article",
    {},
    h("div.stack", {}, parts),
    iconButton("trash", "Forget this note", erase, { class: "icon-button writes" }),
  );
}
