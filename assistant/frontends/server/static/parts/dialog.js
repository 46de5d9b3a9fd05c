// What must be answered or closed before anything else.

import { fill, h, problem, settling } from "./dom.js";

/**
 * Resolves to null if the user cancels. Otherwise it resolves to what `action` returns.
 * While that fails, the dialog stays open and says why, so nothing typed into it is lost.
 */
export function confirmDialog(title, body, label, { danger = false, wide = false, action = () => true } = {}) {
  let outcome = null;
  const trouble = h("div.trouble");
  const submit = danger ? settling(h("button.button.danger", {}, label)) : h("button.button.primary", {}, label);
  const cancel = h("button.button", { type: "button", autofocus: danger, onclick: () => dialog.close() }, "Cancel");
  const onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = cancel.disabled = true;
    try {
      outcome = (await action()) ?? true;
      dialog.close();
    } catch (error) {
      fill(trouble, problem(error.message));
    }
    submit.disabled = cancel.disabled = false;
  };
  const oncancel = (event) => cancel.disabled && event.preventDefault();
  const form = h("form", { onsubmit }, h("h2", {}, title), body, trouble, h("div.actions", {}, cancel, submit));
  const dialog = h(wide ? "dialog.wide" : "dialog", { "aria-label": title, oncancel }, form);
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(outcome);
    });
  });
}

/** Something to read, and close. */
export function notice(title, body) {
  const close = h("div.actions", {}, h("button.button", {}, "Close"));
  const form = h("form", { method: "dialog" }, h("h2", {}, title), body, close);
  const dialog = h("dialog.wide", { "aria-label": title, onclose: () => dialog.remove() }, form);
  document.body.appendChild(dialog).showModal();
}

/** One of several, for a dialog's body. `labels` has the content of each value, and the first is chosen. */
export function radios(labels) {
  const option = ([value, label], place) =>
    h("label.choice", {}, h("input", { type: "radio", name: "choice", value, checked: !place }), label);
  const element = h("div.stack", { role: "radiogroup" }, Object.entries(labels).map(option));
  return { element, value: () => element.querySelector(":checked").value };
}
