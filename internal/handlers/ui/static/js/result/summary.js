// The headline numbers of a result, explained by its schema.

import { el } from "../dom.js";
import { jobTypes, resolve } from "../schema.js";
import { count, duration, heading, number, percent } from "../text.js";
import { facts, fold } from "../widgets.js";

const isScalar = (value) => value !== null && typeof value !== "object";
const show = (value) => (typeof value === "number" ? number(value) : String(value));
const tile = (label, value, title) => el("div.tile", { title }, el("dt", label), el("dd", value));

export function summary(type, result) {
  const { params, diagnostics, image, dataset_id: made, ...found } = result;
  const schemas = resolve(jobTypes.get(type).result).properties;
  const entries = Object.entries(found);
  const mean = found.barycenter?.mean;
  const details = entries.filter(([, value]) => value?.constructor === Object).map(([name, value]) => detail(name, value, resolve(schemas[name])));
  return [
    !diagnostics.converged && el("p.notice.bad",
      `The solver stopped short of its tolerance, at a residual of ${number(diagnostics.residual)}. Treat these numbers as approximate.`),
    made && el("p.notice.good", "This job made a new dataset. ", el("a", { href: `#/datasets/${made}` }, "Open it")),
    el("dl.tiles",
      found.components?.slice(0, 3).map(({ explained }, k) => tile(`Component ${k + 1}`, percent(explained), "The share of the variance that it explains.")),
      entries.filter(([, value]) => isScalar(value)).map(([name, value]) => tile(heading(name), show(value), schemas[name]?.description)),
      type === "barycenter" && mean.length <= 2 && tile("Mean", mean.map(number).join(", ")),
      params.epsilon && tile(found.selection ? "Epsilon, chosen" : "Epsilon", show(params.epsilon)),
      found.ids && tile("Measures", found.ids.length),
      tile("Solved in", duration(diagnostics.seconds), count(diagnostics.iterations, "iteration"))),
    details.some(Boolean) && el("div.columns", details),
  ];
}

/** The single values in one part of a result, such as a test or a bound. */
function detail(name, part, schema) {
  const values = Object.entries(part).filter(([, value]) => isScalar(value));
  const explained = ([key, value]) => [heading(key), [show(value), el("span.hint", schema.properties?.[key]?.description)]];
  return values.length > 0 && el("section.card", fold(heading(name), "p_value" in part, facts(values.map(explained))));
}

export function resolvedParams({ params, diagnostics }) {
  const maxLength = 300;
  const pairs = (values) => facts(Object.entries(values).map(([name, value]) => {
    const text = JSON.stringify(value);
    return [name, el("code", text.length > maxLength ? `${text.slice(0, maxLength)}…` : text)];
  }));
  return el("section.card", fold("Parameters as resolved, and diagnostics", false, el("div.columns", pairs(params), pairs(diagnostics))));
}
