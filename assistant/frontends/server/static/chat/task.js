// A run that belongs to a view and not to a chat, with the button that starts or stops it. It is watched to its end even
// when the view is left, and its id is in the view's draft, so the view finds it again.

import { fill, h, settling } from "../parts/dom.js";
import { Run } from "./run.js";
import { Status } from "./status.js";

const watching = new Map(); // by run, so that a view which is opened again takes over

export class Task {
  #leaving;
  #draft;
  #about;
  #run = null;
  status = new Status();
  button = h("div");

  /**
   * `label` is the button's, and `doing` the first status. `keep` is given the result, wherever the user is by then.
   * `onEnd` follows if the view is still shown, with the result or with null.
   */
  constructor(leaving, draft, about) {
    [this.#leaving, this.#draft, this.#about] = [leaving, draft, about];
    fill(this.button, this.#button());
    const { run } = draft.fields;
    watching.get(run)?.abort();
    if (run) this.#watch((signal) => Run.rejoin(signal, run), true);
  }

  get busy() {
    return Boolean(this.#run);
  }

  start(path, body, files) {
    if (!this.busy) this.#watch((signal) => Run.start(signal, path, body, files));
  }

  #button() {
    if (this.#run) return h("button.button", { type: "button", onclick: () => this.#run.stop() }, "Stop");
    return h("button.button.primary.writes", {}, this.#about.label);
  }

  async #watch(begin, isRejoined) {
    const { doing, onEvent, keep, onEnd } = this.#about;
    const watch = new AbortController();
    const run = (this.#run = begin(watch.signal));
    let result = null;
    fill(this.button, settling(this.#button()));
    this.status.working(doing);
    try {
      for await (const event of run.events((name) => this.status.working(`Sending ${name}`))) {
        if (event.type === "started") watching.set(run.id, watch) && this.#draft.update({ run: run.id });
        if (event.type === "answered") result = event.result;
        this.status.apply(event);
        if (event.type === "started") this.status.working(doing);
        if (event.type === "notice" && !event.warning && !event.seconds && !event.part) this.status.working(event.text);
        if (!this.#leaving.aborted) onEvent?.(event);
      }
    } catch (error) {
      if (watch.signal.aborted) return;
      const endedMeanwhile = isRejoined && error.status === 404;
      if (endedMeanwhile || error.name === "AbortError") this.status.clear();
      else this.status.fail(error, "Stopped. What was finished is kept.");
    }
    watching.delete(run.id);
    this.#draft.update({ run: "" });
    if (result) keep(result);
    this.#run = null;
    fill(this.button, settling(this.#button()));
    if (!this.#leaving.aborted) await onEnd(result);
  }
}
