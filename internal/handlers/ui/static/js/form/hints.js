// What a job's form knows beyond its schema: the dataset's ids, labels and
// columns, and sensible starting values.

import { get } from "../api.js";
import { datasetName, when } from "../text.js";

/** Returns the hints for each name, as fields.js takes them. */
export async function jobHints(dataset, params, signal) {
  const wants = (name) => name in params.properties;
  const [{ datasets }, { jobs }] = await Promise.all([
    wants("against") || wants("model") ? get("/v1/datasets", signal) : { datasets: [] },
    wants("model") ? get("/v1/jobs?type=gpca&status=succeeded", signal) : { jobs: [] },
  ]);
  const names = new Map(datasets.map((d) => [d.id, datasetName(d)]));
  const labels = dataset.labels ?? [];
  const ids = { suggestions: dataset.first_ids };
  const columns = { suggestions: dataset.ranges.map(({ column, stain }) => ({ value: column, label: stain })) };
  const labelNames = { suggestions: labels.map(({ name }) => name) };
  const hints = new Map(Object.entries({
    ids, from: ids, to: ids, reference: ids,
    columns,
    group_by: labelNames, weights: labelNames, predictors: labelNames, categorical: labelNames, strata: labelNames,
    vertices: { placeholder: "[[0, 0], [500, 0], [500, 300]]" },
    epsilon: { suggestions: ["auto"] },
    where: { keys: new Map([...labels, ...(dataset.point_labels ?? [])].map(({ name, values }) => [name, values])) },
    against: { options: [...names].map(([value, label]) => ({ value, label })) },
    model: { options: jobs.map((job) => ({ value: job.id, label: `${names.get(job.dataset_id) ?? job.id}, ${when(job.created_at)}` })) },
  }));
  return (name) => hints.get(name) ?? {};
}

/** The parameters that a new form starts with. */
export function startingParams(type, { dimension, first_ids: ids, labels = [] }) {
  switch (type) {
    case "barycenter":
      return { method: dimension === 1 ? "exact" : dimension <= 3 ? "sinkhorn" : "free_support" };
    case "geodesic": // enough times to slide through
      return { from: ids[0], to: ids[1] ?? ids[0], times: Array.from({ length: 11 }, (_, i) => i / 10) };
    case "compare":
      return { group_by: labels.toSorted((a, b) => a.distinct - b.distinct).find((label) => label.distinct > 1)?.name };
    case "prepare":
      return { steps: [{}] };
    default:
      return {};
  }
}
