// Choosing the papers that a question, a research or a table is held to. A scope is a list of keys and tags.

import { get } from "../api.js";
import { confirmDialog } from "../parts/dialog.js";
import { chip, fill, h, icon, searchField, toast } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { reloading } from "../parts/latest.js";
import { catalogue, hasTag, isSame, nameIn, tagsOf } from "./catalogue.js";
import { byline } from "./reference.js";

const NAMED = 3; // more are shown as a count
const LISTED = 200;

/** Fills `element`, with each paper under its label once that is known. */
export function showScope(element, names, onChange) {
  const show = (entries) => {
    if (element.scope !== names) return;
    const isPaper = (name) => entries.some(({ key }) => isSame(key, name));
    const without = (name) => onChange && (() => onChange(names.filter((other) => other !== name)));
    const many = count(names.length, names.every(isPaper) ? "paper" : "choice");
    if (names.length > NAMED) fill(element, chip("book", many, onChange && (() => onChange([]))));
    else
      fill(
        element,
        names.map((name) => chip("book", nameIn(entries, name), without(name))),
      );
  };
  element.scope = names;
  if (names.length) catalogue().then(show, () => show([]));
  else fill(element);
  return element;
}

/** The scope of a draft. */
export class Scope {
  #draft;
  #onChange;
  chips = h("div.chips");

  constructor(draft, onChange = () => {}) {
    this.#draft = draft;
    this.#onChange = onChange;
    this.#show();
  }

  get names() {
    return this.#draft.fields.within ?? [];
  }

  /** Its chips, after a button to change it. */
  field() {
    const button = h("button.button", { type: "button", onclick: () => this.choose() }, icon("book"), "Choose papers");
    return h("div.chips", {}, button, this.chips);
  }

  async choose() {
    await this.dropRemoved();
    const within = await chooseScope(this.names);
    if (within) this.#set(within);
  }

  /** Resolves to whether any choice had left the library. Without the server, nothing is known to have. */
  async dropRemoved({ afresh = true } = {}) {
    const entries = this.names.length && (await catalogue({ afresh }).catch(() => null));
    if (!entries) return false;
    const left = this.names.filter((name) => entries.some((entry) => isSame(entry.key, name) || hasTag(entry, name)));
    const gone = this.names.length - left.length;
    if (!gone) return false;
    toast(
      `${count(gone, "choice is", "choices are")} no longer in the library. ${count(left.length, "remains", "remain")}.`,
    );
    this.#set(left);
    return true;
  }

  #set(within) {
    this.#draft.update({ within });
    this.#show();
    this.#onChange();
  }

  #show() {
    showScope(this.chips, this.names, (within) => this.#set(within));
  }
}

/** Resolves to the new scope, or to null. */
async function chooseScope(scope) {
  const chosen = new Set(scope);
  const option = (name, ...label) => {
    const onchange = ({ target }) => (target.checked ? chosen.add(name) : chosen.delete(name));
    return h(
      "label.choice",
      {},
      h("input", { type: "checkbox", checked: chosen.has(name), onchange }),
      h("span.stack", {}, label),
    );
  };
  let q = "";
  const list = h("div.choices");
  const load = reloading(list, new AbortController().signal, async (signal) => {
    const entries = await get("/library", { q }, signal);
    return [
      tagsOf(entries).map((tag) => option(scope.find((name) => isSame(name, tag)) ?? tag, h("b", {}, `Tagged ${tag}`))),
      entries
        .slice(0, LISTED)
        .map((entry) => option(entry.key, entry.title || entry.key, h("span.meta", {}, byline(entry)))),
      entries.length > LISTED && h("p.meta", {}, `Filter to see the other ${count(entries.length - LISTED, "paper")}.`),
      !entries.length && h("p.meta", {}, q ? "No paper matches." : "The library is empty. Import some papers first."),
    ];
  });
  const field = searchField("Filter papers", "Title, author, year or tag", "", (text) => {
    q = text;
    load.soon();
  });
  await load.now();
  const about = h("p", {}, "Only these will be drawn on: no other memory, and not the web.");
  return confirmDialog("Choose papers", [about, field, list], "Done", { wide: true, action: () => [...chosen] });
}
