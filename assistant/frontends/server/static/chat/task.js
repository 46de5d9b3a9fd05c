// A run that belongs to a view and not to a chat, with the button that starts or stops it. It goes on when the view is
// left, and its id is in the view's draft, so the view finds it again.

import { fill, h, settling } from "../parts/dom.js";
import { Run } from "./run.js";
import { Status } from "./status.js";

export class Task {
  #leaving;
  #draft;
  #about;
  #run = null;
  status = new Status();
  button = h("div");

  /** `label` is the button's, and `doing` the first status. `onEnd` is given the result, or null if there is none. */
  constructor(leaving, draft, { label, doing, onEvent = () => {}, onEnd }) {
    [this.#leaving, this.#draft, this.#about] = [leaving, draft, { label, doing, onEvent, onEnd }];
    fill(this.button, this.#button());
    if (draft.fields.run) this.#watch(Run.rejoin(leaving, draft.fields.run), true);
  }

  get busy() {
    return Boolean(this.#run);
  }

  start(path, body, files) {
    if (!this.busy) this.#watch(Run.start(this.#leaving, path, body, files));
  }

  #button() {
    if (this.#run) return h("button.button", { type: "button", onclick: () => this.#run.stop() }, "Stop");
    return h("button.button.primary.writes", {}, this.#about.label);
  }

  async #watch(run, isRejoined) {
    const { doing, onEvent, onEnd } = this.#about;
    let result = null;
    this.#run = run;
    fill(this.button, settling(this.#button()));
    this.status.working(doing);
    try {
      for await (const event of run.events((name) => this.status.working(`Sending ${name}`))) {
        if (event.type === "started") this.#draft.update({ run: event.run });
        if (event.type === "answered") result = event.result;
        this.status.apply(event);
        if (event.type === "started") this.status.working(doing);
        if (event.type === "notice" && !event.warning && !event.seconds && !event.part) this.status.working(event.text);
        onEvent(event);
      }
    } catch (error) {
      if (this.#leaving.aborted) return;
      const endedMeanwhile = isRejoined && error.status === 404;
      if (endedMeanwhile || error.name === "AbortError") this.status.clear();
      else this.status.fail(error, "Stopped. What was finished is kept.");
    }
    this.#draft.update({ run: "" });
    this.#run = null;
    fill(this.button, settling(this.#button()));
    if (!this.#leaving.aborted) await onEnd(result);
  }
}
