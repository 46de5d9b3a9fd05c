// The page that a citation names, for the panel beside an answer.

import { get } from "../api.js";
import { h } from "../parts/dom.js";
import { reloading } from "../parts/latest.js";
import { fingerprint } from "../parts/passages.js";
import { paperPath } from "./reference.js";
import { originalButton, sheetOf, zoomButton } from "./sheet.js";

export class CitedPage {
  #cited;
  #page;
  element = h("div.cited-page", {}, h("p.working", {}, "Opening the page"));
  #load = reloading(this.element, new AbortController().signal, (signal) => this.#draw(signal));

  async show(citation, page = citation.page) {
    [this.#cited, this.#page] = [citation, page];
    await this.#load.now();
    this.element.querySelector("mark")?.scrollIntoView({ block: "center" });
  }

  async #draw(signal) {
    const [cited, page] = [this.#cited, this.#page];
    const reading = await get(paperPath(cited.key), { pages: page }, signal);
    const quote = cited.verified && page === cited.page && fingerprint(cited.quote);
    const { element } = await sheetOf(reading, page, quote, { signal, onNoted: this.#load.now });
    const step = (label, to) =>
      h("button.button", { disabled: to < 1 || to > reading.last, onclick: () => this.show(cited, to) }, label);
    const place = h("span.meta", {}, `Page ${page} of ${reading.last}`);
    const turning = h("span", {}, step("Previous", page - 1), place, step("Next", page + 1));
    const tools = h("span", {}, reading.printed && zoomButton(this.element), originalButton(reading));
    return [h("nav.pager", { "aria-label": "Pages" }, turning, tools), element];
  }
}
