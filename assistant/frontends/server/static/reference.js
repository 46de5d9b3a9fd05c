// The OpenAPI schema as a page.

import { h, withCode } from "./parts/dom.js";
import { startTheme } from "./shell/theme.js";

function typeOf(schema = {}) {
  const name = schema.$ref?.split("/").pop();
  if (name) return h("a", { href: `#${name}` }, name);
  if (schema.anyOf) return schema.anyOf.map((option, place) => [place && " or ", typeOf(option)]);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.items) return ["list of ", typeOf(schema.items)];
  return schema.format ?? schema.type ?? "any";
}

function table(fields) {
  const row = ({ name, schema, required }) => {
    const preset = "default" in schema && schema.default !== "" && ` Default: ${JSON.stringify(schema.default)}.`;
    const cells = [
      [h("code", {}, name), !required && h("span.meta", {}, " optional")],
      typeOf(schema),
      [withCode(schema.description ?? ""), preset],
    ];
    return h(
      "tr",
      {},
      cells.map((cell) => h("td", {}, cell)),
    );
  };
  return fields.length && h("table", {}, h("tbody", {}, fields.map(row)));
}

function content(label, { content }) {
  const [media, { schema }] = Object.entries(content ?? { nothing: {} })[0];
  return h("p", {}, h("span.label", {}, label), media === "application/json" ? typeOf(schema) : media);
}

function anchorOf({ method, path }) {
  return `${method}${path}`.replace(/\W+/g, "-");
}

function contents(groups) {
  const item = (each) =>
    h("li", {}, h("a", { href: `#${anchorOf(each)}` }, h("span.marker", {}, each.method.toUpperCase()), each.path));
  const group = ([tag, members]) => h("div", {}, h("p.label", {}, tag), h("ul", {}, members.map(item)));
  const records = h("div", {}, h("a", { href: "#records" }, "Records"));
  return h("nav.contents", { "aria-label": "Contents" }, groups.map(group), records);
}

function operation({ path, method, description, parameters = [], requestBody, responses }) {
  const [status, success] = Object.entries(responses)[0];
  const title = h("h3", {}, h("span.marker", {}, method.toUpperCase()), h("code", {}, path));
  const paragraphs = description.split("\n\n").map((text) => h("p", {}, withCode(text)));
  const query = table(parameters.filter((parameter) => parameter.in === "query"));
  return h(
    "article",
    { id: anchorOf({ method, path }) },
    title,
    paragraphs,
    query,
    requestBody && content("Takes", requestBody),
    content(`Returns ${status}`, success),
  );
}

function record([name, { description, properties, required = [] }]) {
  const fields = Object.entries(properties).map(([name, schema]) => ({
    name,
    schema,
    required: required.includes(name),
  }));
  return h("article", { id: name }, h("h3", {}, name), description && h("p", {}, withCode(description)), table(fields));
}

startTheme();
const { info, paths, components } = await (await fetch("/openapi.json")).json();
const operations = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, about]) => ({ path, method, ...about })),
);
const groups = [...Map.groupBy(operations, ({ tags }) => tags[0])];
const routes = groups.map(([tag, members]) => [h("h2", {}, tag), members.map(operation)]);
const records = [h("h2", { id: "records" }, "Records"), Object.entries(components.schemas).map(record)];
const about = h("p", {}, withCode(info.description));
document.querySelector("main").append(h("div", {}, about, contents(groups), routes, records));
document.getElementById(location.hash.slice(1))?.scrollIntoView(); // it wasn't there when the page loaded
