// Reads the OpenAPI document, for the forms, the results and the reference alike.

import { get } from "./api.js";

export const spec = await get("/openapi.json");

export const refName = (ref) => ref.split("/").pop();

/** Follows a reference. What is said beside it, such as a description, wins. */
export function resolve({ $ref, ...schema } = {}) {
  return $ref ? { ...resolve(spec.components.schemas[refName($ref)]), ...schema } : schema;
}

export const typeOf = (schema) => [schema.type].flat().find((type) => type !== "null");

export const alternatives = (schema) => schema.oneOf ?? schema.anyOf;

/** An object's properties as {name, schema, required}, the required ones first. References are not followed. */
export const propertiesOf = ({ properties = {}, required = [] }) =>
  Object.entries(properties)
    .map(([name, schema]) => ({ name, schema, required: required.includes(name) }))
    .sort((a, b) => b.required - a.required);

/** The job types by name, each as {summary, request, params, result}. */
export const jobTypes = new Map(spec.components.schemas.JobRequest.oneOf.map(resolve).map((request) => [
  request.properties.type.enum[0],
  { summary: request.description, request, params: request.properties.params, result: { $ref: request["x-result"] } },
]));

/** What a schema allows, in a few phrases. */
export function limitsOf(schema) {
  const phrases = {
    minimum: "≥ #", exclusiveMinimum: "> #", maximum: "≤ #", exclusiveMaximum: "< #",
    minItems: "at least # long", maxItems: "at most # long", maxLength: "at most # characters", default: "default #",
  };
  return Object.keys(phrases).filter((key) => key in schema).map((key) => phrases[key].replace("#", schema[key]));
}
