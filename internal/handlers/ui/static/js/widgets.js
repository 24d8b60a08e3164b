// Small parts that several views share.

import { el, fill } from "./dom.js";

export const button = (label, onclick, style = "plain") => el(`button.${style}`, { type: "button", onclick }, label);

export const card = (title, ...content) => el("section.card", el("h2", title), content);

export const fold = (title, open, ...content) => el("details.fold", { open }, el("summary", title), content);

export const empty = (message) => el("p.empty", message);

export const failure = (error) => el("p.notice.bad", { role: "alert" }, error.message);

export const badge = (status) => el(`span.badge.${status}`, status);

export const pageHeader = (title, subtitle, ...actions) =>
  el("header.page-header", el("div", el("h1", title), el("p.subtitle", subtitle)), el("div.actions", actions));

/** A list of [term, value] pairs, less those that have no value. */
export const facts = (pairs) =>
  el("dl.facts", pairs.filter(([, value]) => value || value === 0).map(([term, value]) => [el("dt", term), el("dd", value)]));

export const table = (columns, rows) =>
  el("div.scroll", { tabindex: 0 }, el("table",
    el("thead", el("tr", columns.map((column) => el("th", { scope: "col" }, column)))),
    el("tbody", rows.map((row) => el("tr", row.map((cell) => el("td", cell)))))));

/** Stands in for content that is on its way, or shows why it did not come. */
export function pending(content) {
  const slot = el("div.pending", { "aria-busy": "true" });
  content.catch(failure).then((nodes) => fill(slot, nodes).removeAttribute("aria-busy"));
  return slot;
}

/** A row of buttons, of which one is chosen: the first, to begin with. */
export function tabs(labels, choose) {
  const select = (chosen) => {
    buttons.forEach((tab, i) => tab.setAttribute("aria-pressed", i === chosen));
    choose(chosen);
  };
  const buttons = labels.map((label, i) => button(label, () => select(i), "tab"));
  select(0);
  return el("div.tabs", buttons);
}

/** Opens a modal dialog, and resolves to the value of the button that closed it. */
export function modal(selector, ...content) {
  const dialog = el(selector, el("form", { method: "dialog" }, content));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue);
  }));
}

/** A button for a request. It ignores clicks while that runs, and reports a failure. */
export function action(label, run, style) {
  const node = button(label, async () => {
    if (node.hasAttribute("aria-busy")) return;
    node.setAttribute("aria-busy", "true");
    try {
      await run();
    } catch (error) {
      modal("dialog", el("h2", "That did not work"), failure(error), el("div.actions", el("button", "Close")));
    }
    node.removeAttribute("aria-busy");
  }, style);
  return node;
}

/** A Delete button that asks first. */
export const deleteButton = (question, consequence, remove) => action("Delete", async () => {
  const answer = await modal("dialog", el("h2", question), el("p", consequence),
    el("div.actions", el("button", "Keep"), el("button.danger", { value: "delete" }, "Delete")));
  if (answer === "delete") await remove();
});
