// A report as a file, in a citation style.

import { download } from "../api.js";
import { confirmDialog, radios } from "../parts/dialog.js";
import { h, icon } from "../parts/dom.js";
import { keptInTab } from "../state/tab.js";

const FORMATS = { docx: "Word", html: "HTML", md: "Markdown", tex: "LaTeX", bib: "BibTeX, its references alone" };
const STYLES = ["APA", "Vancouver", "IEEE", "Chicago", "Harvard", "MLA", "Nature"];

export function exportButton({ id, version, title }) {
  const onclick = () => {
    const last = keptInTab("export", { style: STYLES[0] });
    const style = h("input", { list: "styles", placeholder: last.style });
    const offered = h(
      "datalist",
      { id: "styles" },
      STYLES.map((value) => h("option", { value })),
    );
    const format = radios(FORMATS);
    const action = async () => {
      const query = { version, format: format.value(), style: style.value.trim() || last.style };
      await download(`/reports/${encodeURIComponent(id)}/file`, query, `${title.slice(0, 80)}.${query.format}`);
      last.style = query.style;
    };
    const about = h("p.meta", {}, "Any CSL style by its name, such as a journal's.");
    const body = [
      format.element,
      h("div.stack", {}, h("label", {}, h("span.label", {}, "Citation style"), style), offered, about),
    ];
    confirmDialog("Export the report", body, "Export", { action });
  };
  return h("button.button", { onclick }, icon("download"), "Export the report");
}
