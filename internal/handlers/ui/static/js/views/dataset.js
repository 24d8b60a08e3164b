// A dataset: how it was read, what it looks like, and what can be done with it.

import { datasetPath, download, get, send } from "../api.js";
import { el } from "../dom.js";
import { gallery } from "../result/figures.js";
import { jobTypes } from "../schema.js";
import { bytes, count, datasetName, datasetSize, heading, number, percent, when } from "../text.js";
import { action, badge, button, card, deleteButton, empty, facts, fold, pageHeader, pending, table } from "../widgets.js";
import { reopener } from "./upload.js";

export async function datasetView(signal, id) {
  const path = datasetPath(id);
  const dataset = await get(path, signal);
  const remove = async () => {
    await send("DELETE", path);
    location.hash = "#/";
  };
  return [
    pageHeader(datasetName(dataset), `${datasetSize(dataset)} · ${bytes(dataset.bytes)} · ${when(dataset.created_at)}`,
      action("CSV", () => download(`${path}/measures?format=csv`), "download"),
      action("JSON", () => download(`${path}/measures`), "download"),
      deleteButton(`Delete ${datasetName(dataset)}?`, "This cannot be undone. The results of its jobs are kept.", remove)),
    el("div.columns", origin(dataset), contents(dataset)),
    card("Analyse", el("div.choices", [...jobTypes].map(([type, { summary }]) =>
      el("a", { href: `#/datasets/${id}/new/${type}` }, el("strong", heading(type)), el("span", summary))))),
    gallery(path, signal),
    card("Recent jobs on this dataset", pending(recentJobs(id, signal))),
  ];
}

const layouts = { wide: "a histogram in each row", long: "a point in each row", columns: "a sample in each column" };

function origin({ id, reading, recipe = [], job_id: job }) {
  if (!reading) {
    return card("How it was made",
      el("ol.notes", recipe.map((step) => el("li", `${heading(step.type)}, on `, el("a", { href: `#/datasets/${step.dataset_id}` }, "this dataset")))),
      job && el("p", el("a", { href: `#/jobs/${job}` }, "Open the job that made it")));
  }
  const { notes = [], layout, format, files, ...rest } = reading;
  const noteList = el("ul.notes", notes.map((note) => el("li", note)));
  const reopen = reopener(id);
  return card("How it was read",
    facts([
      ["Format", `${format.toUpperCase()}, ${count(files, "file")}`],
      ["Layout", layouts[layout]],
      ...Object.entries(rest).map(([name, value]) => [heading(name), String(value)]),
    ]),
    notes.length > 5 ? fold(count(notes.length, "note"), false, noteList) : notes.length > 0 && noteList,
    reopen && button("Upload again with other options", reopen, "small"));
}

function contents({ first_ids: ids, count: n, points, shape, ranges, labels = [], point_labels: pointLabels = [] }) {
  const values = (label) => [label.name, sample(label.values, label.distinct)];
  const sizes = points && (points.min === points.max ? `${points.min} each` : `${points.min} to ${points.max} each`);
  return card("What it holds",
    facts([
      ["Measures", sample(ids, n)],
      ["Points", points && `${count(points.total, "point")}, ${sizes}`],
      ["Bins", shape?.join(" × ")],
      ...labels.map(values),
      ...pointLabels.map(values).map(([name, tags]) => [`${name} (of points)`, tags]),
    ]),
    table(["Column", "From", "To", "At the maximum"], ranges.map((range) =>
      [range.stain ? `${range.column} (${range.stain})` : range.column, number(range.min), number(range.max), percent(range.share_at_max)])));
}

function sample(values, total) {
  const shown = values.slice(0, 5);
  return [shown.map((value) => el("span.tag", value)), total > shown.length && el("small", `and ${total - shown.length} more`)];
}

async function recentJobs(id, signal) {
  const { jobs } = await get(`/v1/jobs?dataset_id=${id}&limit=20`, signal);
  if (!jobs.length) return empty("None yet. Choose an analysis above.");
  return table(["Job", "Parameters", "Submitted", "Status"], jobs.map((job) => [
    el("a", { href: `#/jobs/${job.id}` }, heading(job.type)),
    el("code.clipped", Object.keys(job.params ?? {}).length ? JSON.stringify(job.params).slice(0, 200) : "defaults"),
    when(job.created_at),
    badge(job.status),
  ]));
}
