// A research as it goes: its plan to accept or amend, how far each part is, and its report to take away.

import { post } from "../api.js";
import { fill, h, icon, problem } from "../parts/dom.js";
import { count, linesOf, listOf } from "../parts/format.js";
import { link } from "../state/address.js";
import { Draft } from "../state/drafts.js";
import { exportButton } from "./export.js";

const ICONS = { waiting: "clock", started: "search", done: "check", failed: "alert" };

export class Progress {
  #states = new Map(); // by sub-question
  element = h("ul.parts", { "aria-label": "Sub-questions" });

  apply({ type, plan, part, state }) {
    if (type === "notice" && plan) {
      this.#states = new Map(plan.questions.map((each) => [each, plan.answered.includes(each) ? "done" : "waiting"]));
    }
    if (type === "notice" && part) this.#states.set(part, state);
    if (type === "notice" && part) this.#draw();
  }

  /** From the details of a stored research's turns. A plan replaces any before it. */
  show(workings) {
    for (const { research, questions } of workings) {
      if (research === "plan") this.#states.clear();
      for (const each of listOf(questions)) this.#states.set(String(each), "waiting");
    }
    for (const { question } of workings) if (this.#states.has(question)) this.#states.set(question, "done");
    this.#draw();
  }

  #draw() {
    const row = ([question, state]) => h("li", { "data-state": state, title: state }, icon(ICONS[state]), question);
    fill(this.element, [...this.#states].map(row));
  }
}

export function planCard({ run, session }, { id, plan }) {
  const draft = new Draft("plan", session); // it outlasts this run too, which is called off if it waits too long
  const oninput = () => draft.update({ text: field.value });
  const named = { "aria-label": "Sub-questions, one a line", dir: "auto" };
  const field = h("textarea", { ...named, oninput }, draft.fields.text ?? plan.questions.join("\n"));
  const trouble = h("div.trouble");
  const steer = (questions) =>
    post(`/runs/${run}/plans/${id}`, { questions }).then(
      () => draft.discard(),
      (error) => fill(trouble, problem(error.message)),
    );
  const buttons = [
    h("button.button", { onclick: () => steer([]) }, "Cancel"),
    h("button.button.primary", { onclick: () => steer(linesOf(field.value)) }, "Start"),
  ];
  const known = plan.known.length && [
    h("p.label", {}, "Memory already answers"),
    h(
      "ul",
      {},
      plan.known.map((each) => h("li", {}, each)),
    ),
  ];
  const about = h(
    "p.meta",
    {},
    `One sub-question a line. Change them as you like. It takes at most ${count(plan.most_calls, "model call")}.`,
  );
  const parts = [h("p", {}, icon("compass"), "The plan"), field, about, known, trouble, h("div.actions", {}, buttons)];
  return h("div.approval.plan", { role: "group", "aria-label": "Plan", tabindex: -1 }, parts);
}

/** For a report in its chat. */
export function reportTools(report) {
  return h(
    "div.actions",
    {},
    exportButton(report),
    h("a.button", { href: link("research", report.id) }, "Versions and revising"),
  );
}
