// Choosing files and how to read them.

import { send } from "../api.js";
import { uploadCommand } from "../curl.js";
import { el, fill } from "../dom.js";
import { record } from "../form/fields.js";
import { requestForm } from "../form/form.js";
import { spec } from "../schema.js";
import { bytes, count } from "../text.js";
import { card, fold, pageHeader, table } from "../widgets.js";

const route = "/v1/datasets";
const blank = () => ({ files: [], labels: [], options: {} });

let draft = blank();
let lastUpload = null;
const drops = new EventTarget();

/** If this tab has just uploaded the dataset, returns a function that reopens its form. */
export const reopener = (id) => lastUpload?.id === id && (() => {
  draft = { ...lastUpload.draft };
  location.hash = "#/";
});

/** Takes files that are dropped anywhere on the page but on the labels field. */
export function acceptDrops() {
  const isOurs = (event) => event.dataTransfer.types.includes("Files") && !event.target.matches?.("input[name=labels]");
  const highlight = (on) => document.body.classList.toggle("dropping", on);
  addEventListener("dragover", (event) => {
    highlight(isOurs(event));
    if (isOurs(event)) event.preventDefault();
  });
  addEventListener("dragleave", () => highlight(false));
  addEventListener("drop", (event) => {
    highlight(false);
    if (!isOurs(event)) return;
    event.preventDefault();
    draft.files = [...event.dataTransfer.files];
    drops.dispatchEvent(new Event("drop"));
    location.hash = "#/";
  });
}

export async function uploadView(signal) {
  const options = record(
    spec.paths[route].post.parameters.map(({ name, schema, description }) => ({ name, schema: { description, ...schema } })),
    draft.options, () => ({}));
  const path = () => {
    const pairs = Object.entries(options.read() ?? {}).flatMap(([name, value]) => [value].flat().map((item) => [name, item]));
    return pairs.length ? `${route}?${new URLSearchParams(pairs)}` : route;
  };
  const parts = (files) => [...files.map((file) => ["file", file]), ...draft.labels.map((file) => ["labels", file])];

  async function submit() {
    if (!draft.files.length) throw new Error("Choose at least one file to upload.");
    const body = new FormData();
    for (const part of parts(draft.files)) body.append(...part);
    const { id } = await send("POST", path(), body);
    lastUpload = { id, draft: { ...draft, options: options.read() } };
    draft = blank();
    if (!signal.aborted) location.hash = `#/datasets/${id}`;
  }

  const form = requestForm({
    content: [dropZone(signal), labelsField(), fold("Name and reading options", Object.keys(draft.options ?? {}).length > 0, options.node)],
    errorSlot: options.errorSlot,
    verb: "Upload",
    command: () => uploadCommand(path(), parts(draft.files.length ? draft.files : [{ name: "data.csv" }])),
    submit,
  });
  return [
    pageHeader("Upload data", "A dataset is a collection of distributions: one for each patient, name, month or image."),
    el("section.card", form),
    guide(),
  ];
}

function dropZone(signal) {
  const maxListed = 8;
  const chosen = el("span.chosen", { role: "status" });
  const input = el("input.unseen", { type: "file", name: "file", multiple: true });
  const draw = () => fill(chosen,
    draft.files.slice(0, maxListed).map((file) => el("span.tag", file.name, el("small", bytes(file.size)))),
    draft.files.length > maxListed && `${count(draft.files.length, "file")} in all`);
  input.addEventListener("input", () => {
    if (input.files.length) draft.files = [...input.files];
    input.value = ""; // so that a file can be mended and chosen again
    draw();
  });
  drops.addEventListener("drop", () => input.dispatchEvent(new Event("input", { bubbles: true })), { signal });
  draw();
  return el("label.drop-zone", input,
    el("strong", "Drop files here, or choose them"),
    el("span.hint", "CSV, TSV, Excel, Parquet, FCS, NumPy, PNG, JPEG, TIFF, JSON, or a zip of them"),
    chosen);
}

function labelsField() {
  const input = el("input", { id: "labels", type: "file", name: "labels", oninput: () => (draft.labels = [...input.files]) });
  const kept = new DataTransfer();
  for (const file of draft.labels) kept.items.add(file);
  input.files = kept.files;
  return el("div.field", el("label", { for: "labels" }, "Labels", el("small", "optional")), input,
    el("p.hint", "A table with a row for each measure: its id, then its group, site, dose and so on."));
}

const guide = () => card("What a file can hold", table(["File", "Example", "Read as"], [
  ["A table with an id column", el("pre", "sample,FSC,SSC\np1,304,50\np1,289,89"), "Samples, with one point in each row"],
  ["A table whose headers are numbers or ranges", el("pre", "country,0-4,5-9,10-14\nChad,29,25,22"), "Histograms, one in each row"],
  ["FCS files or images", el("pre", "a.fcs  b.fcs  c.fcs"), "One measure for each file, named after it"],
  ["A NumPy array", el("pre", "digits.npy"), "Samples or histograms: set Kind in the reading options"],
]));
