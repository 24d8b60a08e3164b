// A form that sends a request, shows the server's objections beside their fields,
// and keeps the equivalent curl command up to date.

import { commandBox } from "../curl.js";
import { el, fill } from "../dom.js";
import { failure, fold } from "../widgets.js";

/** ErrorSlot takes a problem's location as a path, such as ["params", "times", "2"]. */
export function requestForm({ content, errorSlot, verb, command, submit }) {
  const box = commandBox(command());
  const outcome = el("div");
  const send = el("button.primary", verb);
  const form = el("form", { novalidate: true, oninput: () => box.show(command()), onsubmit },
    content, outcome, el("div.submit", send), fold("The same with curl", true, box.node));

  async function onsubmit(event) {
    event.preventDefault();
    if (send.hasAttribute("aria-busy")) return;
    send.setAttribute("aria-busy", "true");
    for (const slot of [outcome, ...form.querySelectorAll(".error")]) fill(slot);
    for (const input of form.querySelectorAll("[aria-invalid]")) input.removeAttribute("aria-invalid");
    await submit().catch(explain);
    send.removeAttribute("aria-busy");
  }

  function explain(problem) {
    const findings = (problem.errors ?? []).map(({ location = "", message }) => ({ message, slot: errorSlot(location.split(/[.[\]]+/).filter(Boolean)) }));
    if (!findings.length || findings.some(({ slot }) => !slot)) fill(outcome, failure(problem));
    for (const { slot, message } of findings.filter(({ slot }) => slot).reverse()) point(slot, message);
  }

  return form;
}

function point(slot, message) {
  slot.prepend(el("span", { role: "alert" }, message));
  for (let node = slot; (node = node.parentElement.closest("details"));) node.open = true;
  const input = slot.parentElement.querySelector("input, select, textarea");
  if (slot.parentElement.matches(".field")) input.setAttribute("aria-invalid", "true");
  input?.focus();
  slot.scrollIntoView({ block: "center" });
}
