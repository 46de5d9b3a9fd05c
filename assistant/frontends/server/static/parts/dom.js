// Building elements. A string always becomes a text node, never markup.

const DOUBLE_CLICK = 600; // milliseconds

export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length) element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replaces the children. Lists are flattened, and what is falsy is left out. */
export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

/** `html` is from the server's safe_html.py. Nothing else on this page is ever parsed as markup. */
export function setProse(element, html) {
  element.innerHTML = html;
  return element;
}

/** In the order of the Tab key. A place in this list outlasts the drawing of a view again. */
export function focusables(root) {
  return [...root.querySelectorAll("a[href], button, input, textarea, summary")];
}

export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.classList.add("icon");
  svg.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `#icon-${name}`);
  return svg;
}

export function iconButton(name, label, onclick, attributes = {}) {
  const named = { type: "button", "aria-label": label, title: label };
  return h("button.icon-button", { ...named, onclick, ...attributes }, icon(name));
}

/** A button that appears where another was just clicked must not take the second click of a double-click. */
export function settling(button) {
  button.disabled = true;
  button.classList.add("settling");
  setTimeout(() => (button.disabled = false), DOUBLE_CLICK);
  return button;
}

export function chip(iconName, label, onRemove) {
  const remove = onRemove && iconButton("close", `Remove ${label}`, onRemove);
  return h("span.chip", {}, icon(iconName), h("span.one-line", { dir: "auto", title: label }, label), remove);
}

export function searchField(label, placeholder, value, onChange) {
  const attributes = { type: "search", value, "aria-label": label, placeholder, "data-focus": hasKeyboard() };
  const field = h("input", { ...attributes, oninput: () => onChange(field.value.trim()) });
  return h("label.search", {}, icon("search"), field);
}

/** Where there is none, focusing a field would cover half the page with one. */
export function hasKeyboard() {
  return matchMedia("(hover)").matches;
}

/** The server's messages put commands between backticks. */
export function withCode(text) {
  return String(text)
    .split("`")
    .map((part, place) => (place % 2 ? h("code", {}, part) : part));
}

export function empty(title, text, ...more) {
  return h("div.empty", {}, h("h2", {}, title), h("p", {}, withCode(text)), more);
}

export function problem(text, ...actions) {
  return h("div.problem", { role: "alert" }, icon("alert"), h("p", {}, withCode(text)), actions);
}

export function warning(text, action) {
  return h("p.warning", {}, icon("alert"), h("span", {}, withCode(text), action && [" ", action]));
}

export function tryAgain(onclick) {
  return h("button.button", { type: "button", onclick }, "Try again");
}

export function toast(text) {
  const message = h("p", { onanimationend: () => message.remove() }, withCode(text));
  fill(document.getElementById("toast"), message);
}

/** `choices` has the label of each value. */
export function tabs(label, choices, chosen, onChoose) {
  const tab = ([value, text]) =>
    h("button", { type: "button", "aria-pressed": String(value === chosen), onclick: () => onChoose(value) }, text);
  return h("div.tabs", { role: "group", "aria-label": label }, Object.entries(choices).map(tab));
}
