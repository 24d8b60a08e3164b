// The single numbers in a result, explained by its schema.

import { el } from "../dom.js";
import { jobTypes, resolve } from "../schema.js";
import { count, duration, heading, number, percent } from "../text.js";
import { facts, fold } from "../widgets.js";

const shares = new Set(["explained", "strata_explained", "tangent_share"]);
const maxShownLength = 300;

const schemasOf = (type) => resolve(jobTypes.get(type).result).properties;
const tile = (label, value, title) => el("div.tile", { title }, el("dt", label), el("dd", value));

/** The headline numbers, and what the reader must know before trusting them. */
export function summary(type, result) {
  const { params, diagnostics, dataset_id: made, components = [], p_value: pValue, location, spread, ...rest } = result;
  const schemas = schemasOf(type);
  const numbers = Object.entries(rest).filter(([, value]) => typeof value === "number");
  const mean = type === "barycenter" && result.barycenter.mean;
  return [
    !diagnostics.converged && el("p.notice.bad",
      `The solver stopped short of its tolerance, at a residual of ${number(diagnostics.residual)}. Treat these numbers as approximate.`),
    made && el("p.notice.good", "This job made a new dataset. ", el("a", { href: `#/datasets/${made}` }, "Open it")),
    result.tangent_space && el("p.notice", "Distances, variances and means here are those of the tangent space, which approximate Wasserstein ones."),
    el("dl.tiles",
      components.slice(0, 3).map(({ explained }, k) => tile(`Component ${k + 1}`, percent(explained), "The share of the variance that it explains.")),
      pValue && tile("p-value", number(pValue), schemas.p_value.description),
      Object.entries({ location, spread }).map(([name, test]) => test && tile(`p-value, ${name}`, number(test.p_value), schemas[name].description)),
      result.clusters && tile("Clusters", result.clusters.length),
      numbers.map(([name, value]) => tile(heading(name), (shares.has(name) ? percent : number)(value), schemas[name].description)),
      mean?.length <= 2 && tile("Mean", mean.map(number).join(", ")),
      typeof params.epsilon === "number" && tile(result.selection ? "Epsilon, chosen" : "Epsilon", number(params.epsilon)),
      result.ids && tile("Measures", result.ids.length),
      tile("Solved in", duration(diagnostics.seconds), count(diagnostics.iterations, "iteration"))),
  ];
}

/** The parts of a result that few readers need, such as bounds and resolved parameters, folded away. */
export function particulars(type, { params, dataset: _, ...result }) {
  const schemas = schemasOf(type);
  const parts = Object.entries(result).filter(([, part]) => part?.constructor === Object).map(([name, part]) => {
    const values = Object.entries(part).filter(([, value]) => typeof value !== "object");
    const { properties } = resolve(schemas[name]);
    return values.length > 0 && fold(heading(name), false, facts(values.map(([key, value]) =>
      [heading(key), [typeof value === "number" ? number(value) : String(value), el("span.hint", properties?.[key]?.description)]])));
  });
  const resolved = Object.entries(params).map(([name, value]) => {
    const text = JSON.stringify(value);
    return [name, el("code", text.length > maxShownLength ? `${text.slice(0, maxShownLength)}…` : text)];
  });
  return el("section.card", fold("Parameters, with defaults resolved", false, facts(resolved)), parts);
}
