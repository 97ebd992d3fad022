// The API reference, drawn from the service's own description.
import { byId, make, send, showError } from "./shared.js";

/** @type {any} */
let api;
const resolve = (node) => (node?.$ref ? { ...node.$ref.split("/").slice(1).reduce((parent, name) => parent[name], api), ...node, $ref: undefined } : node);

/** Backticks mark code. @type {(text?: string) => (Node | string)[]} */
const prose = (text = "") => text.split("`").map((part, index) => (index % 2 ? make("code", {}, part) : part));

/** @type {(schema: any) => string} */
function typeOf(schema) {
  const { type, items, examples, enum: choices, anyOf, oneOf, const: constant } = resolve(schema) ?? {};
  const alternatives = examples ?? choices ?? (anyOf ?? oneOf)?.map(typeOf) ?? [constant ?? type].flat();
  return [...new Set(alternatives)].filter((it) => it && it !== "null").map((it) => (it === "array" ? `list of ${typeOf(items) || "values"}` : it)).join(" | ");
}

/** Name, type and meaning of each field, with those of `data` and of lists of objects. @type {(schema: any, prefix?: string) => string[][]} */
function fieldsOf(schema, prefix = "") {
  const { properties = {}, required = [], allOf = [], anyOf = [], items } = resolve(schema) ?? {};
  const own = Object.entries(properties).flatMap(([name, field]) => [
    [prefix + name, typeOf(field) + (required.includes(name) && !prefix ? ", required" : ""), resolve(field).description],
    ...(prefix ? [] : fieldsOf(field, `${name}.`)),
  ]);
  return [...own, ...[...allOf, ...anyOf.slice(0, 1), ...(items ? [items] : [])].flatMap((part) => fieldsOf(part, prefix))];
}

/** @type {(title: string, rows: string[][]) => (Node | string)[]} */
function table(title, rows) {
  const row = ([name, type, meaning]) => make("tr", {}, make("th", { scope: "row" }, make("code", {}, name)), make("td", { className: "type" }, type), make("td", {}, ...prose(meaning)));
  return rows.length ? [make("h3", {}, title), make("table", {}, ...rows.map(row))] : [];
}

/** @type {(path: string, method: string, operation: any) => Node} */
function route(path, method, { summary, parameters = [], requestBody, responses }) {
  const given = (isHeader) => parameters.map(resolve).filter((it) => (it.in === "header") === isHeader).map((it) => [it.name, typeOf(it.schema), it.description]);
  const json = (content) => fieldsOf(content?.["application/json"]?.schema);
  const head = make("summary", {}, make("span", { className: "badge" }, method.toUpperCase()), make("code", {}, path), make("span", {}, ...prose(summary)));
  const types = make("p", { className: "hint" }, `Answers as ${Object.keys(responses[200]?.content ?? {}).join(", ") || "its protocol says"}.`);
  const parts = [table("Parameters", given(false)), table("Headers", given(true)), table("Body", json(requestBody?.content)), table("Answer", json(responses[200]?.content))];
  return make("details", { className: "route" }, head, make("div", {}, ...parts.flat(), types));
}

try {
  api = await (await send("openapi.json")).json();
  const routes = Object.entries(api.paths).flatMap(([path, methods]) => Object.entries(methods).map(([method, operation]) => route(path, method, operation)));
  const { description, content } = api.components.responses.Failure;
  const statuses = description.split("\n").map((line) => line.match(/(\d+): (.*)/)).map(([, status, cause]) => [status, "", cause]);
  const failures = [...table("Statuses", statuses), ...table("The error object", fieldsOf(content["application/json"].schema))];
  byId("routes").append(...routes, make("details", { className: "route" }, make("summary", {}, make("code", {}, "Errors"), make("span", {}, "The same on every route")), make("div", {}, ...failures)));
} catch (error) {
  showError(byId("status"), error);
}
