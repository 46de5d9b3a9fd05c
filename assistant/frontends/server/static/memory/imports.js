// Importing: files and links, taken one at a time, each with its progress and receipt. And the way out again.

import { download, post, upload } from "../api.js";
import { revisitHint } from "../checking/revisit.js";
import { libraryChanged } from "../library/catalogue.js";
import { confirmDialog, radios } from "../parts/dialog.js";
import { fill, h, icon, problem, tryAgain, withCode } from "../parts/dom.js";
import { count, day, dotted, listed } from "../parts/format.js";
import { refreshSidebar } from "../shell/sidebar.js";
import { account, mayOpen } from "../state/account.js";
import { link, project } from "../state/address.js";
import { advice, index } from "./indexing.js";
import { chooseCollection, deletedLine } from "./zotero.js";

const MOST_BYTES = 2e9; // as in guard.py. A browser would send it all before it read the refusal.
const TOO_LARGE = "It is over the limit of 2,000 MB. Use `memoranda import`.";
const NAMED = 5; // more lines of one kind are folded away
const FORMATS =
  "PDF, Word, Excel, PowerPoint, EPUB, JATS XML, Markdown, text, HTML and notebooks. BibTeX, RIS, CSL JSON and the exports of a search. " +
  "Exports from ChatGPT, Claude.ai, Gemini and AI Studio. Zipped or not.";
const cards = []; // the latest first. They outlive the view, as the imports do.
const list = h("div.imports", { "aria-live": "polite" });
let queue = Promise.resolve();
let undelivered = 0; // how many the server doesn't have yet

addEventListener("beforeunload", (event) => undelivered && event.preventDefault());

export function importView() {
  const onchange = () => {
    importFiles([...picker.files]);
    picker.value = "";
  };
  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange });
  const invitation = [icon("upload"), h("b", {}, "Drop files here, or choose them"), h("span.meta", {}, FORMATS)];
  const zone = h("button.dropzone", { onclick: () => picker.click() }, invitation);
  const about = "Bring the papers and conversations that you already have. Importing one twice adds nothing.";
  const save = () => download("/export", {}, `${project()}.jsonl`);
  const out = [
    h("h2.label", {}, "Export"),
    h("p.lead", {}, "All that this project remembers, as a file that any memoranda can import."),
    h("button.button", { onclick: save }, icon("download"), "Export this project"),
  ];
  showCards();
  const inward = h(
    "div.writes",
    {},
    h("p.lead", {}, about),
    zone,
    picker,
    linkForm(),
    !account().name && zoteroButton(),
    list,
  );
  return h("section.page", {}, h("h1", {}, "Import"), inward, out);
}

export function importFiles(files) {
  for (const file of files) {
    const anyway = () => enqueue(file.name, (query, show) => send(file, { ...query, again: true }, show));
    enqueue(file.name, (query, show) => send(file, query, show), anyway);
  }
}

function linkForm() {
  const label = "A DOI, an arXiv id or a web address";
  const field = h("input", { "aria-label": label, placeholder: label, required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    const address = field.value.trim();
    field.value = "";
    enqueue(address, (query, show) => {
      show("Fetching");
      return post("/import/link", { address, ...query });
    });
  };
  return h("form.inline", { onsubmit }, field, h("button.button", {}, "Add"));
}

function zoteroButton() {
  const trouble = h("div.trouble");
  const sync = (chosen, again) => (query, show) => {
    show("Reading Zotero");
    return post("/import/zotero", { ...chosen, ...query, again });
  };
  const onclick = async () => {
    fill(trouble);
    const chosen = await chooseCollection().catch((error) => void fill(trouble, problem(error.message)));
    const name = dotted("Zotero", chosen?.collection);
    if (chosen) enqueue(name, sync(chosen, false), () => enqueue(name, sync(chosen, true)));
  };
  return h("div.zotero", {}, h("button.button", { onclick }, icon("book"), "Import from Zotero"), trouble);
}

/** `deliver` resolves to a receipt, or to null if the user calls it off. `anyway` takes in what was forgotten. */
function enqueue(name, deliver, anyway) {
  const into = project(); // the user may switch before its turn comes
  const receipt = h("div.stack");
  const progress = h("div.stack");
  const show = (text, value, max) =>
    fill(progress, h("progress", { value, max, "aria-label": text }), h("p.meta", {}, text));
  cards.unshift({ into, element: h("article.import", {}, h("b", {}, name), receipt, progress) });
  showCards();
  let given; // the receipt, once the server has taken it
  const take = async () => {
    given ??= await deliver({ project: into, embed: false }, show).finally(() => undelivered--);
    if (!given) return fill(progress, h("p.meta", {}, "Not imported"));
    fill(
      receipt,
      receiptLines(given),
      deletedLine(given.deleted, into),
      given.forgotten && anyway && h("button.more", { onclick: anyway }, "Bring back its forgotten documents"),
    );
    refreshSidebar();
    libraryChanged();
    if (!given.turns && !given.notes && !given.already && !given.documents.length) return fill(progress);
    for (const each of new Set([into, ...given.projects])) if (await mayOpen(each)) await index(each, show);
    fill(
      progress,
      h("p.verdict", {}, icon("check"), "Ready to recall"),
      given.documents.length && (await revisitHint(into)),
    );
  };
  const fail = (error) => {
    const isRefused = error.status >= 400 && error.status < 500; // and would be again
    const lead = given ? "" : "Nothing was imported. ";
    fill(progress, problem(lead + error.message, !isRefused && tryAgain(join)));
  };
  const join = () => {
    if (!given) undelivered++;
    fill(progress, h("p.meta", {}, "Waiting"));
    queue = queue.then(take).catch(fail);
  };
  join();
}

function showCards() {
  fill(
    list,
    cards.filter(({ into }) => into === project()).map(({ element }) => element),
  );
}

async function send(file, query, show, projects = "ask") {
  if (file.size > MOST_BYTES) throw Object.assign(new Error(TOO_LARGE), { status: 413 });
  const sending = (sent, size) => (sent < size ? show("Uploading", sent, size) : show("Reading"));
  show("Uploading");
  try {
    return await upload("/import", { ...query, projects }, file, sending);
  } catch (error) {
    if (!error.answer?.projects) throw error;
    const choice = await askAbout(file.name, error.answer.projects, query.project);
    return choice && send(file, query, show, choice);
  }
}

function askAbout(name, projects, into) {
  const choice = radios({ apart: "Keep them apart, each in its own project", merge: `Merge them all into ${into}` });
  const body = [h("p", {}, `${name} holds ${listed(projects)}.`), choice.element];
  return confirmDialog("Several projects", body, "Import", { action: choice.value });
}

function receiptLines(receipt) {
  const { notes, forgotten, skipped, reasons, merged, replaced, warnings } = receipt;
  return [
    h(
      "p",
      {},
      outcomeOf(receipt),
      notes && ` · ${count(notes, "highlight or note", "highlights and notes")}`,
      forgotten && ` · ${forgotten.toLocaleString()} left out as forgotten`,
    ),
    named("merged", merged),
    named("replaced", replaced),
    named("skipped", reasons, skipped),
    warnings.map(advice),
  ];
}

function outcomeOf({ sessions, turns, notes, already, first, last, documents, projects }) {
  if (documents.length) {
    const href = link("library", documents.length === 1 && documents[0]);
    return [h("a", { href }, count(documents.length, "document")), turns ? " in the library" : ", with no new text"];
  }
  const added = `Added ${count(turns, "turn")}${sessions ? ` in ${count(sessions, "new session")}` : ""}`;
  return dotted(
    turns ? added : notes ? "No new text" : "Nothing new",
    already && `${already.toLocaleString()} already there`,
    first && [...new Set([day(first), day(last)])].join(" to "),
    projects.length > 1 && `in ${listed(projects)}`,
  );
}

function named(what, sentences, amount = sentences.length) {
  const summary = h("summary.meta", {}, icon("chevron"), `${amount.toLocaleString()} ${what}`);
  const items = sentences.map((sentence) => h("li", { dir: "auto" }, withCode(sentence)));
  return amount && h("details", { open: items.length <= NAMED }, summary, h("ul.meta", {}, items));
}
