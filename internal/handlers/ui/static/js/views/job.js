// A job: its live progress, and then its result.

import { datasetPath, download, followJob, get, getIfPresent, hasEnded, jobPath, send } from "../api.js";
import { commandBox, getCommand, jobCommand } from "../curl.js";
import { el, fill } from "../dom.js";
import { gallery } from "../result/figures.js";
import { slider } from "../result/slider.js";
import { particulars, summary } from "../result/summary.js";
import { tables } from "../result/tables.js";
import { bytes, datasetName, heading, jobVariant, when } from "../text.js";
import { action, badge, card, deleteButton, pageHeader, pending } from "../widgets.js";

// Parsing more JSON than this would stall the page.
const maxParsedBytes = 24e6;

export async function jobView(signal, id) {
  const path = jobPath(id);
  const job = await get(path, signal);
  const dataset = await getIfPresent(datasetPath(job.dataset_id), signal);
  const status = el("span", { role: "status" }, badge(job.status));
  const downloads = el("span.actions");
  const meter = progressCard(job);
  const remove = async () => {
    await send("DELETE", path);
    location.hash = dataset ? `#/datasets/${dataset.id}` : "#/";
  };

  async function outcome() {
    const ended = hasEnded(job) ? job : await followJob(id, signal, (latest) => {
      if (latest.status !== status.textContent) fill(status, badge(latest.status));
      meter.show(latest);
    }).finally(() => meter.node.remove());
    if (ended.status === "failed") return el("p.notice.bad", { role: "alert" }, el("strong", "The job failed. "), ended.error);
    if (ended.status === "canceled") return el("p.notice", "The job was canceled, so it has no result.");
    fill(downloads,
      action("JSON", () => download(ended.result_url), "download"),
      action("NPZ", () => download(`${ended.result_url}?format=npz`), "download"));
    return result(ended, signal);
  }

  const source = dataset ? el("a", { href: `#/datasets/${dataset.id}` }, datasetName(dataset)) : "a dataset that has been deleted";
  const { type, dataset_id, params, time_limit } = job;
  return [
    pageHeader(heading(type), [status, " On ", source, [jobVariant(job), when(job.created_at)].map((part) => part && ` · ${part}`)],
      downloads,
      dataset && el("a.button", { href: `#/jobs/${id}/edit` }, "Edit and rerun"),
      deleteButton("Delete this job?", "It is stopped if it is running, and its result is removed. This cannot be undone.", remove)),
    !hasEnded(job) && meter.node,
    pending(outcome()),
    card("The same with curl",
      el("p.hint", "Submit the job"), commandBox(jobCommand({ type, dataset_id, params, time_limit })).node,
      el("p.hint", "Fetch this result"), commandBox(getCommand(`${path}/result`)).node),
  ];
}

function progressCard(job) {
  const bar = el("progress", { "aria-label": "Progress" });
  const words = el("span");
  const show = ({ status, progress, restarts }) => {
    bar.value = progress;
    fill(words,
      status === "queued" ? "Waiting for a worker." : `About ${Math.floor(100 * progress)}% done.`,
      restarts > 0 && " It was restarted after losing its worker.",
      el("small", " It goes on if you leave this page."));
  };
  show(job);
  const cancel = action("Cancel", () => send("POST", `${jobPath(job.id)}/cancel`));
  return { node: el("section.card.progress", el("div", words, bar), cancel), show };
}

function result(job, signal) {
  const path = jobPath(job.id);
  const rest = [gallery(path, signal), tables(path, signal)];
  if (job.result_bytes > maxParsedBytes) {
    const note = `At ${bytes(job.result_bytes)}, this result is too large for a summary or a slider here. Downloads hold all of it.`;
    return [el("p.notice", note), rest];
  }
  const parsed = get(job.result_url, signal);
  return [
    pending(parsed.then((found) => [summary(job.type, found), slider(found, signal)])),
    rest,
    pending(parsed.then((found) => particulars(job.type, found), () => null)), // a failure is shown above
  ];
}
