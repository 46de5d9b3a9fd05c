// Tool calls: one line each, which opens to the arguments and the output.

import { catalogue, nameIn } from "../library/catalogue.js";
import { fill, h, icon, withCode } from "../parts/dom.js";
import { listOf, withoutUploadFolder } from "../parts/format.js";

const VERBS = {
  correct_cell: "Correct a cell",
  execute_python_code: "Run Python",
  find_in_library: "Search the library",
  generate_image: "Make a picture",
  get_current_time: "Check the time",
  list_files: "List files",
  list_library: "List the library",
  read_document: "Read",
  read_file: "Read file",
  read_page: "Read page",
  read_report: "Read a report",
  read_table: "Read a table",
  revise_report: "Revise a report",
  search_memory: "Search memory",
  search_papers: "Search for papers",
  search_web: "Search the web",
  tabulate: "Make a table",
  view_page: "Look at a page",
  write_file: "Write file",
};
const OUTCOMES = { failed: "Failed", denied: "Denied", stopped: "Stopped", not_run: "Not run", unknown: "No news" };

export class Steps {
  #running = []; // each call that has begun, with its row
  element = h("div.steps");

  show(steps) {
    fill(this.element, listOf(steps).map(stepRow));
  }

  /** Starts with the calls of an earlier try. */
  continueFrom(earlier) {
    this.element.prepend(...[...earlier.element.querySelectorAll(".step")].map((row) => row.cloneNode(true)));
  }

  get count() {
    return this.element.querySelectorAll(".step").length;
  }

  apply(event) {
    if (event.type === "acting") {
      const row = this.element.appendChild(stepRow({ ...event, status: "running" }));
      this.#running.push({ call: event, row });
    } else if (event.type === "observed") {
      this.#finish(event.step);
    } else if (event.type === "notice" && !event.warning && !event.seconds && !event.plan && !event.part) {
      this.element.append(h("p.meta", {}, withCode(event.text))); // a warning comes again with the answer
    }
  }

  /** The stream has ended with no word of these calls. */
  interrupt() {
    for (const { call, row } of this.#running.splice(0)) row.replaceWith(stepRow({ ...call, status: "unknown" }));
  }

  /** A call that never began has no row yet. */
  #finish(step) {
    const place = this.#running.findIndex(
      ({ call }) => call.name === step.name && asText(call.args) === asText(step.args),
    );
    if (place < 0) this.element.append(stepRow(step));
    else this.#running.splice(place, 1)[0].row.replaceWith(stepRow(step));
  }
}

export function argumentsOf(args) {
  return Object.entries(args ?? {}).map(([name, value]) => field(name, asText(value)));
}

function stepRow({ name, args, thought, output, ok, status = ok === false ? "failed" : "ok", seconds, images }) {
  const [, subject] = Object.entries(args ?? {}).find(([name]) => name !== "id") ?? [];
  const gist = h("span.gist", {}, withoutUploadFolder(asText(subject ?? "").slice(0, 200)));
  // Without the library, the key serves.
  if (args?.key)
    catalogue().then(
      (entries) => fill(gist, nameIn(entries, asText(args.key))),
      () => {},
    );
  const took = seconds >= 0.05 && `${Number(seconds).toFixed(1)} s`;
  const outcome = h("span.state", {}, OUTCOMES[status] ?? took);
  const summary = h("summary", {}, icon("chevron"), h("b", {}, VERBS[name] ?? name), gist, outcome);
  const body = h(
    "div.step-body",
    {},
    thought && h("p", {}, thought),
    argumentsOf(args),
    output && field("output", output),
  );
  const plot = (png) => h("img.plot", { src: `data:image/png;base64,${png}`, alt: "A plot that the code drew" });
  return h("div.step", { "data-status": status }, h("details", {}, summary, body), listOf(images).map(plot));
}

function field(name, text) {
  return h("div.field", {}, h("span.label", {}, name), h("pre", {}, withoutUploadFolder(text)));
}

function asText(value) {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}
