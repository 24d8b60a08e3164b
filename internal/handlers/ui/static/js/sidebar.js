// The lists of datasets and jobs, which follow what other clients do too.

import { get, library } from "./api.js";
import { el, fill } from "./dom.js";
import { sidebar } from "./frame.js";
import { datasetName, datasetSize, heading, jobVariant, when } from "./text.js";
import { badge, button, empty, failure } from "./widgets.js";

const pageSize = 12;
const refreshInterval = 5000;

/** Keeps the sidebar up to date, and returns a function that refreshes it at once. */
export function startSidebar() {
  const pages = { datasets: 1, jobs: 1 };
  let shown = "", latest = 0, refused = false;

  async function refresh() {
    const turn = ++latest;
    const state = await Promise.all([list("datasets", pages.datasets), list("jobs", pages.jobs)]).catch((error) => error);
    if (turn !== latest) return;
    refused = state.status === 401;
    const content = state instanceof Error ? [failure(state)] : sections(...state, showMore);
    // Redrawing what has not changed would only disturb the keyboard's focus.
    const summary = content.map((node) => node.outerHTML).join();
    if (summary === shown) return;
    shown = summary;
    const focused = sidebar.contains(document.activeElement) ? document.activeElement.hash : null;
    fill(sidebar, el("a.button.primary", { href: "#/" }, "Upload data"), content);
    [...sidebar.querySelectorAll("a")].find((link) => link.hash === focused)?.focus();
    markCurrent();
  }

  function showMore(kind) {
    pages[kind]++;
    refresh();
  }

  library.addEventListener("change", refresh);
  addEventListener("hashchange", markCurrent);
  setInterval(() => document.hidden || refused || refresh(), refreshInterval);
  refresh();
  return refresh;
}

async function list(kind, pages) {
  const items = [];
  let cursor = "";
  do {
    const page = await get(`/v1/${kind}?${new URLSearchParams({ limit: pageSize, ...(cursor && { cursor }) })}`);
    items.push(...page[kind]);
    cursor = page.next_cursor;
  } while (cursor && --pages > 0);
  return { kind, items, more: Boolean(cursor) };
}

function sections(datasets, jobs, showMore) {
  const names = new Map(datasets.items.map((dataset) => [dataset.id, datasetName(dataset)]));
  const section = ({ kind, items, more }, none, describe) => el("section",
    el("h2", heading(kind)),
    items.length ? el("ul", items.map((item) => el("li", el("a", { href: `#/${kind}/${item.id}` }, describe(item))))) : empty(none),
    more && button(`Older ${kind}`, () => showMore(kind), "small"));
  return [
    section(datasets, "None yet. Upload a file to begin.", (dataset) => [el("span", datasetName(dataset)), el("small", datasetSize(dataset))]),
    section(jobs, "None yet. Open a dataset to analyse it.", (job) => [
      el("span", heading(job.type), job.status === "succeeded" ? el("small", ` ${jobVariant(job)}`) : badge(job.status)),
      el("small", names.get(job.dataset_id) ?? when(job.created_at)),
    ]),
  ];
}

function markCurrent() {
  for (const link of sidebar.querySelectorAll("li a")) {
    link.setAttribute("aria-current", location.hash.startsWith(link.hash) ? "page" : "false");
  }
}
