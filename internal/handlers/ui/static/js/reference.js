// The API reference at /docs, drawn from the server's own OpenAPI document.

import { el, fill } from "./dom.js";
import { main, sidebar } from "./frame.js";
import { alternatives, jobTypes, limitsOf, propertiesOf, refName, resolve, spec, typeOf } from "./schema.js";
import { heading } from "./text.js";
import { pageHeader, table } from "./widgets.js";

const operations = Object.entries(spec.paths).flatMap(([path, item]) =>
  Object.entries(item).map(([method, operation]) => ({ path, method, ...operation })));

const separated = (nodes, separator) => nodes.map((node, i) => (i ? [separator, node] : node));

function typeName(schema) {
  if (schema.$ref) return el("a", { href: `#schema-${refName(schema.$ref)}` }, refName(schema.$ref));
  if (alternatives(schema)) return separated(alternatives(schema).map(typeName), " or ");
  if (schema.enum) return separated(schema.enum.map((value) => el("code", String(value))), " | ");
  if (schema.items) return ["list of ", alternatives(schema.items) ? ["(", typeName(schema.items), ")"] : typeName(schema.items)];
  if (schema.additionalProperties) return ["map to ", typeName(schema.additionalProperties)];
  return schema.format === "binary" ? "file" : typeOf(schema) ?? "any JSON";
}

function propertyTable(properties) {
  if (!properties.length) return null;
  return table(["Name", "Type", "Meaning"], properties.map(({ name, schema, required, description, in: place }) => [
    [el("code", name), el("small", [place, required && "required"].filter(Boolean).join(", "))],
    [typeName(schema), el("small", limitsOf(schema).join(", "))],
    [description ?? schema.description, schema["x-methods"] && el("small", `Only with ${schema["x-methods"].join(", ")}.`)],
  ]));
}

const bodies = (content = {}) => Object.entries(content).map(([mediaType, { schema }]) =>
  el("div", el("code", mediaType), " ", schema.properties ? propertyTable(propertiesOf(schema)) : typeName(schema)));

const operationCard = ({ operationId, method, path, summary, description, parameters = [], requestBody, responses }) =>
  el("section.card", { id: operationId },
    el("h3", summary),
    el("p.route", el(`span.method.${method}`, method), el("code", path)),
    description && el("p", description),
    propertyTable(parameters),
    requestBody && [el("h4", "Request body"), requestBody.description && el("p", requestBody.description), bodies(requestBody.content)],
    el("h4", "Responses"),
    el("dl.facts", Object.entries(responses).map(([status, response]) =>
      [el("dt", status === "default" ? "4xx, 5xx" : status), el("dd", response.content ? bodies(response.content) : response.description)])));

const jobCard = ([type, { summary, params, result }]) =>
  el("section.card", { id: `job-${type}` },
    el("h3", heading(type)),
    el("p.route", el("span.method.post", "post"), el("code", `/v1/jobs {"type": "${type}", "dataset_id": "…", "params": {…}}`)),
    el("p", summary, " Its result is a ", typeName(result), "."),
    propertyTable(propertiesOf(resolve(params))));

const schemaCard = ([name, schema]) =>
  el("section.card", { id: `schema-${name}` },
    el("h3", name),
    schema.description && el("p", schema.description),
    propertyTable(propertiesOf(schema)) ?? el("p", typeName(schema)));

const chapters = [
  ...[...new Set(operations.map(({ tags }) => tags[0]))].sort().map((tag) =>
    ({ title: tag, cards: operations.filter(({ tags }) => tags[0] === tag).map(operationCard) })),
  { title: "Job types", cards: [...jobTypes].map(jobCard) },
  { title: "Schemas", cards: Object.entries(spec.components.schemas).map(schemaCard) },
];

fill(sidebar, chapters.map(({ title, cards }) => el("section", el("h2", title),
  el("ul", cards.map((card) => el("li", el("a", { href: `#${card.id}` }, card.querySelector("h3").textContent)))))));

fill(main,
  pageHeader("API reference", spec.info.description),
  el("p.notice", "If the server was started with ", el("code", "--token-file"), ", send ", el("code", "Authorization: Bearer TOKEN"),
    ". Every error is a ", typeName({ $ref: "Problem" }), ", whose detail names the cause, the place and the way out."),
  chapters.map(({ title, cards }) => [el("h2.chapter", title), cards]));

document.getElementById(location.hash.slice(1))?.scrollIntoView();
