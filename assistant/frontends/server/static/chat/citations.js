// An answer whose citations open their quotes.

import { CitedPage } from "../library/cited.js";
import { hasRoomBeside, openBeside } from "../parts/beside.js";
import { fill, h, icon, setProse, warning } from "../parts/dom.js";
import { dotted, placeOf, provenance } from "../parts/format.js";
import { floating } from "../parts/menu.js";
import { markSentences, passageLink, quoteLink } from "../parts/passages.js";
import { hasFailed, markClaims, verdictLine } from "./verdicts.js";

// How a citation stands. Where one marker has several, the first of these that any of them has is shown.
const STANDINGS = {
  unverified: { icon: "alert", name: "unverified" },
  outdated: { icon: "alert", name: "changed or retracted" },
  removed: { icon: "close", name: "removed from the library" },
  figure: { icon: "eye", name: "read from a figure" },
  verified: { icon: "quote", name: "verified" },
};

export function standingOf(...quotes) {
  const own = ({ verified, figure, removed, caveat }) =>
    !verified && !figure ? "unverified" : caveat ? "outdated" : removed ? "removed" : figure ? "figure" : "verified";
  return Object.keys(STANDINGS).find((standing) => quotes.some((quote) => own(quote) === standing));
}

/** Each line of `outdated` quotes a sentence that gives a value which has been corrected since. */
export function citedAnswer(html, { sources, claims, memories = [], outdated = [] }) {
  const prose = setProse(h("div.prose", { dir: "auto" }), html);
  markSentences(prose, [...new Set(outdated.map((line) => /: “(.*)”/s.exec(line)?.[1] ?? ""))], "mark");
  const { claimAt, notes } = markClaims(prose, claims);
  const cited = Map.groupBy(
    sources.filter((source) => source.marker),
    (source) => source.marker,
  );
  const button = (tag, marker, quotes, claim, ...content) => {
    const memory = memories.find(({ id }) => quotes[0].turn === id || quotes[0].url === `memory:${id}`);
    const onclick = (event) => openQuotes(event.currentTarget, quotes, { memory, claim });
    const standing = standingOf(...quotes);
    const label = !content.length && `Citation ${marker}, ${STANDINGS[standing].name}`;
    return h(`${tag}.${standing}`, { onclick, "aria-label": label }, h("span.marker", {}, marker), content);
  };

  for (const citation of prose.querySelectorAll("[data-markers]:not(a *)")) {
    const { pages } = citation.dataset;
    const markers = citation.dataset.markers.split(",");
    if (!markers.every((marker) => cited.has(marker))) continue;
    const claim = claimAt(citation);
    const tag = claim && hasFailed(claim) ? "button.cite.failed" : "button.cite";
    const buttons = markers.map((marker) =>
      button(tag, marker, nearestFirst(onPages(cited.get(marker), pages), claim), claim),
    );
    if (citation.previousSibling instanceof Text)
      citation.previousSibling.data = citation.previousSibling.data.trimEnd();
    fill(citation, buttons, pages && h("span.page-number", {}, `p. ${pages}`));
  }
  const chips = [...cited]
    .filter(([, [{ url }]]) => !String(url).startsWith("memory:")) // memories stand beside the answer
    .map(([marker, quotes]) => {
      const standing = standingOf(...quotes);
      const words =
        standing === "outdated" ? quotes.find(({ caveat }) => caveat).caveat : standing === "removed" && standing;
      const note = words ? h("span.meta", {}, words) : standing !== "verified" && icon(STANDINGS[standing].icon);
      return button("button.source", marker, quotes, null, h("span.name", {}, nameOf(quotes[0])), note);
    });
  return [
    outdated.map((line) => warning(`Out of date, under ${line}`)),
    prose,
    chips.length && h("div.sources", {}, chips),
    notes,
  ];
}

/** `quotes` are of one source, and `claim` rests on them. A paper's page opens with them, where there is room. */
export function openQuotes(anchor, quotes, { memory, claim } = {}) {
  const onPage = hasRoomBeside() && quotes.find(({ key, page }) => key && page);
  const page = onPage && new CitedPage();
  const parts = [
    heading(quotes[0], memory),
    claim?.verdict && verdictLine(claim),
    quotes.map((quote) => checkedQuote(quote, page)),
  ];
  if (!page) {
    floating(anchor, h("div.quote-card", { role: "dialog", "aria-label": "Citation", tabindex: -1 }, parts)).focus();
    return;
  }
  openBeside(anchor, h("div.quote-card", {}, parts), page.element);
  page.show(onPage);
}

/** An unverified quote has no page, and must not be hidden for that. */
function onPages(quotes, pages) {
  const numbers = pages.split(", ");
  const there = quotes.filter(({ page }) => !page || numbers.includes(String(page)));
  return there.some((quote) => quote.page) ? there : quotes;
}

/** A source's quotes serve the whole answer, and the one that a claim is about should open. */
function nearestFirst(quotes, claim) {
  const termsOf = (text) =>
    new Set(
      String(text)
        .toLowerCase()
        .match(/\p{L}{4,5}|\d+(\.\d+)?/gu),
    );
  const asked = termsOf(claim?.text.replace(/\[.*?\]/g, "") ?? "");
  const shared = ({ quote }) => [...termsOf(quote)].filter((term) => asked.has(term)).length;
  return quotes.toSorted((one, other) => shared(other) - shared(one));
}

export function nameOf({ label, title, url }) {
  return label || placeOf(title) || placeOf(url) || (url ? "From memory" : "A source that the run never met");
}

function heading(source, memory) {
  const { key, quote, title, url, label } = source;
  if (key) return [h("a", { href: quoteLink(source) }, title || label), h("p.meta", {}, label)];
  if (source.removed) return [h("b", {}, title || label), h("p.meta", {}, dotted(label, "Removed from the library"))];
  if (memory) {
    const href = passageLink({ ...memory, text: String(quote ?? "") });
    const caveat = memory.caveat && h("p.caveat", {}, memory.caveat);
    return [h("a", { href }, title || "From memory"), h("p.meta", {}, provenance(memory)), caveat];
  }
  if (!/^https?:\/\//i.test(url))
    return [h("b", {}, placeOf(title) || nameOf(source)), label && h("p.meta", {}, label)];
  const name = h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, title || url);
  return [name, title && h("p.meta", {}, dotted(label, url))];
}

/** Its link turns `shown` to its page, if that is given. */
function checkedQuote(source, shown) {
  const { quote, verified, figure, removed, caveat, key, stored, page } = source;
  const onclick = (event) => {
    if (!shown || !page || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    shown.show(source);
  };
  const href = quoteLink(figure ? { key, page } : source);
  const leads = (verified || figure) && !removed && (key || stored);
  const place = leads && [" · ", h("a", { href, onclick }, page ? `page ${page}` : "see where")];
  const standing = standingOf({ verified, figure, caveat });
  return [
    quote && h(figure ? "p.reading-off" : "blockquote.verbatim", { dir: "auto" }, quote),
    h(`p.verdict.${standing}`, {}, icon(STANDINGS[standing].icon), h("span", {}, verdictOn(source), place)),
  ];
}

function verdictOn({ quote, verified, figure, removed, caveat }) {
  if (caveat) return `This was in the source, but is now marked “${caveat}”`;
  if (figure) return "The model read this from a figure, so it can't be checked against the text";
  if (verified) return `These words ${removed ? "were" : "are"} in the source`;
  return quote ? "Unverified: these words were not found in the source" : "Unverified: no quote was given";
}
