// A result's tables, a page at a time, with search and sorting.

import { download, get } from "../api.js";
import { el, fill } from "../dom.js";
import { count, heading, number } from "../text.js";
import { action, button, card, empty, pending, table, tabs } from "../widgets.js";
import { firstRows } from "./csv.js";

const pageRows = 12;
const maxColumns = 40;

export const tables = (jobPath, signal) => pending(get(`${jobPath}/tables`, signal).then(({ tables: entries }) => {
  if (!entries.length) return null;
  const body = el("div.table-body");
  const show = (i) => fill(body, pending(firstRows(entries[i].url, signal).then((rows) => browser(entries[i], rows))));
  return card("Tables", tabs(entries.map(({ name }) => heading(name)), show), body);
}));

function browser(entry, rows) {
  const columns = entry.columns.slice(0, maxColumns);
  const numeric = columns.map((_, k) => rows.every((row) => !Number.isNaN(Number(row[k]))));
  // Only computed numbers are rounded: an id such as 007 or 2021.1050 is not written as a float would be.
  const rounded = columns.map((name, k) => numeric[k] && name !== "id" && rows.some((row) => row[k].length > 12));
  let matching = rows, page = 0, order = null;

  const search = el("input", { type: "search", placeholder: "Search", "aria-label": "Search the table", oninput: select });
  const position = el("span.hint", { role: "status" });
  const previous = button("Previous", () => turnTo(page - 1), "small");
  const next = button("Next", () => turnTo(page + 1), "small");
  const grid = table(columns.map((name, k) => button(name, () => sortBy(k), "sort")), []);
  const headers = grid.querySelectorAll("th");
  headers.forEach((header, k) => header.classList.toggle("number", numeric[k]));

  function sortBy(column) {
    order = { column, sign: order?.column === column ? -order.sign : 1 };
    headers.forEach((header, k) => header.setAttribute("aria-sort", k !== column ? "none" : order.sign > 0 ? "ascending" : "descending"));
    select();
  }

  function select() {
    const wanted = search.value.trim().toLowerCase();
    matching = rows.filter((row) => columns.some((_, k) => row[k].toLowerCase().includes(wanted)));
    if (order) {
      const compare = numeric[order.column] ? (a, b) => a - b : new Intl.Collator(undefined, { numeric: true }).compare;
      matching.sort((a, b) => order.sign * compare(a[order.column], b[order.column]));
    }
    turnTo(0);
  }

  function turnTo(wanted) {
    const last = Math.max(0, Math.ceil(matching.length / pageRows) - 1);
    page = Math.max(0, Math.min(wanted, last));
    const start = page * pageRows;
    const shown = matching.slice(start, start + pageRows);
    const cell = (text, k) => el(numeric[k] ? "td.number" : "td", rounded[k] && text ? number(Number(text)) : text);
    fill(grid.querySelector("tbody"), shown.map((row) => el("tr", row.slice(0, maxColumns).map(cell))));
    fill(position, shown.length ? `${start + 1}–${start + shown.length} of ${count(matching.length, "row")}` : "No row matches");
    previous.setAttribute("aria-disabled", page === 0);
    next.setAttribute("aria-disabled", page === last);
  }

  turnTo(0);
  const cut = [
    rows.length < entry.rows && `the first ${rows.length} of ${count(entry.rows, "row")}`,
    columns.length < entry.columns.length && `the first ${columns.length} of ${count(entry.columns.length, "column")}`,
  ].filter(Boolean);
  return [
    el("div.toolbar", search, action("CSV", () => download(entry.url), "download")),
    cut.length > 0 && el("p.notice", `Only ${cut.join(" and ")} are shown, searched and sorted here. The CSV file has them all.`),
    entry.rows ? grid : empty("This table has no rows."),
    el("div.toolbar", position, el("div.actions", previous, next)),
  ];
}
