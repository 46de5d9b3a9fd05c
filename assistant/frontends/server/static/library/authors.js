// A list of authors as one line of text, and back.

import { confirmDialog, radios } from "../parts/dialog.js";
import { h } from "../parts/dom.js";

export const AUTHORS_HINT = "Family, Given; Given Family; {An organisation}";
// Two words or more, of which the first is no particle and the last no initial. So "van Dyke" and "Ann B." are not.
const WHOLE_NAME = /^\p{Lu}\S*(\s+\S+)*\s+\p{Lu}\S*\p{Ll}$/u;

export function authorsText(authors) {
  return authors.map(written).join("; ");
}

/** For the server, which reads a single name. One of `known` whose text wasn't touched stays exactly as it is. */
export async function authorsIn(text, known) {
  const authors = [];
  for (const part of (text ?? "").split(/;(?![^{]*\})/).map((each) => each.trim())) {
    const untouched = known.find((author) => written(author) === part);
    authors.push(...(untouched ? [untouched] : await namesIn(part)));
  }
  return authors;
}

function written({ family, given }) {
  return given ? `${family}, ${given}` : /[\s,;]/.test(family) ? `{${family}}` : family;
}

async function namesIn(text) {
  const names = [];
  for (const part of text.split(/,?\s+(?:and|&)\s+(?![^{]*\})/).filter(Boolean)) {
    const pieces = part.split(/\s*,\s*(?![^{]*\})/).filter(Boolean);
    const mayBeSeveral = pieces.length > 2 || (pieces.length > 1 && pieces.every(isWhole));
    const areSeveral = mayBeSeveral && ((pieces.length > 2 && pieces.every(isWhole)) || (await ask(part, pieces)));
    names.push(...(areSeveral ? pieces : [part]));
  }
  return names.map((name) => (/^\{.*\}$/.test(name) ? { family: name.slice(1, -1).trim() } : name));
}

function isWhole(name) {
  return WHOLE_NAME.test(name) || name.startsWith("{");
}

async function ask(text, pieces) {
  const one = `One person, whose family name is ${pieces[0]}`;
  const choice = radios({ several: `${pieces.length} people: ${pieces.join("; ")}`, one });
  const answer = await confirmDialog("Who is this?", [h("blockquote", {}, text), choice.element], "Save", {
    action: choice.value,
  });
  if (!answer) throw new Error("Put a semicolon between authors, and a comma only after a family name.");
  return answer === "several";
}
