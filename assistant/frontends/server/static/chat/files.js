// What a run wrote, to download.

import { download } from "../api.js";
import { h, icon } from "../parts/dom.js";
import { listOf, size } from "../parts/format.js";

export function fileList(files) {
  const buttons = listOf(files).map(fileButton);
  return buttons.length && h("div.sources", { role: "group", "aria-label": "Files" }, buttons);
}

export function fileButton({ session, name, version, size: bytes }) {
  const onclick = () => download("/files/content", { session, name, version }, name.split("/").pop());
  const parts = [icon("download"), h("span.name", {}, name), h("span.meta", {}, size(bytes))];
  return h("button.source.file", { onclick, "aria-label": `Download ${name}` }, parts);
}
