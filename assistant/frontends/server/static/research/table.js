// A stored table: sorted, corrected in place and exported.

import { download, get, post } from "../api.js";
import { advice } from "../memory/indexing.js";
import { h, icon } from "../parts/dom.js";
import { reloading } from "../parts/latest.js";
import { menuButton } from "../parts/menu.js";
import { openWith } from "../state/drafts.js";
import { keptInTab } from "../state/tab.js";
import { editionHeading } from "./edition.js";
import { grid } from "./grid.js";

const FORMATS = { Excel: "xlsx", CSV: "csv", Markdown: "md" };

/** What the run that made it had to say is kept for this view. */
export function keptOfTable(id) {
  return keptInTab("table", { column: null, down: false, warnings: [] }, id);
}

export async function tableView(leaving, id, version) {
  const [path, kept] = [`/tables/${encodeURIComponent(id)}`, keptOfTable(id)];
  let table = await get(path, { version }, leaving);
  const page = h("section.page.broad");
  const onSort = (column) => Object.assign(kept, { down: kept.column === column && !kept.down, column }) && load.now();
  const onSet = async (key, column, value) => {
    table = await post(`${path}/cells`, { key, column, value });
    kept.warnings = [];
    await load.now();
    page
      .querySelector(
        `[aria-label="${CSS.escape(`Correct ${column} of ${table.rows.find((row) => row.key === key).label}`)}"]`,
      )
      ?.focus({ preventScroll: true });
  };
  const load = reloading(page, leaving, () => {
    const save = ([label, format]) => [
      label,
      () => download(`${path}/file`, { version, format }, `${table.title.slice(0, 80)}.${format}`),
    ];
    const extend = () => openWith("tables", { text: table.columns.join("\n"), within: table.within });
    const buttons = [
      h("button.button.writes", { onclick: extend }, "Add papers or columns"),
      menuButton([icon("download"), "Export"], Object.fromEntries(Object.entries(FORMATS).map(save))),
    ];
    const isLatest = table.version === table.versions.at(-1);
    return [
      editionHeading(["tables", "Tables"], table, buttons),
      kept.warnings.map(advice),
      grid(table, { onSet: isLatest && onSet, order: kept, onSort }),
    ];
  });
  await load.now();
  return page;
}
