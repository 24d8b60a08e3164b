// Turns a schema into fields. A field is {node, read, errorSlot}: read gives its
// value or undefined, and errorSlot(path) the element for a message about a value within it.

import { el, fill, uniqueID } from "../dom.js";
import { alternatives, propertiesOf, resolve, typeOf } from "../schema.js";
import { heading } from "../text.js";
import { button, fold } from "../widgets.js";
import { chips, choice, jsonInput, parseNumber, parseNumbers, textInput } from "./inputs.js";
import { rank } from "./order.js";

const isNumeric = (schema) => ["number", "integer"].includes(typeOf(schema));
const holdsObjects = (schema) => [schema, schema.items ?? {}].some((part) => typeOf(resolve(part)) === "object");
const isRecord = (schema) => Boolean(schema.properties);

/**
 * Returns the field for a property {name, schema, required}. Hints gives what
 * the schema cannot know of a name: {suggestions, options, keys, placeholder}.
 */
function field(property, initial, hints) {
  const schema = resolve(property.schema);
  const hint = hints(property.name);
  const about = { ...property, schema, label: property.label ?? heading(property.name) };
  if (isRecord(schema)) return group(about, initial, record(propertiesOf(schema), initial, hints));
  if (schema.additionalProperties && hint.keys) return keyed(initial, hint.keys);
  if (typeOf(schema) === "array" && isRecord(resolve(schema.items))) return sequence(about, initial, hints);
  return labelled(about, control(about, { ...hint, initial }));
}

function control({ schema, required }, settings) {
  const options = schema.enum ?? settings.options;
  if (options) return choice({ ...settings, options, blank: !required && "Default" });
  if (alternatives(schema)?.some(holdsObjects)) return jsonInput({ placeholder: "JSON", ...settings });
  if (alternatives(schema)) return textInput({ ...settings, parse: (text) => parseEither(text, alternatives(schema)) });
  if (isNumeric(schema)) return textInput({ ...settings, suggestions: null, parse: parseNumber });
  switch (typeOf(schema)) {
    case "string":
      return textInput(settings);
    case "boolean":
      return choice({ ...settings, options: [{ value: true, label: "Yes" }, { value: false, label: "No" }], blank: "Default" });
    case "array":
      if (isNumeric(schema.items)) return textInput({ ...settings, placeholder: "Numbers, with commas between", parse: parseNumbers });
      if (typeOf(schema.items) === "string") return chips(settings);
  }
  return jsonInput({ placeholder: "JSON", ...settings });
}

function parseEither(text, forms) {
  const numbers = parseNumbers(text);
  if (numbers.some((x) => typeof x !== "number")) return text;
  if (numbers.length === 1 && forms.some(isNumeric)) return numbers[0];
  return forms.some((form) => typeOf(form) === "array") ? numbers : text;
}

const errorSlot = () => el("p.error", { id: uniqueID() });

function labelled({ name, label, schema, required }, { node, input, read }) {
  const error = errorSlot();
  const hint = el("p.hint", { id: uniqueID() }, schema.description);
  Object.assign(input, { id: uniqueID(), name });
  input.setAttribute("aria-describedby", `${error.id} ${hint.id}`);
  const caption = el("label", { for: input.id }, label, required && input.type !== "select-one" && el("small", "required"));
  return { node: el("div.field", caption, node, error, hint), read, errorSlot: () => error };
}

/** Folds a record away under a heading. */
function group({ label, schema, required }, initial, inner) {
  const error = errorSlot();
  return {
    node: fold(label, required || initial !== undefined, el("p.hint", schema.description), error, inner.node),
    read: inner.read,
    errorSlot: (path) => inner.errorSlot(path) ?? error,
  };
}

/** An object whose keys the data gives, such as select.where. Keys maps each to its known values. */
function keyed(initial, keys) {
  const properties = [...new Set([...keys.keys(), ...Object.keys(initial ?? {})])]
    .map((name) => ({ name, label: `With ${name}`, schema: { type: "array", items: { type: "string" }, description: "The values to keep." } }));
  const inner = record(properties, initial, (name) => ({ suggestions: keys.get(name) }));
  inner.node.classList.add("inline");
  return inner;
}

/**
 * The fields of an object. Those that name methods in x-methods show, and count,
 * only while one of these is chosen. Those marked advanced are folded away.
 */
export function record(properties, initial = {}, hints) {
  const switches = properties.filter(({ schema }) => schema.enum);
  const methods = properties.flatMap(({ schema }) => schema["x-methods"] ?? []);
  const selector = methods.length ? switches.find(({ schema }) => methods.every((method) => schema.enum.includes(method))) : undefined;
  const given = (name) => (Object.hasOwn(initial, name) ? initial[name] : undefined);
  // The choice is always explicit, so that the fields on show are those that apply.
  const members = properties
    .map((property) => ({ ...property, required: property.required || property === selector, leads: property === selector }))
    .sort((a, b) => b.leads - a.leads || b.required - a.required || rank(a.name) - rank(b.name))
    .map((property) => ({ ...property, ...field(property, given(property.name), hints) }));
  const applies = ({ schema }) => !selector || (schema["x-methods"]?.includes(members[0].read()) ?? true);
  const update = () => members.forEach((member) => (member.node.hidden = !applies(member)));
  const grid = (list) => el("div.fields", list.map(({ node }) => node).sort((a, b) => a.matches(".fold") - b.matches(".fold")));

  const node = grid(members.filter((member) => !member.advanced));
  const advanced = members.filter((member) => member.advanced);
  if (advanced.length) node.append(fold("More options", advanced.some(({ name }) => given(name)), grid(advanced)));
  node.addEventListener("input", update);
  update();
  return {
    node,
    read() {
      const entries = members.filter(applies).map(({ name, read }) => [name, read()]).filter(([, value]) => value !== undefined);
      return entries.length ? Object.fromEntries(entries) : undefined;
    },
    errorSlot: ([first, ...rest]) => members.find((member) => member.name === first && applies(member))?.errorSlot(rest),
  };
}

/** An ordered list of objects, such as the steps of a prepare job. */
function sequence({ label, schema, required }, initial, hints) {
  const items = [];
  const list = el("ol.sequence");
  const error = errorSlot();
  const redraw = () => {
    fill(list, items.map((item) => item.row));
    list.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const add = (value) => {
    const item = { ...record(propertiesOf(resolve(schema.items)), value, hints), error: errorSlot() };
    const takeOut = () => items.splice(items.indexOf(item), 1);
    const raise = button("Move up", () => {
      items.splice(Math.max(0, items.indexOf(item) - 1), 0, ...takeOut());
      redraw();
      raise.focus();
    }, "small");
    const remove = button("Remove", () => {
      takeOut();
      redraw();
      more.focus();
    }, "small");
    item.row = el("li", item.node, item.error, el("div.actions", raise, remove));
    items.push(item);
    redraw();
    return item;
  };
  const more = button("Add another", () => add().row.querySelector("input, select, textarea, summary").focus());
  (initial ?? (required ? [{}] : [])).forEach((value) => add(value));
  return {
    node: el("fieldset", el("legend", label), el("p.hint", schema.description), error, list, more),
    read: () => (items.length ? items.map((item) => item.read() ?? {}) : undefined),
    errorSlot: ([index, ...rest]) => items[index]?.errorSlot(rest) ?? items[index]?.error ?? error,
  };
}
