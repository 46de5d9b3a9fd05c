// An answer while it is being written. Nothing in it is checked yet, so its citations are plain text.

import { fill, h, setProse } from "../parts/dom.js";

export class Writing {
  #prose = h("div.prose", { dir: "auto" });
  #note = h("p.meta");
  element = h("div.writing", { hidden: true }, this.#prose, this.#note);

  get begun() {
    return !this.element.hidden && !this.#withdrawn;
  }

  apply(event) {
    if (event.type === "text") this.#add(event);
    else if (event.type === "withdrawn" && this.begun) this.#withdraw(event.reason);
    else if (event.type === "answered" || event.type === "acting") this.clear();
  }

  /** What had been written when its run ended. */
  cutOff(html) {
    this.clear();
    this.element.hidden = false;
    setProse(this.#prose, html);
    fill(this.#note, "The answer broke off here, so its claims were not checked.");
  }

  clear() {
    fill(this.#prose);
    fill(this.#note);
    this.element.classList.remove("withdrawn");
    this.element.hidden = true;
  }

  get #withdrawn() {
    return this.element.classList.contains("withdrawn");
  }

  /** Every few pieces come with all the text so far, rendered. Those between are added to its last line. */
  #add({ text, html }) {
    if (this.#withdrawn) this.clear();
    this.element.hidden = false;
    if (html) return setProse(this.#prose, html);
    let line = this.#prose;
    while (line.lastElementChild?.matches("p, ul, ol, li, blockquote, pre, pre > code")) line = line.lastElementChild;
    line.append(text);
  }

  /** It stays, struck out, until something takes its place. */
  #withdraw(reason) {
    this.element.classList.add("withdrawn");
    fill(this.#note, `Withdrawn: ${reason}`);
  }
}
