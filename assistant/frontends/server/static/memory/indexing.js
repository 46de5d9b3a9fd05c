// Embedding the passages that wait for it.

import { events } from "../api.js";
import { fill, h, warning } from "../parts/dom.js";
import { count, withoutUploadFolder } from "../parts/format.js";
import { project } from "../state/address.js";

const COMMAND = /\s*(Run )?`memoranda index`[^.]*\.$/; // the last sentence of a warning that this mends

/** `show` is given words, then how many are done, and of how many. */
export async function index(project, show) {
  const doing = "Searchable by keyword. Indexing by meaning";
  show(doing);
  for await (const { done, total } of events("/index", { body: {}, query: { project } })) {
    show(`${doing}: ${done.toLocaleString()} of ${count(total, "passage")}`, done, total);
  }
}

/** A warning of the server's, with a button in place of that command. */
export function advice(given) {
  const text = withoutUploadFolder(given);
  if (!COMMAND.test(text)) return warning(text);
  const onclick = async () => {
    const progress = h("p.meta", { role: "status" });
    line.replaceWith(progress);
    try {
      await index(project(), (words) => fill(progress, words));
      fill(progress, "Everything is searchable by meaning now.");
    } catch (error) {
      progress.replaceWith(line);
      throw error;
    }
  };
  const line = warning(text.replace(COMMAND, ""), h("button.more.writes", { onclick }, "Index them now"));
  return line;
}
