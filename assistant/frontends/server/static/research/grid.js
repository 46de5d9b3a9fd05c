// An evidence table as it is drawn: a row for each paper, and in each cell a value that opens its quotes.

import { openQuotes } from "../chat/citations.js";
import { hasFailed, verdictLine, verdictSign, VERDICTS } from "../chat/verdicts.js";
import { fill, h, icon, iconButton, problem } from "../parts/dom.js";
import { link } from "../state/address.js";

/** With `onSet`, which is given a key, a column and a value, cells can be edited. `order` has the sorted `column`. */
export function grid({ columns, rows, kinds }, { onSet, order, onSort } = {}) {
  const heading = (name) => {
    const direction = order?.column === name && (order.down ? "descending" : "ascending");
    const sorter = onSort && h("button.sorter", { onclick: () => onSort(name) }, name, direction && icon("down"));
    return h("th", { scope: "col", "aria-sort": direction }, sorter || name);
  };
  const line = (row) => {
    const name = [h("a", { href: link("library", row.key) }, row.label), h("span.clamped", {}, row.title)];
    const cells = columns.map((column) => tableCell(row, column, kinds[column], onSet));
    return h("tr", {}, h("th", { scope: "row" }, name), cells);
  };
  const head = h("thead", {}, h("tr", {}, h("th", { scope: "col" }, "Paper"), columns.map(heading)));
  const body = h("tbody", {}, (columns.includes(order?.column) ? sorted(rows, order) : rows).map(line));
  return h("div.grid", { tabindex: 0, role: "region", "aria-label": "Table" }, h("table", {}, head, body));
}

/** Cells that say nothing come last either way. */
function sorted(rows, { column, down }) {
  const rank = ({ number, value, quote, by }) => (number != null ? 0 : value && (quote || by === "user") ? 1 : 2);
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const byValue = (one, other) => (rank(one) ? compare(one.value ?? "", other.value ?? "") : one.number - other.number);
  const inOrder = (one, other) => rank(one) - rank(other) || (down ? -1 : 1) * byValue(one, other);
  return rows.toSorted((one, other) => inOrder(one.cells[column], other.cells[column]));
}

function tableCell(row, column, kind, onSet) {
  const [cell, name] = [row.cells[column], `${column} of ${row.label}`];
  const edit = onSet && iconButton("pen", `Correct ${name}`, () => startEditing(), { class: "icon-button writes" });
  const show = () => fill(element, h("div.value", {}, h("div", {}, valueOf(row, cell)), edit));
  const startEditing = () => {
    const save = (value) => onSet(row.key, column, value);
    fill(
      element,
      editor(name, cell, kind, save, () => show() && edit.focus()),
    );
    element.querySelector("input").select();
  };
  const element = h("td", { dir: "auto" });
  return show();
}

function editor(name, cell, { kind, choices, unit } = {}, save, cancel) {
  const placeholder = kind === "yes/no" ? "yes or no" : choices?.join(", ") || unit;
  const field = h("input", { "aria-label": name, value: cell.removed ? "" : cell.value, placeholder, required: true });
  const trouble = h("div.trouble");
  const onsubmit = (event) => {
    event.preventDefault();
    save(field.value).catch((error) => fill(trouble, problem(error.message)));
  };
  const onkeydown = (event) => event.key === "Escape" && (event.stopPropagation(), cancel());
  const buttons = [h("button.more", {}, "Save"), h("button.more", { type: "button", onclick: cancel }, "Cancel")];
  return h("form.stack", { onsubmit, onkeydown }, field, h("div.actions", {}, buttons), trouble);
}

function valueOf({ key, label, title }, cell) {
  const { value, page, note, verdict, verified, figure, by, removed, quotes } = cell;
  if (value === null) return h("span.meta", { title: "Not asked yet" }, "–");
  if (removed) return h("span.meta", {}, value);
  if (by === "user") return [value, h("span.tag", {}, "corrected")];
  const remark =
    note && !(hasFailed(cell) && note.toLowerCase().includes(cell.reason.toLowerCase())) && h("p.meta", {}, note);
  if (!cell.quote && !hasFailed(cell)) return [h("span.meta", {}, value), remark];
  const claim = Object.hasOwn(VERDICTS, verdict) ? cell : { verdict: "unchecked" };
  const cited = (quotes.length ? quotes : [cell]).map(({ quote, page }) => ({
    key,
    label,
    title,
    quote,
    page,
    verified,
    figure,
  }));
  const onclick = (event) => openQuotes(event.currentTarget, cited, { claim });
  const place = figure ? `figure, p. ${page}` : verified ? (page ? `p. ${page}` : "quote") : "unverified";
  const tag = hasFailed(claim) ? "failed" : figure ? "figure" : verified ? "verified" : "unverified";
  const button = h(
    `button.cell.${tag}`,
    { onclick },
    value,
    h("span.marker", {}, place),
    !hasFailed(claim) && verdictSign(claim),
  );
  return [button, hasFailed(claim) && verdictLine(claim), remark];
}
