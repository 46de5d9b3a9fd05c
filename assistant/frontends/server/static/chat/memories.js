// The memories that an answer was shown, as notes in its margin.

import { h, icon } from "../parts/dom.js";
import { count, excerptOf, provenance } from "../parts/format.js";
import { passageLink } from "../parts/passages.js";

const SHOWN = 3;
const HAS_MARGIN = "(width >= 68rem)"; // as in chat.css

export function memoryNotes(memories, sources, reading) {
  if (!memories.length) return null;
  const cited = new Set(sources.map((source) => source.marker));
  const isCited = ({ marker }) => cited.has(marker);
  const citedFirst = memories.toSorted((one, other) => isCited(other) - isCited(one));
  const notes = citedFirst.map((memory) => note(memory, isCited(memory)));
  const rest = notes.splice(SHOWN);
  const summary = h("summary.label", {}, `Recalled ${count(memories.length, "memory", "memories")}`, icon("chevron"));
  const more = rest.length && h("button.more", { onclick: () => showRest(more, rest) }, `${rest.length} more`);
  return h(
    "details",
    { open: matchMedia(HAS_MARGIN).matches },
    summary,
    reading && h("p.meta", {}, reading),
    notes,
    more,
  );
}

function showRest(button, notes) {
  button.replaceWith(...notes);
  notes[0].focus();
}

function note(memory, isCited) {
  const about = h("span.meta", {}, isCited && h("span.marker", {}, memory.marker), provenance(memory));
  const caveat = memory.caveat && h("span.caveat", {}, memory.caveat);
  const href = passageLink(memory);
  return h(
    isCited ? "a.memory.cited" : "a.memory",
    { href },
    about,
    h("span.clamped", { dir: "auto" }, excerptOf(memory)),
    caveat,
  );
}
