// Reads the start of a CSV file from the API, however large the whole is.

import { request, textChunks } from "../api.js";

const maxCharacters = 2e6;

// A quoted or a plain cell, and what ends it.
const cell = /(?:"([^"]*(?:""[^"]*)*)"|([^",\r\n]*))(,|\r?\n)/gy;

// The server puts an apostrophe before what a spreadsheet would run as a formula.
const formulaGuard = /^'(?=\s*[=+\-@]|[\t\r])/;

/** Returns the whole rows in the first two million characters, less the header. */
export async function firstRows(path, signal) {
  let text = "";
  for await (const chunk of textChunks(await request(path, { signal }))) {
    text += chunk;
    if (text.length > maxCharacters) break;
  }
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(cell)) {
    rows.at(-1).push((plain ?? quoted.replaceAll('""', '"')).replace(formulaGuard, ""));
    if (end !== ",") rows.push([]);
  }
  return rows.slice(1, -1);
}
