// Signing in.

import { tryToken } from "../api.js";
import { empty, fill, h, problem } from "../parts/dom.js";
import { token, useToken } from "../state/token.js";

export function lockView() {
  const named = { "aria-label": "Token", placeholder: "Token" };
  const field = h("input", { ...named, type: "password", autocomplete: "off", required: true, "data-focus": true });
  const trouble = h("div.trouble");
  const onsubmit = async (event) => {
    event.preventDefault();
    const given = field.value.trim();
    try {
      if (await tryToken(given)) return useToken(given);
      fill(trouble, problem("That isn't a token of this server. Check it, and try again."));
    } catch (error) {
      fill(trouble, problem(error.message));
    }
    field.select();
  };
  const form = h("form.actions", { onsubmit }, field, h("button.button.primary", {}, "Open"));
  const how = "Open the link that `memoranda serve` printed, or paste your token here.";
  if (!token()) return empty("This memory is locked", how, form, trouble);
  return empty("That token doesn't fit", `It may have been changed or withdrawn. ${how}`, form, trouble);
}
