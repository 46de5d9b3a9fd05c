// A verdict with the quotes that it rests on, each of which opens its paper's page.

import { nameOf, openQuotes } from "../chat/citations.js";
import { verdictLine } from "../chat/verdicts.js";
import { h } from "../parts/dom.js";

export function judged(claim) {
  const quoted = (source) => {
    const onclick = (event) => openQuotes(event.currentTarget, [source], { claim });
    return h("blockquote.evidence", { dir: "auto" }, source.quote, " ", h("button.more", { onclick }, nameOf(source)));
  };
  const parts = [h("p.passage", { dir: "auto" }, claim.text), verdictLine(claim)];
  return h("article.judged.stack", {}, parts, claim.sources.filter(({ quote }) => quote).map(quoted));
}
