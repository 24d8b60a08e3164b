// The form for a job, built from its type's schema.

import { datasetPath, get, jobPath, send } from "../api.js";
import { jobCommand } from "../curl.js";
import { el } from "../dom.js";
import { record } from "../form/fields.js";
import { requestForm } from "../form/form.js";
import { jobHints, startingParams } from "../form/hints.js";
import { isAdvanced } from "../form/order.js";
import { jobTypes, propertiesOf, resolve } from "../schema.js";
import { datasetName, datasetSize, heading } from "../text.js";
import { pageHeader } from "../widgets.js";

export async function newJobView(signal, id, type) {
  const dataset = await get(datasetPath(id), signal);
  return jobForm(signal, dataset, type, startingParams(type, dataset));
}

export async function editJobView(signal, id) {
  const job = await get(jobPath(id), signal);
  const dataset = await get(datasetPath(job.dataset_id), signal);
  return jobForm(signal, dataset, job.type, { method: startingParams(job.type, dataset).method, ...job.params, time_limit: job.time_limit });
}

async function jobForm(signal, dataset, type, initial) {
  if (!jobTypes.has(type)) throw new Error(`There is no job type named ${type}.`);
  const { summary, request, params } = jobTypes.get(type);
  const schema = resolve(params);
  const properties = [...propertiesOf(schema), { name: "time_limit", schema: request.properties.time_limit }];
  const fields = record(properties.map((p) => ({ ...p, advanced: isAdvanced(p.name) })), initial, await jobHints(dataset, schema, signal));
  const job = () => {
    const { time_limit, ...params } = fields.read() ?? {};
    return { type, dataset_id: dataset.id, params, time_limit };
  };
  const form = requestForm({
    content: fields.node,
    errorSlot: (path) => fields.errorSlot(path[0] === "params" ? path.slice(1) : path),
    verb: "Run",
    command: () => jobCommand(job()),
    async submit() {
      const { id } = await send("POST", "/v1/jobs", job());
      if (!signal.aborted) location.hash = `#/jobs/${id}`;
    },
  });
  return [
    pageHeader(heading(type), ["On ", el("a", { href: `#/datasets/${dataset.id}` }, datasetName(dataset)), ` · ${datasetSize(dataset)}`]),
    el("section.card", el("p.lead", summary, " Blank fields take their defaults."), form),
  ];
}
