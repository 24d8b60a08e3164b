// Controls for single values and lists of them. A control is {node, input, read},
// and read gives undefined for a blank. The server alone judges values: text that
// does not parse is sent as it is, so that its message comes back.

import { el, fill, uniqueID } from "../dom.js";
import { button } from "../widgets.js";

const decimal = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export const parseNumber = (text) => (decimal.test(text) && Number.isFinite(+text) ? +text : text);

export const parseNumbers = (text) => text.split(/[\s,;[\]]+/).filter(Boolean).map((item) => (item === "null" ? null : parseNumber(item)));

function parseJSON(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Suggestions are strings, or {value, label}. */
function suggesting(input, suggestions) {
  if (!suggestions?.length) return null;
  const id = uniqueID();
  input.setAttribute("list", id);
  return el("datalist", { id }, suggestions.map((s) => el("option", { value: s.value ?? s }, s.label)));
}

export function textInput({ initial, suggestions, placeholder, parse = (text) => text }) {
  const input = el("input", { type: "text", autocomplete: "off", spellcheck: "false", placeholder });
  input.value = [initial ?? []].flat().map(String).join(", ");
  const read = () => (input.value.trim() ? parse(input.value.trim()) : undefined);
  return { node: [input, suggesting(input, suggestions)], input, read };
}

export function jsonInput({ initial, placeholder }) {
  const input = el("textarea", { rows: 2, spellcheck: "false", placeholder }, JSON.stringify(initial));
  return { node: input, input, read: () => (input.value.trim() ? parseJSON(input.value) : undefined) };
}

/** Options are values, or {value, label}. Blank names the choice of none, if there is one. */
export function choice({ initial, options, blank }) {
  const entries = options.map((option) => ({ value: option.value ?? option, label: option.label ?? String(option) }));
  if (initial !== undefined && !entries.some(({ value }) => value === initial)) entries.push({ value: initial, label: String(initial) });
  if (blank) entries.unshift({ label: blank });
  const input = el("select", entries.map(({ value, label }) => el("option", { value: value ?? "", selected: value === initial }, label)));
  return { node: input, input, read: () => entries[input.selectedIndex]?.value };
}

const maxChips = 100;

/** A list of strings, entered one by one, since an id may hold any separator. */
export function chips({ initial, suggestions }) {
  const values = [initial ?? []].flat();
  const input = el("input", { type: "text", autocomplete: "off", spellcheck: "false", placeholder: "Type one, then Enter" });
  const shown = el("span.chips");
  const read = () => [...new Set([...values, input.value.trim()])].filter((value) => value !== "");
  const draw = () => fill(shown, values.slice(0, maxChips).map(chip), values.length > maxChips && `and ${values.length - maxChips} more`);
  const chip = (value, i) => {
    const node = button(String(value), () => {
      values.splice(i, 1);
      draw();
      input.focus();
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }, "chip");
    node.setAttribute("aria-label", `Remove ${value}`);
    return node;
  };
  const commit = () => {
    const typed = input.value.trim();
    if (typed && !values.includes(typed)) values.push(typed);
    input.value = "";
    draw();
  };
  input.addEventListener("input", (event) => event.inputType === "insertReplacementText" && commit());
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !input.value) return;
    event.preventDefault();
    commit();
  });
  draw();
  return { node: [input, suggesting(input, suggestions), shown], input, read: () => (read().length ? read() : undefined) };
}
