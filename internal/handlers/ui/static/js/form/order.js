// Where fields go in a form. The OpenAPI document lists them alphabetically.

const leading = [
  "name", "kind", "layout", "id", "components", "clusters", "from", "to", "predictors", "reference", "columns", "weight",
  "gamma", "epsilon", "bandwidth", "group_by", "strata", "size", "min", "max",
];

const advanced = new Set([
  "accept_unconverged", "against_select", "confidence", "domain", "drop_empty", "epsilon_rule", "floor", "levels",
  "max_iterations", "max_points", "restarts", "seed", "support_size", "time_limit", "tolerance", "within_bin",
]);

/** Fields of a lower rank come first. */
export const rank = (name) => (leading.includes(name) ? leading.indexOf(name) : leading.length);

/** Whether most people leave a parameter alone. */
export const isAdvanced = (name) => advanced.has(name);
