// Whether a session's sources still say what was quoted from them.

import { post } from "../api.js";
import { notice } from "../parts/dialog.js";
import { fill, h, icon, problem } from "../parts/dom.js";
import { dotted, listOf, placeOf } from "../parts/format.js";

const STATUSES = { present: "Still there", changed: "No longer in the source", unreachable: "Couldn't be reached" };

export function recheckButton(session, turns) {
  const sources = turns.flatMap(({ details }) => listOf(details.sources));
  const worthIt = sources.some(({ verified, url }) => verified && !String(url).startsWith("memory:"));
  const title = "Read the sources again, and look for retractions";
  return worthIt && h("button.button", { title, onclick: () => recheck(session) }, icon("refresh"), "Recheck");
}

async function recheck(session) {
  const list = h("div.choices", {}, h("p.working", {}, "Reading the sources again"));
  notice("Do the sources still say so?", list);
  try {
    const checks = await post("/recheck", { session });
    fill(list, checks.length ? checks.map(row) : h("p.meta", {}, "None of these sources can be read again."));
  } catch (error) {
    fill(list, problem(error.message));
  }
}

function row({ url, quote, status, detail, retracted, label }) {
  const fine = status === "present" && !retracted;
  const words = retracted ? `Retracted. ${STATUSES[status]}` : STATUSES[status];
  const verdict = h(fine ? "p.verdict" : "p.verdict.unverified", {}, icon(fine ? "check" : "alert"), words);
  return h(
    "div.stack.check",
    {},
    verdict,
    h("blockquote", { dir: "auto" }, quote),
    h("p.meta", {}, dotted(label, placeOf(url))),
    detail && h("p.meta", {}, detail),
  );
}
