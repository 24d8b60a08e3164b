// The figures of a dataset or a job. Each is an <img>, in which an SVG can run nothing.

import { download, get, request } from "../api.js";
import { el } from "../dom.js";
import { action, modal, pending } from "../widgets.js";

export const gallery = (ownerPath, signal) => pending(get(`${ownerPath}/figures`, signal).then(({ figures }) =>
  figures.length > 0 && el("div.gallery", figures.map((entry) => figure(entry, signal)))));

function figure(entry, signal) {
  const node = el("figure.card",
    el("figcaption",
      el("p.hint", entry.caption),
      el("div.actions", action("SVG", () => download(entry.svg), "download.small"), action("PNG", () => download(entry.png), "download.small"))));
  node.prepend(pending(nearView(node, signal).then(() => picture(entry, signal))));
  return node;
}

/** Resolves once a node is about to be seen, so that the server draws only what is looked at. */
function nearView(node, signal) {
  return new Promise((resolve) => {
    const observer = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && resolve(), { rootMargin: "1500px" });
    observer.observe(node);
    signal.addEventListener("abort", () => observer.disconnect());
  });
}

async function picture({ svg, title }, signal) {
  const src = URL.createObjectURL(await (await request(svg, { signal })).blob());
  signal.addEventListener("abort", () => URL.revokeObjectURL(src));
  const enlarge = () => modal("dialog.enlarged", el("div.actions", el("button", "Close")), el("div.scroll", el("img", { src, alt: title })));
  const image = el("img", { src, alt: title });
  await image.decode();
  const node = el("button.picture", { type: "button", title: "Enlarge", onclick: enlarge }, image);
  node.classList.toggle("wide", image.naturalWidth > Math.min(700, 2 * image.naturalHeight));
  return node;
}
