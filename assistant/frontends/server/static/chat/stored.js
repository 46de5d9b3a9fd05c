// A session's turns, put back together as exchanges.

import { listOf } from "../parts/format.js";
import { Exchange } from "./exchange.js";

const WORKINGS = ["plan", "gaps", "finding"]; // of a research, whose report repeats them

/** `named` is the id of a turn that must be shown. */
export function storedExchanges(transcript, named) {
  const { session, turns, html, caveats, recalled, written, reports, report } = transcript;
  const exchanges = [];
  let open = null;
  let asked = null; // the last question
  let workings = []; // since it was asked
  for (const turn of turns) {
    const { details } = turn;
    if (turn.role === "tool" && details.uses) continue; // a copy of one of the steps
    const isWorking = WORKINGS.includes(details.research);
    if (turn.role === "user") [asked, workings] = [turn, []];
    if (isWorking) workings.push(details);
    if (isWorking && turn.id !== named && exchanges.length) continue;
    const isAnswer = turn.role === "assistant";
    const exchange = (isAnswer && !isWorking && open) || new Exchange(isAnswer ? null : turn);
    if (exchange !== open) exchanges.push(exchange);
    if (!isWorking) open = turn.role === "user" && session.kind === "chat" ? exchange : null;
    exchange.showSteps(details.steps);
    if (!isAnswer) continue;
    const files = listOf(written[asked?.id]).filter(({ name }) => listOf(details.files).includes(name));
    exchange.answer(
      html[turn.id],
      { ...details, answer: turn.text, caveat: caveats[turn.id], files },
      usedBy(turn, recalled),
      {
        turn,
        report: reports[turn.id],
      },
    );
    if (details.research === "report") exchange.showWorkings(workings);
    if (report?.turn === turn.id) exchange.showWhetherWhole(report);
  }
  for (const exchange of exchanges) exchange.showEnding(transcript);
  return exchanges;
}

/** Only the memories that an answer cites still have their markers. */
function usedBy({ details }, recalled) {
  const memories = listOf(details.uses).map((id) => Object.hasOwn(recalled, id) && recalled[id]);
  const quotes = (source, id) => source.turn === id || source.url === `memory:${id}`;
  const markerOf = (id) => listOf(details.sources).find((source) => quotes(source, id))?.marker;
  return memories.filter(Boolean).map((memory) => ({ ...memory, marker: markerOf(memory.id) }));
}
