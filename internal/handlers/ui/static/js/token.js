// The bearer token. It is kept for this tab only, and leaves it only in an Authorization header.

import { el } from "./dom.js";
import { modal } from "./widgets.js";

const key = "wasserstat-token";

export const token = () => sessionStorage.getItem(key);

let asking = null;

/** Asks for a token, and resolves to whether one was given. Callers share one dialog. */
export function askToken(reason) {
  asking ??= ask(reason).finally(() => (asking = null));
  return asking;
}

async function ask(reason) {
  const input = el("input", {
    id: "secret", type: "password", required: true, autocomplete: "off",
    pattern: String.raw`\s*[!-~]+\s*`, title: "The token alone, without spaces or accents.",
  });
  const answer = await modal("dialog",
    el("h2", "Access token"),
    el("p", reason),
    el("div.field", el("label", { for: "secret" }, "Token"), input, el("p.hint", "It is forgotten when you close this tab.")),
    el("div.actions",
      el("button.primary", { value: "use" }, "Use token"),
      token() && el("button", { value: "forget", formnovalidate: true }, "Forget token"),
      el("button", { formnovalidate: true }, "Cancel")));
  if (answer === "use") sessionStorage.setItem(key, input.value.trim());
  if (answer === "forget") {
    sessionStorage.removeItem(key);
    location.reload(); // so that nothing read with it stays on show
  }
  return answer === "use";
}
