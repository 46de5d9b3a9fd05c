// Forgetting: show all that would go, let the user leave some out, then erase just that.

import { post } from "../api.js";
import { confirmDialog } from "../parts/dialog.js";
import { h, toast } from "../parts/dom.js";
import { withoutUploadFolder } from "../parts/format.js";
import { reloading } from "../parts/latest.js";

const LASTING = "It can't be undone, and importing the same file won't bring it back.";

/** `what` names an id, a session or text to match. Resolves to whether anything was erased. */
export async function forget(what) {
  const preview = await post("/forget", { ...what, dry_run: true });
  if (!preview.items.length) {
    // A document's earlier version may have left them in a file, which this scrubs.
    const { warnings } = await post("/forget", { ...what, only: [] });
    toast(["Nothing in memory holds those words.", ...warnings].join(" "));
    return false;
  }
  const items = itemsOf(preview, what.matching);
  const isChosen = ({ box, follows }) => (follows.length ? follows.some(isChosen) : (box?.checked ?? true));
  const chosen = () => items.filter(isChosen).map(({ id }) => id);
  const total = h("div", { role: "status" }, headline(preview));
  const retell = reloading(total, new AbortController().signal, async (signal) =>
    headline(await post("/forget", { ...what, only: chosen(), dry_run: true }, signal)),
  );
  const { whole = [], inside = [] } = Object.groupBy(items, ({ group }) => group);
  const list = h(
    "div.choices",
    { onchange: retell.soon },
    what.matching && whole.length > 1 && groupHeading("Matches", whole),
    whole.map(row),
    inside.length && [groupHeading("Only inside longer words", inside), inside.map(row)],
  );
  const action = async () => {
    if (!chosen().length) throw new Error("Nothing is ticked.");
    return post("/forget", { ...what, only: chosen() });
  };
  const body = [total, list, h("p.meta", {}, LASTING)];
  const erased = await confirmDialog("Forget for good?", body, "Forget", { danger: true, wide: true, action });
  if (erased) toast(["Forgotten.", ...erased.warnings].join(" "));
  return Boolean(erased);
}

function headline({ headline, items }) {
  return h("p", { dir: "auto" }, items.length ? headline : "Nothing is ticked.");
}

/** Only matches can be left out: a turn or a session goes with all that repeats it. What `follows` has no box. */
function itemsOf({ items, inside_words }, matching) {
  const partial = new Set(inside_words);
  const byId = new Map(items.map((item) => [item.id, { ...item }]));
  for (const item of byId.values()) {
    item.follows = item.follows.map((id) => byId.get(id)).filter(Boolean);
    if (matching && !item.follows.length) item.box = h("input", { type: "checkbox", checked: true });
    const isOnlyCounted = item.kind === "summary" && item.follows.length;
    item.group = isOnlyCounted ? "unlisted" : partial.has(item.id) ? "inside" : "whole";
  }
  return [...byId.values()];
}

function groupHeading(name, items) {
  const onchange = ({ target }) => items.forEach(({ box }) => box && (box.checked = target.checked));
  const all = h("input", { type: "checkbox", checked: true, onchange });
  return h("label.choice", {}, all, h("b", {}, `${name} (${items.length.toLocaleString()})`));
}

/** The sentences that are cut from a document are shown whole. */
function row({ kind, label, text, box }) {
  const going = h(kind === "passage" ? "span" : "span.clamped", { dir: "auto" }, text);
  return h("label.choice", {}, box, h("span.stack", {}, h("span.meta", {}, withoutUploadFolder(label)), going));
}
