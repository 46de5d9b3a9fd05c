// The user's own writing, held to the library claim by claim.

import { download, upload } from "../api.js";
import { Task } from "../chat/task.js";
import { VERDICTS } from "../chat/verdicts.js";
import { Scope } from "../library/scope.js";
import { advice } from "../memory/indexing.js";
import { chip, empty, fill, h, hasKeyboard, icon, tabs } from "../parts/dom.js";
import { menuButton } from "../parts/menu.js";
import { project } from "../state/address.js";
import { Draft } from "../state/drafts.js";
import { keptInTab } from "../state/tab.js";
import { judged } from "./evidence.js";

const FORMATS = { Word: "docx", HTML: "html" };
const ABOUT =
  "A verdict, quote and page for each claim of your own writing. A sentence that cites a work, as (Soler 2014), " +
  "[@key] or \\cite{key}, is held to that work. Any other is looked up in the library.";
const filesOf = new Map(); // by project: the one that is `chosen`, and the one that was `checked`

export function checkView(leaving) {
  return new Check(leaving).element;
}

/** The draft has what is to be checked, and the tab what came of it. */
class Check {
  #draft = new Draft("check");
  #outcome = keptInTab("check", { request: null, claims: null, warnings: [], verdict: "all" });
  #scope = new Scope(this.#draft);
  #files = filesOf.get(project()) ?? filesOf.set(project(), {}).get(project());
  #task;
  #file = h("div.chips");
  #results = h("div.results");
  #field = h("textarea.draft", {
    "aria-label": "Draft",
    placeholder: "Paste a draft here, or choose a Word, Markdown, LaTeX or PDF file",
    required: true,
    dir: "auto",
    "data-focus": hasKeyboard(),
    oninput: () => this.#draft.update({ text: this.#field.value }),
  });

  constructor(leaving) {
    const onEnd = (result) => {
      this.#show();
      if (result) this.#results.scrollIntoView({ block: "nearest" });
    };
    const keep = (result) => this.#keep(result);
    this.#task = new Task(leaving, this.#draft, { label: "Check", doing: "Reading the draft", keep, onEnd });
    const onchange = () => {
      this.#choose([...picker.files]);
      picker.value = "";
    };
    const picker = h("input", { type: "file", hidden: true, onchange });
    const choose = h("button.button", { type: "button", onclick: () => picker.click() }, icon("clip"), "Choose a file");
    const options = h("div.options", {}, choose, picker, this.#scope.field(), this.#task.button);
    const attributes = {
      onsubmit: (event) => this.#submit(event),
      onattach: ({ detail }) => this.#choose(detail),
      "data-drop": "Drop to check",
    };
    const form = h("form.request.writes", attributes, this.#field, this.#file, options, this.#task.status.element);
    const readOnly = h("p.reads", {}, "Your token can only read, and a check stores its verdicts.");
    this.element = h("section.page", {}, h("h1", {}, "Check"), h("p.lead", {}, ABOUT), readOnly, form, this.#results);
    this.#field.value = this.#draft.fields.text ?? "";
    this.#choose([this.#files.chosen]);
    this.#show();
  }

  /** A file takes the place of the text. */
  #choose([file]) {
    this.#files.chosen = file;
    this.#field.hidden = this.#field.disabled = Boolean(file);
    fill(this.#file, file && chip("clip", file.name, () => this.#choose([])));
  }

  async #submit(event) {
    event.preventDefault();
    if (await this.#scope.dropRemoved()) return;
    if (this.#task.busy) return;
    const file = (this.#files.checked = this.#files.chosen);
    const request = { within: this.#scope.names, text: file ? null : this.#field.value };
    Object.assign(this.#outcome, { request, claims: null });
    fill(this.#results);
    this.#task.start("/check/stream", request, file && [file]);
  }

  /** A file doesn't outlast a reload, and then must be chosen again. */
  #exportButton() {
    const [{ request }, file] = [this.#outcome, this.#files.checked];
    const save = (format) => async () => {
      const attachments = file ? [(await upload("/attachments", {}, file, () => {})).id] : [];
      const name = `${file?.name.replace(/\.[^.]*$/, "") ?? "Draft"} (checked).${format}`;
      await download("/check/file", { format }, name, { ...request, attachments });
    };
    const actions = Object.entries(FORMATS).map(([label, format]) => [label, save(format)]);
    return (file || request?.text) && menuButton([icon("download"), "With comments"], Object.fromEntries(actions));
  }

  #keep({ claims, warnings }) {
    const brief = ({ reference, around, ...source }) => source; // a tab has little room
    claims = claims.map((claim) => ({ ...claim, sources: claim.sources.map(brief) }));
    Object.assign(this.#outcome, { claims, warnings, verdict: "all" });
  }

  #show() {
    const { claims, warnings, verdict } = this.#outcome;
    if (!claims) return;
    const groups = { all: claims, ...Object.groupBy(claims, (claim) => claim.verdict) };
    const kinds = ["all", ...Object.keys(VERDICTS)].filter((kind) => groups[kind]);
    const labels = kinds.map((kind) => [kind, `${VERDICTS[kind]?.name ?? "All"} ${groups[kind].length}`]);
    const choose = (chosen) => {
      this.#outcome.verdict = chosen;
      this.#show();
      this.#results.querySelector("[aria-pressed=true]").focus();
    };
    const toolbar = h(
      "div.toolbar.selection.tally",
      {},
      tabs("Verdict", Object.fromEntries(labels), verdict, choose),
      this.#exportButton(),
    );
    const none = empty("No claims found", "It has no sentence that states something to check.");
    fill(this.#results, warnings.map(advice), claims.length ? [toolbar, groups[verdict].map(judged)] : none);
  }
}
