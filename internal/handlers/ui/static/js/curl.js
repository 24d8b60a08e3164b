// The curl commands that do what the page does, for a POSIX shell.

import { el } from "./dom.js";
import { token } from "./token.js";
import { button } from "./widgets.js";

const quote = (word) => `'${word.replaceAll("'", String.raw`'\''`)}'`;

// A command is pasted into chats and scripts, so it names a variable in place of the token.
const curl = (path, ...options) =>
  [`curl -sS ${quote(location.origin + path)}`, token() && '-H "Authorization: Bearer $TOKEN"', ...options].filter(Boolean).join(" \\\n  ");

export const jobCommand = (job) =>
  curl("/v1/jobs?wait=60s", "-H 'Content-Type: application/json'", `-d ${quote(JSON.stringify(job))}`);

export const getCommand = (path) => curl(path);

/** Parts are [name, File] pairs. Without the inner quotes, curl would split a file's name at a comma or semicolon. */
export const uploadCommand = (path, parts) =>
  curl(path, ...parts.map(([name, file]) => `-F ${quote(`${name}=@"${file.name.replace(/["\\]/g, "\\$&")}"`)}`));

/** Shows a command with a Copy button. Its show method replaces the command. */
export function commandBox(command = "") {
  const code = el("pre", { tabindex: 0 }, command);
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      copy.textContent = "Copied";
    } catch { // browsers keep the clipboard from pages on plain HTTP
      getSelection().selectAllChildren(code);
      copy.textContent = "Selected: press Ctrl+C";
    }
    setTimeout(() => (copy.textContent = "Copy"), 2500);
  }, "small");
  copy.setAttribute("aria-live", "polite");
  return { node: el("div.command", code, copy), show: (text) => (code.textContent = text) };
}
