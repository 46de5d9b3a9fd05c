// A paper's reference: in words, corrected, tagged, exported and removed.

import { download, post } from "../api.js";
import { forget } from "../memory/forget.js";
import { confirmDialog, radios } from "../parts/dialog.js";
import { h, icon, toast } from "../parts/dom.js";
import { count, dotted } from "../parts/format.js";
import { menuButton } from "../parts/menu.js";
import { AUTHORS_HINT, authorsIn, authorsText } from "./authors.js";
import { isSame } from "./catalogue.js";

const FORMATS = { BibTeX: ["bibtex", "bib"], RIS: ["ris", "ris"], "CSL JSON": ["csl-json", "json"] };
const FIELDS = {
  title: "Title",
  authors: "Authors",
  year: "Year",
  venue: "Venue",
  doi: "DOI",
  arxiv: "arXiv id",
  key: "Key",
  tags: "Tags",
};
const HINTS = { authors: AUTHORS_HINT, tags: "Separated by commas" };

export function byline({ authors, year, venue }, most = 3) {
  const names = authors.slice(0, most).map(({ family, given }) => (most > 3 && given ? `${given} ${family}` : family));
  return dotted(names.join(", ") + (authors.length > most ? " et al." : ""), year, venue);
}

/** `query` is a function, since the selection may change before the click. */
export function exportButton(query, name = "library") {
  const action = ([label, [format, ending]]) => [
    label,
    () => download("/bibliography", { ...query(), format }, `${name}.${ending}`),
  ];
  return menuButton([icon("download"), "Export"], Object.fromEntries(Object.entries(FORMATS).map(action)));
}

/** Resolves to the corrected entry, or to null. Only what was changed is sent, since a correction is kept for good. */
export function edit(entry) {
  const before = { ...entry, authors: authorsText(entry.authors), tags: entry.tags.join(", ") };
  const input = (name) =>
    h("input", { name, value: before[name] ?? "", placeholder: HINTS[name], type: name === "year" && "number" });
  const fields = Object.keys(FIELDS).map(input);
  const action = async () => {
    const changed = fields.filter((field) => field.value !== field.defaultValue);
    const { tags, authors, ...body } = Object.fromEntries(
      changed.map(({ name, value }) => [name, value.trim() || null]),
    );
    if (authors !== undefined) body.authors = await authorsIn(authors, entry.authors);
    if (tags !== undefined) body.add_tags = split(tags, ",");
    if (tags !== undefined)
      body.remove_tags = entry.tags.filter((tag) => !body.add_tags.some((kept) => isSame(kept, tag)));
    return change(entry.key, body);
  };
  const form = h(
    "div.fields",
    {},
    fields.map((field) => h("label", {}, h("span.label", {}, FIELDS[field.name]), field)),
  );
  return confirmDialog("Edit this reference", form, "Save", { wide: true, action });
}

export function tag(keys) {
  const field = h("input", { "aria-label": "Tags", placeholder: HINTS.tags, required: true });
  const action = async () => {
    for (const key of keys) await change(key, { add_tags: split(field.value, ",") });
  };
  return confirmDialog(`Tag ${count(keys.length, "paper")}`, field, "Add tags", { action });
}

/** Resolves to whether it has left the library. */
export async function remove({ key, session, title }) {
  const option = (name, about) => h("span.stack", {}, h("b", {}, name), h("span.meta", {}, about));
  const choice = radios({
    remove: option(
      "Remove it",
      "Answers, reports and tables stay, and say that it was removed. It can be imported again.",
    ),
    forget: option("Forget it", "Also erases what repeats it, such as reports that cite it. You see a list first."),
  });
  const body = [h("blockquote", { dir: "auto" }, title || key), choice.element];
  const action = async () => {
    if (choice.value() === "remove") await post(paperPath(key, "remove"));
    return choice.value();
  };
  const chosen = await confirmDialog("Take this paper out of the library?", body, "Take it out", { action });
  if (chosen === "remove") toast("Removed from the library.");
  return chosen === "forget" ? forget({ session }) : Boolean(chosen);
}

export function paperPath(key, ...more) {
  return ["/library", encodeURIComponent(key), ...more].join("/");
}

function change(key, body) {
  return post(paperPath(key, "edit"), body);
}

function split(text, separator) {
  return (text ?? "")
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);
}
