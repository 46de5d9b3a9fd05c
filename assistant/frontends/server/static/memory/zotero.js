// The owner's Zotero: what to take from it, and what to do about items that were deleted there.

import { get, post } from "../api.js";
import { libraryChanged } from "../library/catalogue.js";
import { confirmDialog, radios } from "../parts/dialog.js";
import { fill, h } from "../parts/dom.js";
import { count } from "../parts/format.js";

const KINDS = { work: "Paper", file: "File", note: "Note" };
const ABOUT =
  "Items, PDFs, tags, notes and highlights come in, and later only what changed. Zotero is never written to.";

/** Resolves to a `collection`, which is null for the whole library. Or to null, if the user calls it off. */
export async function chooseCollection() {
  const paths = [null, ...(await get("/import/zotero/collections"))];
  const choice = radios(paths.map((path) => path ?? h("b", {}, "The whole library")));
  const body = [h("p", {}, ABOUT), h("div.choices", {}, choice.element)];
  const action = () => ({ collection: paths[choice.value()] });
  return confirmDialog("Import from Zotero", body, "Import", { action });
}

/** For an import's card. Nothing is dropped until the user has seen the list. */
export function deletedLine(deleted, project) {
  const onclick = async () => {
    const boxes = deleted.map(({ id }) => h("input", { type: "checkbox", checked: true, value: id }));
    const row = ({ kind, label, text }, at) =>
      h(
        "label.choice",
        {},
        boxes[at],
        h("span.stack", {}, h("span.meta", {}, `${KINDS[kind]} · ${label}`), h("span.clamped", { dir: "auto" }, text)),
      );
    const ticked = () => boxes.filter(({ checked }) => checked).map(({ value }) => value);
    const action = () => post("/import/zotero/drop", { ids: ticked(), project });
    const list = h("div.choices", {}, deleted.map(row));
    const done = await confirmDialog("Drop them here too?", list, "Drop", { danger: true, wide: true, action });
    if (!done) return;
    fill(line, `Dropped ${count(done.dropped, "item")}.`);
    libraryChanged();
  };
  const said = `${count(deleted.length, "item was", "items were")} deleted in Zotero, and kept here. `;
  const line = h("p", {}, said, h("button.more", { onclick }, "Review…"));
  return deleted.length && line;
}
