// The page's entry point: it shows the view that the address names.

import { fill } from "./dom.js";
import { focusContent, main } from "./frame.js";
import { startSidebar } from "./sidebar.js";
import { askToken } from "./token.js";
import { editJobView, newJobView } from "./views/analyse.js";
import { datasetView } from "./views/dataset.js";
import { jobView } from "./views/job.js";
import { acceptDrops, uploadView } from "./views/upload.js";
import { failure, pageHeader } from "./widgets.js";

// A view takes a signal that aborts when the user leaves it, then the parts of its address.
const routes = [
  [/^#\/datasets\/([\w-]+)$/, datasetView],
  [/^#\/datasets\/([\w-]+)\/new\/(\w+)$/, newJobView],
  [/^#\/jobs\/([\w-]+)$/, jobView],
  [/^#\/jobs\/([\w-]+)\/edit$/, editJobView],
  [/^/, uploadView],
];

let visit = new AbortController();

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [pattern, view] = routes.find(([pattern]) => pattern.test(location.hash));
  main.setAttribute("aria-busy", "true");
  const content = await view(signal, ...pattern.exec(location.hash).slice(1)).catch((error) =>
    [pageHeader(error.status === 404 ? "Not found" : "This cannot be shown"), failure(error)]);
  if (signal.aborted) return;
  fill(main, content).removeAttribute("aria-busy");
  document.title = `${main.querySelector("h1").textContent} · wasserstat`;
  scrollTo(0, 0);
  if (!main.contains(document.activeElement)) focusContent();
}

const refreshSidebar = startSidebar();
addEventListener("hashchange", show);
document.getElementById("token").addEventListener("click", async () => {
  if (!(await askToken("A server started with --token-file needs a token. A read-only one can browse and download."))) return;
  refreshSidebar();
  if (!main.querySelector("form")) show(); // a form keeps what was typed in it
});
acceptDrops();
show();
