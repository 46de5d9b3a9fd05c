// What a stored table and a stored report share: a row in a list, and a heading with versions.

import { forget } from "../memory/forget.js";
import { h, icon, iconButton } from "../parts/dom.js";
import { day, dotted } from "../parts/format.js";
import { menu } from "../parts/menu.js";
import { go, link } from "../state/address.js";

export function editionRow(view, { id, title, version, at }, ...about) {
  const text = [
    h("b", { dir: "auto" }, title),
    h("span.meta", {}, dotted(version > 1 && `Version ${version}`, ...about)),
  ];
  return h("a.row", { href: link(view, id) }, h("time.meta", { datetime: at }, day(at)), h("span.stack", {}, text));
}

export function editionHeading([view, name], { id, title, version, versions }, buttons) {
  const latest = versions.at(-1);
  const item = (number) =>
    h(
      "a",
      { href: link(view, id, number < latest && number), "aria-current": number === version && "true" },
      `Version ${number}`,
    );
  const onclick = (event) => menu(event.currentTarget, versions.toReversed().map(item));
  const chooser = h(
    "button.button",
    { onclick, "aria-haspopup": "menu" },
    icon("clock"),
    `Version ${version} of ${latest}`,
  );
  const erase = async () => (await forget({ id })) && go(link(view));
  const bin = iconButton("trash", "Forget it", erase, { class: "icon-button writes" });
  const actions = h("div.actions", {}, versions.length > 1 && chooser, buttons, bin);
  return h(
    "header.paper-heading",
    {},
    h("a.meta", { href: link(view) }, name),
    h("h1", { dir: "auto" }, title),
    actions,
  );
}
