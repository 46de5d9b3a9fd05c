// Asking for an evidence table, and the earlier ones.

import { get } from "../api.js";
import { Task } from "../chat/task.js";
import { Scope } from "../library/scope.js";
import { fill, h, hasKeyboard, problem } from "../parts/dom.js";
import { count, linesOf } from "../parts/format.js";
import { reloading } from "../parts/latest.js";
import { go, link } from "../state/address.js";
import { Draft } from "../state/drafts.js";
import { editionRow } from "./edition.js";
import { grid } from "./grid.js";
import { keptOfTable, tableView } from "./table.js";

const ABOUT =
  "Ask the same things of many papers. Each cell is checked against its paper, can be corrected, " +
  "and is remembered, so a new paper or column costs only its own calls.";
const EXAMPLE =
  "Columns, one a line:\nmain result\nhalf-life (number: h)\nrandomised (yes/no)\ndesign (choice: trial | cohort)";
const SCREENS = /\(yes ?\/ ?no\)/i;

export async function tablesView(leaving, id, version) {
  if (id) return tableView(leaving, id, version);
  const tables = new Tables(leaving);
  await tables.scope.dropRemoved({ afresh: false });
  await tables.load.now();
  return tables.element;
}

/** The draft says which table is wanted, and the server what is known of it. */
class Tables {
  #draft = new Draft("tables");
  #task;
  #trouble = h("div.trouble");
  #tag = h("input", {
    "aria-label": "Tag for the papers that pass",
    placeholder: "Tag the papers that get yes",
    value: this.#draft.fields.tag,
    oninput: () => this.#draft.update({ tag: this.#tag.value }),
  });

  constructor(leaving) {
    const results = h("div.results");
    this.load = reloading(results, leaving, (signal) => this.#draw(signal));
    this.scope = new Scope(this.#draft, this.load.now);
    this.#task = new Task(leaving, this.#draft, {
      label: "Fill in the table",
      doing: "Reading the papers",
      onEvent: ({ row }) => row && this.load.soon(),
      keep: ({ table, warnings }) => {
        if (table.rows.every(({ cells }) => Object.values(cells).every(({ value }) => value))) this.#draft.discard();
        keptOfTable(table.id).warnings = warnings;
      },
      onEnd: (result) => (result?.table.id ? go(link("tables", result.table.id)) : this.load.now()),
    });
    const oninput = () => {
      this.#draft.update({ text: field.value });
      this.load.soon();
    };
    const named = { "aria-label": "Columns, one a line", placeholder: EXAMPLE, "data-focus": hasKeyboard() };
    const field = h("textarea.writes", { ...named, required: true, oninput }, this.#draft.fields.text);
    const options = h("div.options", {}, this.scope.field(), this.#task.button);
    const parts = [field, this.#tag, options, this.#task.status.element, this.#trouble];
    const form = h("form.request", { onsubmit: (event) => this.#submit(event) }, parts);
    this.element = h("section.page.broad", {}, h("h1", {}, "Tables"), h("p.lead", {}, ABOUT), form, results);
  }

  get #wanted() {
    const { text = "", within = [] } = this.#draft.fields;
    return { columns: [...new Set(linesOf(text))], within };
  }

  async #submit(event) {
    event.preventDefault();
    if (await this.scope.dropRemoved()) return;
    fill(this.#trouble, !this.#wanted.within.length && problem("Choose the papers first."));
    const tag = (!this.#tag.hidden && this.#tag.value.trim()) || null;
    if (this.#wanted.within.length) this.#task.start("/tabulate", { ...this.#wanted, tag });
  }

  async #draw(signal) {
    const { columns, within } = this.#wanted;
    this.#tag.hidden = !columns.some((column) => SCREENS.test(column));
    const [earlier, known] = await Promise.all([
      get("/tables", {}, signal),
      within.length && get("/table", { column: columns, within }, signal),
    ]);
    const row = (each) => editionRow("tables", each, count(each.papers, "paper"), count(each.columns.length, "column"));
    return [
      known && [h("h2.label", {}, `Known so far, of ${count(known.rows.length, "paper")}`), grid(known)],
      earlier.length && [h("h2.label", {}, "Earlier tables"), earlier.map(row)],
    ];
  }
}
