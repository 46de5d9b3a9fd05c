// A session: what was said in it, and the run that is going on.

import { get } from "../api.js";
import { forget } from "../memory/forget.js";
import { fill, h, icon, iconButton } from "../parts/dom.js";
import { day, dotted, listOf, placeOf } from "../parts/format.js";
import { markPassage } from "../parts/passages.js";
import { recheckButton } from "../research/recheck.js";
import { refreshSidebar, retitle } from "../shell/sidebar.js";
import { go, link, redraw, rename } from "../state/address.js";
import { Draft } from "../state/drafts.js";
import { Composer } from "./composer.js";
import { Exchange } from "./exchange.js";
import { Follower } from "./follower.js";
import { Run } from "./run.js";
import { storedExchanges } from "./stored.js";

const STARTERS = ["What did we discuss last time?", "What did we decide over the last week?"];

export async function chatView(signal, session, turn, passage) {
  const transcript = session && (await transcriptOf(session, signal));
  const chat = new Chat(signal, session);
  if (transcript) chat.show(transcript, turn, passage);
  else chat.welcome();
  return chat.element;
}

/** Takes the place of `page`. */
export function researchChat(signal, page, request, onStored) {
  const chat = new Chat(signal);
  page.replaceWith(chat.element);
  chat.research(request, onStored);
}

class Chat {
  #signal;
  #session;
  #draft;
  #composer;
  #runs = []; // that are being watched. Those after the first wait for their turn.
  #last = null; // the latest exchange, which alone can be tried again
  #follower = new Follower();
  #heading = h("header.session-heading", { hidden: true });
  #log = h("div.log", {}, this.#heading);

  constructor(signal, session) {
    this.#signal = signal;
    this.#session = session;
    this.#draft = new Draft("chat", session);
    this.#composer = new Composer(this.#draft, { onSend: (said) => this.#send(said), onStop: () => this.#stop() });
    this.#composer.element.prepend(this.#follower.button);
    this.element = h("section.chat", {}, this.#log, this.#composer.element);
    // Escape is also pressed to close something, or out of habit while typing, and then it must cost nothing.
    const escape = ({ key, target, isComposing }) => {
      const isTyping = isComposing || target.matches("textarea:not(:placeholder-shown)");
      if (key === "Escape" && !isTyping && !document.querySelector("dialog, :popover-open, .plan")) this.#stop();
    };
    addEventListener("keydown", escape, { signal });
  }

  /** It waits for nothing, so a question can be written while the server is away. */
  welcome() {
    this.#composer.settle([], []);
    const about =
      "What you say is remembered, and recalled when it matters. Every quote is checked against its source.";
    const actions = h("div.actions.writes");
    const title = h("h1", { "data-title": "New chat" }, "What are you looking into?");
    const readOnly = h("p.reads", {}, "Your token can read and search this memory. Asking would add to it.");
    this.#log.append(h("div.welcome", {}, title, h("p", {}, about), readOnly, actions));
    const starter = (text) => h("button.button", { onclick: () => this.#send({ text, files: [], within: [] }) }, text);
    const bring = h("a.button", { href: link("import") }, icon("upload"), "Bring your papers and history");
    get("/sessions", { kind: "all", limit: 1 }, this.#signal).then(
      (sessions) => fill(actions, sessions.length ? STARTERS.map(starter) : bring),
      () => {}, // sending says so, if the server is still away by then
    );
  }

  show(transcript, turn, passage) {
    const exchanges = storedExchanges(transcript, turn);
    const last = (this.#last = exchanges.at(-1));
    this.#showHeading(transcript);
    this.#log.append(...exchanges.map((exchange) => exchange.element));
    if (transcript.session.kind !== "chat") this.#composer.element.remove();

    const named = turn ? this.#log.querySelector(`[data-turn="${CSS.escape(turn)}"]`) : null;
    named?.classList.add("named");
    const [mark] = passage ? markPassage(named?.querySelector(".prose, .verbatim") ?? this.#log, passage) : [];
    const revealed = mark || named || (transcript.session.kind === "chat" && exchanges.length > 1 && last.element);
    if (revealed) revealed.dataset.reveal = "";

    if (transcript.session.kind !== "chat") return;
    const texts = (said) => said.map(({ text }) => text);
    this.#composer.settle(texts(transcript.turns.filter(({ role }) => role === "user")), texts(transcript.queued));
    if (transcript.run) this.#rejoin(transcript, last);
    else this.#offerMore(last);
  }

  /** The first run may be answering the last question, or be about to store its own. */
  #rejoin({ run, queued }, last) {
    const watch = (exchange, id) => this.#watch(exchange, Run.rejoin(this.#signal, id));
    const isNew = queued[0]?.run === run && !(last.waiting && last.question.text === queued[0].text);
    if (!isNew && last.waiting) watch(last, run);
    else if (!isNew && last.unfinished) watch(this.#place(new Exchange(null)), run);
    for (const { run: id, text } of queued.filter((each) => isNew || each.run !== run)) {
      watch(this.#place(new Exchange({ role: "user", text, details: {} })), id);
    }
  }

  #stop() {
    this.#runs.at(-1)?.stop();
  }

  /** `request` has the topic. Given one that was researched here before, the research goes on where it ended. */
  research(request, onStored = () => {}) {
    const question = { role: "user", text: request.topic, details: { research: "topic", within: request.within } };
    const exchange = this.#place(new Exchange(question), this.#last?.waiting && this.#last);
    const run = Run.start(this.#signal, "/research", { ...request, session_id: this.#session, steer: true });
    const again = () => this.research(request, onStored);
    this.#watch(exchange, run, { onStored, again, onRefused: (error) => this.#fail(exchange, error, again) });
  }

  #send(message) {
    if (this.#composer.busy) return;
    const { text, files, within } = message;
    const before = this.#last;
    const replaced = before?.waiting && before.question.text === text && before;
    const attached = files.length || !replaced ? files.map(({ name }) => name) : replaced.question.details.attached;
    const question = { role: "user", text, details: { attached, within } };
    const exchange = this.#place(new Exchange(question), replaced);
    const onRefused = (error) => {
      exchange.element.replaceWith(...(replaced ? [replaced.element] : []));
      this.#last = before;
      this.#composer.restore(message, error.name !== "AbortError" && error.message);
    };
    const body = { message: text, session_id: this.#session, within, retry: true };
    const run = Run.start(this.#signal, "/chat/stream", body, files);
    this.#composer.focus();
    this.#watch(exchange, run, { onRefused, replaced, again: () => this.#send(message) });
  }

  #place(exchange, replaced) {
    this.#last?.offer(null);
    if (replaced) replaced.element.replaceWith(exchange.element);
    else this.#log.append(exchange.element);
    return (this.#last = exchange);
  }

  /** `sender` is given for a run that starts here. It is told whether the server stored its question. */
  async #watch(exchange, run, sender) {
    let stored = !sender;
    let queued = false; // the server holds it, and will answer whatever becomes of this page
    this.#runs.push(run);
    this.#composer.busy = true;
    exchange.begin(sender?.replaced);
    if (sender) this.#follower.toEnd();
    try {
      for await (const event of run.events((name, share) => exchange.uploading(name, share))) {
        queued ||= event.type === "queued";
        if (event.type === "recalled" && exchange.question) this.#composer.delivered(exchange.question);
        if (!stored && event.type === "recalled") {
          stored = true;
          sender.onStored?.();
          this.#adopt(event.session);
        }
        if (this.#signal.aborted) continue;
        this.#follower.across(exchange, () => exchange.apply(event));
        if (event.type === "recalled" || event.type === "answered") this.#catchUp(exchange);
      }
    } catch (error) {
      // A run whose connection broke may still be going on, so the page looks before it asks again.
      if (!stored && (error.status || !queued)) sender.onRefused(error);
      else if (!sender && error.status === 404 && !this.#signal.aborted)
        redraw(); // it has just ended
      else if (!this.#signal.aborted) this.#fail(exchange, error, error.status ? sender?.again : redraw);
    }
    this.#runs = this.#runs.filter((other) => other !== run);
    this.#composer.busy = this.#runs.length > 0;
  }

  /** The question is stored by now, so the session has an address that a reload can return to. */
  #adopt(session) {
    if (session !== this.#session) this.#draft.moveTo("chat", (this.#session = session));
    if (!this.#signal.aborted) rename(link("chat", session));
    this.#log.querySelector(".welcome")?.remove();
  }

  #fail(exchange, error, again) {
    this.#follower.across(exchange, () => {
      exchange.fail(error);
      if (again) exchange.offer("Try again", again);
      else this.#offerMore(exchange);
    });
    if (error.status && exchange.question?.id) this.#catchUp(exchange);
  }

  /** For a question with no answer, or a report that isn't whole. */
  #offerMore(exchange) {
    const { text, details = {} } = exchange.question ?? {};
    const within = listOf(details.within);
    const resume = (request) => exchange.offer("Go on with it", () => this.research(request));
    if (exchange.unfinished) resume(exchange.unfinished);
    else if (!exchange.waiting || details.table || details.research === "revision") return;
    else if (details.research) resume({ topic: text, depth: details.depth, within });
    else exchange.offer("Try again", () => this.#send({ text, files: [], within }));
  }

  /** Events don't have the session's title, or the stored answer's id. */
  async #catchUp(exchange) {
    refreshSidebar();
    const transcript = await transcriptOf(this.#session, this.#signal);
    this.#showHeading(transcript);
    retitle();
    exchange.identify(transcript);
    if (exchange.unfinished && exchange === this.#last) this.#offerMore(exchange);
  }

  #showHeading({ session, turns }) {
    const erase = async () => {
      if (!(await forget({ session: session.id }))) return;
      this.#draft.discard();
      new Draft("plan", session.id).discard();
      go(link("timeline"));
    };
    const title = h("h1", { dir: "auto" }, placeOf(session.title) || turns[0].text.slice(0, 70));
    const about = h("p.meta", {}, dotted(day(session.started), placeOf(session.url)));
    const tools = [recheckButton(session.id, turns), iconButton("trash", "Forget this session", erase)];
    fill(this.#heading, h("div", {}, title, about), h("div.tools.writes", {}, tools)).hidden = false;
  }
}

function transcriptOf(session, signal) {
  return get(`/sessions/${encodeURIComponent(session)}`, {}, signal);
}
