// A question with its steps, answer and memories, whether it is stored or still being answered.

import { showScope } from "../library/scope.js";
import { forget } from "../memory/forget.js";
import { advice } from "../memory/indexing.js";
import { chip, fill, h, iconButton, toast } from "../parts/dom.js";
import { count, dotted, listOf, origin } from "../parts/format.js";
import { Progress, reportTools } from "../research/progress.js";
import { redraw } from "../state/address.js";
import { citedAnswer, nameOf } from "./citations.js";
import { fileList } from "./files.js";
import { memoryNotes } from "./memories.js";
import { Status } from "./status.js";
import { Steps } from "./steps.js";
import { claimsOf, hasFailed, inWords, otherWarnings } from "./verdicts.js";
import { Writing } from "./writing.js";

export class Exchange {
  answered = false;
  unfinished = null; // what was asked for, if its answer is a report that isn't whole
  #result = null; // of a live run
  #failed = false;
  #progress = new Progress();
  #steps = new Steps();
  #status = new Status();
  #writing = new Writing();
  #outcome = h("div.outcome", { "aria-live": "polite" });
  #memories = h("aside.memories", { "aria-label": "Memories used" });

  constructor(question) {
    this.question = question;
    const parts = [
      this.#progress.element,
      this.#steps.element,
      this.#writing.element,
      this.#outcome,
      this.#status.element,
    ];
    this.element = h("article.exchange", {}, h("div.said", {}, question && plainTurn(question), parts), this.#memories);
  }

  /** Whether it is a question that has no answer. */
  get waiting() {
    return this.question?.role === "user" && !this.answered;
  }

  /** The answer, or as much as is written of it. */
  get answerElement() {
    return this.answered ? this.#outcome : this.#writing.begun ? this.#writing.element : null;
  }

  /** `earlier` is a try at the same question, whose calls stay on record. */
  begin(earlier) {
    this.#steps.show([]);
    this.#writing.clear();
    fill(this.#outcome);
    if (earlier) this.#steps.continueFrom(earlier.#steps);
    this.#status.working("Recalling");
  }

  uploading(name, share) {
    this.#status.working(`Sending ${name}: ${Math.round(100 * share) || 0}%`);
  }

  apply(event) {
    this.#progress.apply(event);
    this.#steps.apply(event);
    this.#writing.apply(event);
    this.#status.apply(event);
    if (event.type === "recalled") {
      if (this.question) this.question.id ??= event.turn;
      fill(this.#memories, memoryNotes(numbered(event.hits), [], event.reading));
    }
    if (event.type === "answered") {
      this.#result = event.result;
      if (event.result.steps.length > this.#steps.count) this.#steps.show(event.result.steps);
      this.answer(event.html, event.result, numbered(event.result.recalled), { report: event.report });
    }
  }

  /** Finds a live exchange in its session's transcript, for what only the store knows of it. */
  identify(transcript) {
    const { turns, report } = transcript;
    const question = turns.find(({ id }) => id === this.question?.id);
    const answer = turns.findLast(({ role, text }) => role === "assistant" && text === this.#result?.answer);
    for (const [selector, turn] of [
      [".question", question],
      [".answer footer", answer],
    ]) {
      const place = this.element.querySelector(`${selector}:not(:has(> .writes))`);
      if (place && turn) place.append(forgetButton(turn));
    }
    if (question?.details.ended && this.#failed) this.#showLeftovers(transcript);
    if (report && report.turn === answer?.id) this.showWhetherWhole(report);
  }

  /** Of a session's last report. */
  showWhetherWhole(report) {
    this.unfinished = report.complete ? null : report.request;
    if (this.unfinished) this.#status.ended("unfinished");
  }

  showSteps(steps) {
    this.#steps.show(steps);
  }

  /** Of a stored research: its sub-questions, and the steps that answered them. */
  showWorkings(workings) {
    this.#progress.show(workings);
    this.#steps.show(workings.flatMap(({ steps }) => listOf(steps)));
  }

  /** `turn` is given for an answer that was read from the store, and `report` for one that is a report. */
  answer(html, given, memories, { turn, report }) {
    const { caveat, warnings, usage, files } = given;
    const [sources, claims] = [listOf((report ?? given).sources), claimsOf((report ?? given).claims)];
    this.answered = true;
    const tokens = usage?.requests && count(usage.input_tokens + usage.output_tokens, "token");
    const spent = tokens && dotted(tokens, `${Number(usage.seconds).toFixed(1)} s`);
    const notes = [caveat, ...otherWarnings(warnings, claims)].filter(Boolean).map(advice);
    const footer = h(
      "footer.meta",
      {},
      copyButton(report?.markdown ?? given.answer, sources, claims),
      spent,
      turn && forgetButton(turn),
    );
    const parts = [
      report && reportTools(report),
      citedAnswer(html, { sources, claims, memories, outdated: report?.outdated }),
      fileList(files),
      notes,
      footer,
    ];
    fill(this.#outcome, h(report ? "div.answer.report" : "div.answer", { "data-turn": turn?.id }, parts));
    fill(this.#memories, memoryNotes(memories, sources));
  }

  /** Of a stored question, how its run ended. */
  showEnding(transcript) {
    const { ended } = this.question?.details ?? {};
    if (this.waiting) this.#showLeftovers(transcript);
    if (this.waiting && ended) this.#status.ended(ended.status, ended.detail);
  }

  fail(error) {
    this.#failed = true;
    this.#steps.interrupt();
    this.#writing.clear();
    this.#status.fail(error);
  }

  /** Offers a way on from how it ended. Null takes the offer back. */
  offer(label, onclick) {
    this.#status.offer(label, onclick);
  }

  /** The text and the files of a run that came to no answer. */
  #showLeftovers({ html, written }) {
    const { id } = this.question;
    if (html[id]) this.#writing.cutOff(html[id]);
    fill(this.#outcome, fileList(written[id]));
  }
}

function numbered(hits) {
  return hits.map((hit, place) => ({ ...hit, marker: `M${place + 1}` }));
}

function plainTurn(turn) {
  const { page, attached, within } = turn.details;
  const isPlain = turn.role === "user" && (!turn.id || origin(turn) === "You");
  const label = !isPlain && h("p.label", {}, dotted(origin(turn), page && `page ${page}`));
  const given = [
    showScope(h("div.chips"), listOf(within).map(String)),
    listOf(attached).map((name) => chip("clip", name)),
  ];
  const text = turn.details.research === "revision" ? turn.text.replace(/ \S+(?=: )/, "") : turn.text; // less its id
  const parts = [label, h("p.verbatim", { dir: "auto" }, text), h("div.chips", {}, given)];
  const notes = [turn.caveat && h("p.caveat", {}, turn.caveat), turn.id && forgetButton(turn)];
  return h(turn.role === "user" ? "div.turn.question" : "div.turn", { "data-turn": turn.id }, parts, notes);
}

/** As Markdown, with what its markers stand for and the claims that failed. A report ends with its own references. */
function copyButton(text, sources, claims) {
  const copy = async ({ currentTarget }) => {
    if (!navigator.clipboard) return toast("A browser lets a page copy only over HTTPS. Select the text instead.");
    const cited = currentTarget.closest(".report") ? [] : sources.filter(({ marker }) => marker);
    const entry = (source) => `[${source.marker}] ${dotted(nameOf(source), /^https?:/.test(source.url) && source.url)}`;
    const failed = claims.filter(hasFailed).map((claim) => `“${claim.text}” ${inWords(claim)}`);
    const parts = [text, [...new Set(cited.map(entry))].join("\n"), failed.join("\n")];
    await navigator.clipboard.writeText(parts.filter(Boolean).join("\n\n"));
    toast("Copied.");
  };
  return iconButton("copy", "Copy this answer", copy, { class: "icon-button copy" });
}

function forgetButton({ id }) {
  const erase = async () => (await forget({ id })) && redraw();
  return iconButton("trash", "Forget this turn", erase, { class: "icon-button writes" });
}
