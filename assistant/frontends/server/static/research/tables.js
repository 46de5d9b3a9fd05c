// Evidence tables: a row for each paper, and in each cell a value that opens its quote.

import { download, get } from "../api.js";
import { openQuotes, standingOf } from "../chat/citations.js";
import { Run } from "../chat/run.js";
import { Status } from "../chat/status.js";
import { Scope } from "../library/scope.js";
import { advice } from "../memory/indexing.js";
import { fill, h, hasKeyboard, icon, problem, settling } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { reloading } from "../parts/latest.js";
import { menuButton } from "../parts/menu.js";
import { link } from "../state/address.js";
import { Draft } from "../state/drafts.js";

const FORMATS = { Excel: "xlsx", CSV: "csv", Markdown: "md" };
const ABOUT =
  "Ask the same things of many papers. Each cell rests on a quote that is checked against its paper, " +
  "and is remembered, so a new paper or column costs only its own calls.";

export async function tablesView(leaving) {
  const tables = new Tables(leaving);
  await tables.scope.dropRemoved({ afresh: false });
  await tables.load.now();
  tables.rejoin();
  return tables.element;
}

/** The draft says which table is wanted, and the server what is known of it. */
class Tables {
  #leaving;
  #draft = new Draft("tables");
  #run = null;
  #status = new Status();
  #action = h("div");
  #notes = h("div.stack");
  #results = h("div.results");

  constructor(leaving) {
    this.#leaving = leaving;
    this.load = reloading(this.#results, leaving, (signal) => this.#draw(signal));
    this.scope = new Scope(this.#draft, this.load.now);
    const oninput = () => {
      this.#draft.update({ text: field.value });
      this.load.soon();
    };
    const named = {
      "aria-label": "Columns, one a line",
      placeholder: "Columns, one a line:\nsample size\nmain result",
    };
    const field = h(
      "textarea.writes",
      { ...named, required: true, "data-focus": hasKeyboard(), oninput },
      this.#draft.fields.text,
    );
    const onsubmit = async (event) => {
      event.preventDefault();
      if ((await this.scope.dropRemoved()) || this.#run) return;
      if (!this.#wanted.within.length) fill(this.#notes, problem("Choose the papers first."));
      else this.#watch(Run.start(leaving, "/tabulate", this.#wanted));
    };
    const options = h("div.options", {}, this.scope.field(), this.#action);
    const form = h("form.request", { onsubmit }, field, options, this.#status.element, this.#notes);
    this.element = h("section.page.broad", {}, h("h1", {}, "Tables"), h("p.lead", {}, ABOUT), form, this.#results);
    fill(this.#action, this.#button());
  }

  rejoin() {
    if (this.#draft.fields.run) this.#watch(Run.rejoin(this.#leaving, this.#draft.fields.run));
  }

  get #wanted() {
    const { text = "", within = [] } = this.#draft.fields;
    return {
      columns: [
        ...new Set(
          text
            .split("\n")
            .map((line) => line.trim())
            .filter(Boolean),
        ),
      ],
      within,
    };
  }

  #button() {
    if (this.#run) return h("button.button", { type: "button", onclick: () => this.#run.stop() }, "Stop");
    return h("button.button.primary.writes", {}, "Fill in the table");
  }

  async #watch(run) {
    this.#run = run;
    fill(this.#action, settling(this.#button()));
    fill(this.#notes);
    this.#status.working("Reading the papers");
    try {
      for await (const event of run.events()) {
        if (event.type === "started") this.#draft.update({ run: event.run });
        if (event.row) this.load.soon();
        if (event.type === "answered") fill(this.#notes, event.result.warnings.map(advice));
        this.#status.apply(event);
      }
    } catch (error) {
      if (this.#leaving.aborted) return;
      if (error.status === 404)
        this.#status.clear(); // it ended while the user was away
      else this.#status.fail(error);
    }
    this.#draft.update({ run: "" });
    this.#run = null;
    fill(this.#action, settling(this.#button()));
    await this.load.now();
  }

  async #draw(signal) {
    const query = { column: this.#wanted.columns, within: this.#wanted.within };
    if (!query.within.length) return null;
    const { columns, rows } = await get("/table", query, signal);
    const save = ([label, format]) => [label, () => download("/table/file", { ...query, format }, `table.${format}`)];
    const exporting =
      columns.length && menuButton([icon("download"), "Export"], Object.fromEntries(Object.entries(FORMATS).map(save)));
    const head = h(
      "thead",
      {},
      h(
        "tr",
        {},
        ["Paper", ...columns].map((name) => h("th", { scope: "col" }, name)),
      ),
    );
    const table = h(
      "table",
      {},
      head,
      h(
        "tbody",
        {},
        rows.map((row) => tableRow(row, columns)),
      ),
    );
    return [
      h("div.toolbar.selection", {}, h("p.meta", {}, count(rows.length, "paper")), exporting),
      h("div.grid", {}, table),
    ];
  }
}

function tableRow(row, columns) {
  const name = h(
    "th",
    { scope: "row" },
    h("a", { href: link("library", row.key) }, row.label),
    h("span.clamped", {}, row.title),
  );
  return h(
    "tr",
    {},
    name,
    columns.map((column) => h("td", { dir: "auto" }, cell(row, row.cells[column]))),
  );
}

function cell({ key, label, title }, given) {
  const { value, quote, page, note } = given;
  if (value === null) return h("span.meta", { title: "Not asked yet" }, "–");
  if (!quote && !note) return h("span.meta", {}, value);
  const onclick = (event) => openQuotes(event.currentTarget, [{ key, label, title, ...given }]);
  const standing = standingOf(given);
  const words = { verified: page ? `p. ${page}` : "✓", figure: `figure, p. ${page}` }[standing] ?? standing;
  return [h(`button.cell.${standing}`, { onclick }, value, h("span.marker", {}, words)), note && h("p.meta", {}, note)];
}
