// The one line or card that says what a run is doing, what it waits for, or how it ended.

import { post } from "../api.js";
import { fill, h, hasKeyboard, icon, problem, settling } from "../parts/dom.js";
import { planCard } from "../research/progress.js";
import { argumentsOf } from "./steps.js";

const STOPPED = 409;
const ENDINGS = {
  stopped: "Stopped. The question and the steps so far are kept.",
  unfinished: "This report isn't whole. What was found so far is kept.",
};

export class Status {
  #started; // the event, which names the run and its session
  #asking = null; // the id of the call or plan that the user is being asked about
  #countdown;
  element = h("div.status", { role: "status" });

  apply(event) {
    if (event.type === "started") this.#started = event;
    else if (event.type === "queued") this.working("Waiting for the earlier message to be answered");
    else if (event.type === "approval") this.#ask(event.id, approvalCard(this.#started.run, event));
    else if (event.type === "steering") this.#ask(event.id, planCard(this.#started, event));
    else if (event.type === "verdict" && event.id === this.#asking) this.working("Working");
    else if (event.type === "answered") this.clear();
    else if (this.#asking)
      return; // the other parts of a research go on meanwhile
    else if (event.type === "recalled" || event.type === "withdrawn") this.working("Thinking");
    else if (event.type === "decided") this.working(event.thought || "Thinking");
    else if (event.type === "text") this.working("Writing. Its claims are checked at the end");
    else if (event.type === "notice" && event.seconds) this.#wait(event);
    else if (event.type === "notice" && event.part) this.working(`${event.done} of ${event.total} answered`);
  }

  working(text) {
    if (this.element.querySelector(".working")?.textContent !== text) this.#show(h("p.working", {}, text));
  }

  clear() {
    this.#show();
  }

  fail(error, ifStopped = ENDINGS.stopped) {
    this.#show(error.status === STOPPED ? calm(ifStopped) : problem(error.message));
  }

  ended(how, detail) {
    this.#show(Object.hasOwn(ENDINGS, how) ? calm(ENDINGS[how]) : problem(detail));
  }

  /** Adds a button to how the run ended. Null takes it away. */
  offer(label, onclick) {
    this.element.querySelector(".retry")?.remove();
    if (!label) return;
    if (!this.element.querySelector(".problem")) this.#show(calm("This has no answer."));
    this.element.firstChild.append(h("button.button.retry.writes", { onclick }, label));
  }

  #show(content) {
    clearInterval(this.#countdown);
    const hadFocus = this.element.contains(document.activeElement);
    if (hadFocus && hasKeyboard()) document.querySelector(".composer textarea")?.focus({ preventScroll: true });
    this.#asking = null;
    fill(this.element, content);
  }

  #wait({ reason, seconds }) {
    const until = Date.now() + 1000 * seconds;
    const line = h("p.working", { "aria-live": "off" });
    const tick = () => {
      const left = Math.ceil((until - Date.now()) / 1000);
      if (left > 0) fill(line, `${reason.replace(/\.$/, "")}. Trying again in ${left} s`);
      else this.working("Thinking");
    };
    this.#show(line);
    this.#countdown = setInterval(tick, 1000);
    tick();
  }

  #ask(id, card) {
    this.#show(card);
    this.#asking = id;
    card.focus(); // the card and not a button, so that a key meant for the message can't answer
  }
}

function approvalCard(run, { id, name, args }) {
  const button = (tag, label, allow) => {
    const onclick = async ({ detail: clicks }) => {
      if (clicks > 1) return; // the system's double-click may be slower than `settling` allows for
      await post(`/runs/${run}/approvals/${id}`, { allow, full_python: "runs_in" in args });
    };
    return settling(h(tag, { onclick }, label));
  };
  const buttons = [button("button.button", "Deny", false), button("button.button.primary", "Allow once", true)];
  const question = h("p", {}, icon("alert"), "Allow the assistant to call ", h("code", {}, name), "?");
  const parts = [question, argumentsOf(args), h("div.actions", {}, buttons)];
  return h("div.approval", { role: "group", "aria-label": "Approval", tabindex: -1 }, parts);
}

function calm(text) {
  return h("div.problem.calm", {}, h("p", {}, text));
}
