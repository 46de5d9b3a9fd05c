// What the check made of a claim. Only one that is supported gets a tick, here or anywhere on the page.

import { h, icon } from "../parts/dom.js";
import { count, listOf } from "../parts/format.js";
import { markSentences } from "../parts/passages.js";

export const VERDICTS = {
  contradicted: { icon: "close", name: "Contradicted", failed: true },
  unsupported: { icon: "alert", name: "Unsupported", failed: true },
  unchecked: { icon: "question", name: "Unchecked" },
  supported: { icon: "check", name: "Supported" },
};

/** Stored ones may have come from an imported file. */
export function claimsOf(given) {
  return listOf(given).filter(({ text, verdict }) => typeof text === "string" && Object.hasOwn(VERDICTS, verdict));
}

export function hasFailed({ verdict }) {
  return Boolean(VERDICTS[verdict]?.failed);
}

export function inWords({ verdict, reason }) {
  return VERDICTS[verdict].name + (reason && verdict !== "supported" ? `: ${reason}` : "");
}

export function verdictLine(claim) {
  return h(`p.verdict.${claim.verdict}`, {}, icon(VERDICTS[claim.verdict].icon), h("span", {}, inWords(claim)));
}

/** One that failed gives its reason in place. The others' signs are small, and a citation's card has their words. */
export function verdictSign(claim) {
  const [tag, sign] = [`span.sign.${claim.verdict}`, icon(VERDICTS[claim.verdict].icon)];
  if (hasFailed(claim))
    return h(tag, {}, h("span.nowrap", {}, sign, VERDICTS[claim.verdict].name), claim.reason && `: ${claim.reason}`);
  return h(tag, { role: "img", "aria-label": inWords(claim), title: inWords(claim) }, sign);
}

/**
 * Puts a sign after each claim, but no tick after one that is marked as out of date.
 * Returns `claimAt`, for an element of `prose`, and the `notes` that go below it.
 */
export function markClaims(prose, claims) {
  const texts = claims.map(({ text }) => text);
  const [placed, lost] = [[], []];
  markSentences(prose, texts, "span.claim").forEach((parts, at) => {
    if (!parts.length) return lost.push(claims[at]);
    for (const part of parts) part.classList.add(claims[at].verdict);
    const isOutdated = claims[at].verdict === "supported" && parts.some((part) => part.closest("mark"));
    const sign = isOutdated ? h("span.sign.nowrap", {}, "Out of date") : verdictSign(claims[at]);
    endOf(parts.at(-1)).after(sign);
    placed.push({ claim: isOutdated ? { text: claims[at].text } : claims[at], first: parts[0], sign });
  });
  const follows = (one, other) => other.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING;
  const claimAt = (element) =>
    placed.find(({ first, sign }) => follows(element, first) && follows(sign, element))?.claim;
  const unchecked = Map.groupBy(
    claims.filter(({ verdict }) => verdict === "unchecked"),
    ({ reason }) => reason,
  );
  const notes = [
    lost.filter(hasFailed).map((claim) => h("div.stack", {}, h("blockquote", {}, claim.text), verdictLine(claim))),
    [...unchecked].map(([reason, { length }]) =>
      h(
        "p.verdict.unchecked",
        {},
        icon("question"),
        `${count(length, "claim is", "claims are")} unchecked${reason ? `: ${reason}` : ""}`,
      ),
    ),
  ];
  return { claimAt, notes };
}

/** Those that say more than the signs of claims, and the marks of what is out of date, do. */
export function otherWarnings(warnings, claims) {
  const says = (warning, { verdict, reason }) =>
    warning.startsWith(`${VERDICTS[verdict].name}: “`) && warning.includes(reason ?? "");
  const isShown = (warning) =>
    warning.startsWith("Out of date. ") || claims.filter(hasFailed).some((claim) => says(warning, claim));
  return listOf(warnings).filter((warning) => !isShown(String(warning)));
}

/** The last node of the sentence whose words end in `node`: its citations and its full stop are still its own. */
function endOf(node) {
  const isCitation = (other) => other?.matches?.("[data-markers]");
  for (;;) {
    while (!node.nextSibling && node.parentElement.matches("a, code, em, mark, s, strong, span"))
      node = node.parentElement;
    const next = node.nextSibling;
    if (next instanceof Text && !(isCitation(next.nextSibling) && /^[\s\p{P}]*$/u.test(next.data))) {
      const [{ length }] = /^[^\p{L}\p{N}\s]*/u.exec(next.data);
      if (next.length && !length) return node;
      if (length < next.length) next.splitText(length);
    } else if (!(next instanceof Text) && !isCitation(next)) return node;
    node = next;
  }
}
