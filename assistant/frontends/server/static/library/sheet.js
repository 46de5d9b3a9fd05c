// A page of a paper, as printed or as its stored text, with a quote marked. What is selected on it can be acted on.

import { download, get, pictureAt } from "../api.js";
import { h, icon, setProse, warning } from "../parts/dom.js";
import { asStored, fingerprint, markPassage } from "../parts/passages.js";
import { Draft, openWith } from "../state/drafts.js";
import { labelOf } from "./catalogue.js";
import { noteOn, notesBelow } from "./notes.js";
import { paperPath } from "./reference.js";

// Where a line ends in the middle of a sentence, in the text of a PDF that an earlier reader stored.
const WRAPPED = /(?<=[^.:!?\n])\n(?=\p{Ll})|(?<=.{60}[\p{L},])\n(?=\S)/gu;
const MEASURED = 100; // pixels, the size at which a word's width is taken
const LOST = "The quoted words aren't here. The paper may have been replaced by another version.";
const UNPLACED = "The quoted words are in this page's text, but couldn't be found on its picture.";

/** `page` is null for a reading of the whole text, and `quote` is a fingerprint. `onNoted` must draw it again. */
export async function sheetOf(reading, page, quote, { asText = false, signal, onNoted }) {
  const text = textOf(reading);
  const printed = reading.printed && page && !asText && (await printOf(reading.entry.key, page, signal));
  const notes = reading.annotations.filter((note) => !page || !note.page || note.page === page);
  for (const { passage } of notes.filter((note) => note.passage)) {
    markPassage(printed || text, fingerprint(passage), printed && text, "span.highlight");
  }
  const [mark] = !quote ? [] : printed ? markPassage(printed, quote, text) : markPassage(text, quote);
  const lost = quote && !mark && warning(printed && markPassage(text, quote).length ? UNPLACED : LOST);
  const element = h(
    "div.leaf",
    {},
    lost,
    h("div.selectable", {}, printed || text, selectionTools(reading, page, onNoted)),
    notesBelow(reading.entry, notes, onNoted),
  );
  return { element, mark };
}

export function originalButton({ entry, original }) {
  const onclick = () => download(paperPath(entry.key, "file"), {}, original);
  return original && h("button.button", { onclick, title: original }, icon("download"), "Original");
}

function textOf({ html, paged }) {
  const sheet = setProse(h("article.sheet.prose", { dir: "auto" }), html.join(""));
  if (paged) for (const part of sheet.querySelectorAll("p")) part.textContent = part.textContent.replace(WRAPPED, " ");
  if (!html.length) sheet.append(h("p.meta", {}, "This page has no text."));
  return sheet;
}

/** The server draws the page, so nothing in a PDF reaches the browser. Unseen words lie on it, to select and mark. */
async function printOf(key, page, signal) {
  const [picture, { width, height, words }] = await Promise.all([
    pictureAt(paperPath(key, "pages", page, "picture"), {}, signal),
    get(paperPath(key, "pages", page, "words"), {}, signal),
  ]);
  const image = h("img", { src: picture, alt: `Page ${page} as printed` });
  const ruler = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { font: `${MEASURED}px sans-serif` });
  const placed = (word) => {
    const span = h("span", {}, word.text);
    const natural = (ruler.measureText(word.text).width / MEASURED) * word.height * height;
    Object.assign(span.style, {
      left: `${100 * word.left}%`,
      top: `${100 * word.top}%`,
      fontSize: `${100 * word.height}cqh`,
      scale: `${(word.width * width) / natural || 1} 1`,
    });
    return span;
  };
  const print = h("div.print", {}, image, h("div.words", {}, words.map(placed)));
  print.style.aspectRatio = `${width} / ${height}`;
  return h("article.printed", {}, print);
}

export function zoomButton(view) {
  const onclick = ({ currentTarget }) => {
    currentTarget.ariaPressed = view.classList.toggle("zoomed");
    view.querySelector("mark")?.scrollIntoView({ block: "center", inline: "center" });
  };
  return h("button.button", { onclick, "aria-pressed": "false" }, "Zoom");
}

function selectionTools({ entry, paged, pages }, number, onNoted) {
  const page = paged ? number : null;
  const stored = pages.map(({ text }) => text).join("\n");
  const selected = (how) => asStored(String(getSelection()), stored, how);
  const note = async () => (await noteOn(entry, { passage: selected({ inPart: true }), page })) && onNoted();
  const buttons = [
    h("button.button.primary", { onclick: () => ask(entry, page, selected()) }, "Ask about this"),
    h("button.button", { onclick: note }, "Highlight or note"),
  ];
  const onmousedown = (event) => event.preventDefault(); // which would end the selection
  return h("div.selection-tools.actions.writes", { onmousedown, hidden: true }, buttons);
}

/** It adds to the message that is being written beside it, or else to a new chat's. */
function ask(entry, page, words) {
  const quoted = `“${words}” (${labelOf(entry)}${page ? `, p. ${page}` : ""})\n\n`;
  const composer = document.querySelector(".composer");
  if (composer) return composer.dispatchEvent(new CustomEvent("quote", { detail: quoted }));
  const text = [new Draft("chat").fields.text, quoted].filter(Boolean).join("\n\n");
  openWith("chat", { within: [entry.key], text });
}

document.addEventListener("selectionchange", () => {
  const { isCollapsed, anchorNode, focusNode } = getSelection();
  for (const tools of document.querySelectorAll(".selection-tools")) {
    const sheet = tools.previousSibling;
    tools.hidden = isCollapsed || !sheet.contains(anchorNode) || !sheet.contains(focusNode);
  }
});
