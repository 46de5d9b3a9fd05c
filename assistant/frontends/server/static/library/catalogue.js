// What the library holds now, for all that names its papers by their keys. It is read once for each view.

import { get } from "../api.js";

let reading = null;

export function catalogue({ afresh = false } = {}) {
  if (afresh || !reading) reading = get("/library");
  return reading;
}

/** Tells the views that are open. */
export function libraryChanged() {
  dispatchEvent(new Event("library"));
}

/** "Soler 2014", as citations name it. */
export function labelOf({ authors, title, year }) {
  return [authors[0]?.family ?? title, year].filter(Boolean).join(" ");
}

/** What is no paper's key, such as a tag, stays as it is. */
export function nameIn(entries, name) {
  const entry = entries.find(({ key }) => isSame(key, name));
  return entry ? labelOf(entry) : name;
}

/** Each tag once, whatever its case. */
export function tagsOf(entries) {
  const spellings = new Map(entries.flatMap(({ tags }) => tags.map((tag) => [tag.toLowerCase(), tag])));
  return [...spellings.values()].sort((one, other) => one.localeCompare(other));
}

export function hasTag({ tags }, wanted) {
  return tags.some((tag) => isSame(tag, wanted));
}

export function isSame(name, other) {
  return name.toLowerCase() === String(other).toLowerCase();
}

for (const change of ["popstate", "redraw", "library"]) addEventListener(change, () => (reading = null));
