// Linking to a passage, and marking it on arrival. A link carries a fingerprint of the words and not the words, which
// the browser's history would keep after they are forgotten. Only letters and digits count, so Markdown's marks, a
// PDF's line breaks and typography make no difference.

import { link } from "../state/address.js";
import { h } from "./dom.js";

const OPENING = 16; // letters by which a passage is looked for
const PIECE = 10; // letters; fewer could be found anywhere by chance
const UNSHOWN = /\]\([^)\s]*\)|^\s*\d+[.)] |^\s*```.*/gm; // a link's address, a list's numbers, a code block's language
const IN_WORD = /[\p{Lu}\p{Ll}\d]/u; // of scripts that part their words
const MARKERS = /\[M?\d+(, ?M?\d+)*(, pp?\. [\d, –-]+)?\]/g;

/** To a hit or a memory: in the library if it is from a paper, else in its session. */
export function passageLink({ key, page, session, id, text, role }) {
  if (key && role === "user") return link("library", key, page); // a note, which is shown with its page
  const words = role === "assistant" ? text.replace(UNSHOWN, "") : text;
  return key ? quoteLink({ key, page, quote: words }) : link("chat", session, id, fingerprint(words));
}

/** To a paper's page, or else to the copy that was `stored` of a source when a run read it. */
export function quoteLink({ key, page, stored, quote }) {
  return key ? link("library", key, page, fingerprint(quote)) : link("chat", stored, null, fingerprint(quote));
}

/** Wraps the passage in `tag` elements, and returns them. `root` may be a printing of the text in `stored`. */
export function markPassage(root, print, stored, tag = "mark") {
  const { text, origins } = lettersIn(root);
  const original = stored && lettersIn(stored).text;
  const inOriginal = stored && find(print, original);
  const ranges = inOriginal ? piecesOf(original.slice(...inOriginal), text) : [find(print, text) ?? [0, 0]];
  return wrap(
    ranges.flatMap((range) => origins.slice(...range)),
    tag,
  );
}

/** For each of `sentences`, which are Markdown and in order, the `tag` elements that now wrap it. Markers are left out. */
export function markSentences(root, sentences, tag) {
  const { text, origins, skips } = lettersIn(root, MARKERS);
  let done = 0;
  const spans = sentences.map((sentence) => {
    const shown = sentence.replace(UNSHOWN, "");
    const [letters, marker] = [folded(shown.replace(MARKERS, "")), shown.search(MARKERS)];
    const starts = [];
    for (let at = done - 1; letters && (at = text.indexOf(letters, at + 1)) >= 0;) starts.push(at);
    // The same words may stand earlier, uncited, inside a sentence that says something else.
    const start = starts.find((at) => marker < 0 || skips.has(at + folded(shown.slice(0, marker)).length)) ?? starts[0];
    return start === undefined ? [] : origins.slice(start, (done = start + letters.length));
  });
  // The last first, since wrapping cuts a text node short.
  return spans
    .toReversed()
    .map((span) => wrap(span, tag))
    .toReversed();
}

/**
 * Words that were selected in print, as `stored` has them: whole, and with no hyphen where a line ended. A selection may
 * stray into a margin or a footer, and then gives itself, or `inPart` its longest stretch that is stored.
 */
export function asStored(selected, stored, { inPart = false } = {}) {
  const { text, origins } = lettersIn(h("p", {}, stored));
  const letters = folded(selected);
  const [[start, end] = [0, 0]] = piecesOf(letters, text).sort(([a, b], [c, d]) => d - c - (b - a));
  let words = selected;
  if (end > start && (inPart || end - start === letters.length)) {
    let [from, to] = [origins[start].from, origins[end - 1].to];
    while (IN_WORD.test(stored.charAt(from - 1))) from--;
    while (IN_WORD.test(stored.charAt(to))) to++;
    words = stored.slice(from, wordEnd(stored, to)).replace(/\n#+ /g, "\n");
  }
  return words.replace(/\s+/g, " ").trim();
}

function wrap(span, tag) {
  return [...Map.groupBy(span, ({ node }) => node)].map(([node, letters]) => {
    const range = new Range();
    const formula = node.parentElement.closest("math");
    if (formula) range.selectNode(formula);
    else {
      range.setStart(node, node === span[0].node ? letters[0].from : 0);
      range.setEnd(node, node === span.at(-1).node ? wordEnd(node.data, letters.at(-1).to) : node.length);
    }
    const mark = h(tag);
    range.surroundContents(mark);
    return mark;
  });
}

/** The start and end of a fingerprint's passage in `text`. */
function find(print, text) {
  const [length, opening, whole] = print.split("-").map((part) => parseInt(part, 36));
  const starts = [];
  for (let at = 0; at < text.length; at++) {
    if (hash(text.slice(at, at + Math.min(length, OPENING))) === opening) starts.push(at);
  }
  const start = starts.find((at) => hash(text.slice(at, at + length)) === whole) ?? starts[0];
  return start === undefined ? null : [start, start + length];
}

/** In print a passage may be broken by a footnote, a line's number or a column's end, so its pieces are looked for. */
function piecesOf(passage, text) {
  const pieces = [];
  for (let at = 0; at < passage.length;) {
    let length = 0;
    while (at + length < passage.length && text.includes(passage.slice(at, at + length + 1))) length++;
    const isTelling = length >= Math.min(PIECE, passage.length);
    if (isTelling) {
      const piece = passage.slice(at, at + length);
      const next = text.indexOf(piece, pieces.at(-1)?.[1]);
      const start = next < 0 ? text.lastIndexOf(piece) : next;
      pieces.push([start, start + length]);
    }
    at += isTelling ? length : 1;
  }
  return pieces;
}

/** A number's sign belongs to it. */
function wordEnd(text, at) {
  return at + /^[%‰°]/.test(text.slice(at, at + 1));
}

export function fingerprint(passage) {
  const text = folded(String(passage ?? ""));
  return text && [text.length, hash(text.slice(0, OPENING)), hash(text)].map((part) => part.toString(36)).join("-");
}

/** The letters that are shown, each with where it came from. A formula is read as it was written. */
function lettersIn(root, skipped) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const origins = [];
  const skips = new Set(); // how many letters come before each `skipped` text
  let text = "";
  for (let node; (node = walker.nextNode());) {
    if (node.parentElement.closest("math") && !node.parentElement.matches("annotation")) continue;
    const data = skipped ? node.data.replace(skipped, (found) => "\0".padEnd(found.length)) : node.data;
    for (const { 0: character, index } of data.matchAll(/\S/gu)) {
      if (character === "\0") skips.add(text.length);
      text += folded(character);
      while (origins.length < text.length) origins.push({ node, from: index, to: index + character.length });
    }
  }
  return { text, origins, skips };
}

function folded(text) {
  return text
    .normalize("NFKD")
    .toUpperCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

function hash(text) {
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 131) + text.charCodeAt(at)) >>> 0;
  return sum;
}
