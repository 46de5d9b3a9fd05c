// Where a message is written. What it holds belongs to its draft, and is only shown here.

import { Scope } from "../library/scope.js";
import { chip, fill, h, hasKeyboard, icon, iconButton, problem, settling, toast } from "../parts/dom.js";

const MOST_CHARACTERS = 50_000; // of a question, as in assistant.py
const MOST_BYTES = 100e6; // of an attachment, as in guard.py

export class Composer {
  #draft;
  #scope;
  #busy = false;
  #trouble = h("div.trouble");
  #chips = h("div.chips");
  #action = h("div");
  #field = h("textarea", {
    rows: 1,
    dir: "auto",
    "aria-label": "Message",
    placeholder: "Ask anything",
    "data-focus": hasKeyboard(),
    oninput: () => this.#draft.update({ text: this.#field.value }),
    onkeydown: (event) => this.#sendOnEnter(event),
    onpaste: (event) => this.#paste(event),
  });

  constructor(draft, { onSend, onStop }) {
    this.#draft = draft;
    this.#scope = new Scope(draft);
    this.#scope.dropRemoved({ afresh: false });
    this.onSend = onSend;
    this.onStop = onStop;
    const onchange = () => {
      this.#attach([...picker.files]);
      picker.value = "";
    };
    const picker = h("input", { type: "file", multiple: true, hidden: true, onchange });
    const tools = [
      iconButton("clip", "Attach files", () => picker.click()),
      iconButton("book", "Choose papers to ask about", () => this.#chooseScope()),
    ];
    const box = h(
      "div.box",
      {},
      this.#scope.chips,
      this.#chips,
      this.#field,
      h("div.tools", {}, tools, picker),
      this.#action,
    );
    const onsubmit = (event) => {
      event.preventDefault();
      this.#submit();
    };
    const onattach = (event) => this.#attach(event.detail);
    const onquote = (event) => {
      this.#write(this.#field.value, event.detail);
      this.focus();
    };
    this.element = h(
      "form.composer.writes",
      { onsubmit, onattach, onquote, "data-drop": "Drop to attach to this chat" },
      this.#trouble,
      box,
    );
    this.#field.value = draft.fields.text ?? "";
    this.#showChips();
    fill(this.#action, this.#button());
  }

  get busy() {
    return this.#busy;
  }

  set busy(busy) {
    if (this.#action.contains(document.activeElement)) this.focus();
    this.#busy = busy;
    fill(this.#action, settling(this.#button()));
  }

  focus() {
    if (hasKeyboard()) this.#field.focus();
  }

  /** The server has stored the message, so the draft can let go of it. */
  delivered({ text }) {
    if (this.#draft.fields.sent === text) this.#draft.update({ sent: "" });
  }

  /** For a message that was on its way when the page was left. It comes back unless the server has it. */
  settle(stored, queued) {
    const { sent } = this.#draft.fields;
    if (stored.includes(sent)) this.delivered({ text: sent });
    else if (sent && !queued.includes(sent)) this.#takeBack(sent);
  }

  /** Takes back a message that the server doesn't have, ahead of whatever was written since. */
  restore({ text, files }, reason) {
    this.#takeBack(text);
    this.#attach(files);
    fill(this.#trouble, reason && problem(reason));
  }

  #takeBack(text) {
    this.#write(text, this.#field.value);
    this.#draft.update({ sent: "" });
  }

  #write(...parts) {
    this.#field.value = [...new Set(parts)].filter(Boolean).join("\n\n");
    this.#draft.update({ text: this.#field.value });
  }

  #button() {
    if (!this.#busy) return h("button.send", { "aria-label": "Send", title: "Send (Enter)" }, icon("send"));
    const attributes = { type: "button", "aria-label": "Stop", title: "Stop (Esc)", onclick: this.onStop };
    return h("button.send", attributes, icon("stop"));
  }

  async #submit() {
    if (this.#scope.names.length && (await this.#scope.dropRemoved())) return; // the user may want another scope now
    if (this.#busy) return;
    if (this.#field.value.length > MOST_CHARACTERS) {
      this.#attachText(this.#field.value);
      this.#draft.update({ text: (this.#field.value = "") });
      return;
    }
    const message = { text: this.#field.value, files: this.#draft.files, within: this.#scope.names };
    if (!message.text.trim()) {
      if (message.files.length) toast("Write what you want to know about it.");
      return;
    }
    this.#draft.update({ text: (this.#field.value = ""), sent: message.text });
    this.#draft.files = [];
    this.#showChips();
    fill(this.#trouble);
    this.onSend(message);
  }

  #sendOnEnter(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    this.#submit();
  }

  /** Word and Excel also put a picture of the copied text on the clipboard, so text comes first. */
  #paste(event) {
    const { files } = event.clipboardData;
    const text = event.clipboardData.getData("text/plain");
    const kept = this.#field.value.length - (this.#field.selectionEnd - this.#field.selectionStart);
    if (kept + text.length > MOST_CHARACTERS) this.#attachText(text);
    else if (files.length && (!text || text.includes(files[0].name))) this.#attach([...files]);
    else return;
    event.preventDefault();
  }

  #attachText(text) {
    this.#attach([new File([text], "Pasted text.txt", { type: "text/plain" })]);
    toast("That is too long for a question, so it is attached. Write what you want to know about it.");
  }

  #attach(files) {
    const large = files.find((file) => file.size > MOST_BYTES);
    fill(this.#trouble, large && problem(`${large.name} is over the 100 MB that an attachment may have. Import it.`));
    this.#draft.files = [...this.#draft.files, ...files.filter((file) => file.size <= MOST_BYTES)];
    this.#showChips();
    this.focus();
  }

  async #chooseScope() {
    await this.#scope.choose();
    this.focus();
  }

  #showChips() {
    const remove = (file) => {
      this.#draft.files = this.#draft.files.filter((other) => other !== file);
      this.#showChips();
    };
    const files = this.#draft.files.map((file) => chip("clip", file.name, () => remove(file)));
    fill(this.#chips, files);
  }
}
