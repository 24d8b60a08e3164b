// Calls to the API. All go through fetch, since links, images and EventSource cannot send a token.

import { el } from "./dom.js";
import { askToken, token } from "./token.js";

/** A failed call: the server's RFC 9457 problem, or status 0 if there was no answer. */
export class Problem extends Error {
  constructor({ status = 0, detail, errors }) {
    super(detail);
    this.status = status;
    this.errors = errors ?? [];
  }
}

export const datasetPath = (id) => `/v1/datasets/${encodeURIComponent(id)}`;
export const jobPath = (id) => `/v1/jobs/${encodeURIComponent(id)}`;

/** Returns a successful response, asking for a token if the server wants one. */
export async function request(path, options = {}) {
  for (;;) {
    const sent = token();
    const headers = { ...options.headers, ...(sent && { Authorization: `Bearer ${sent}` }) };
    const response = await fetch(path, { ...options, headers }).catch(() => {
      throw new Problem({ detail: "The server did not answer. Check that it is running, then try again." });
    });
    if (response.ok) return response;
    const problem = await problemOf(response);
    const reason = sent ? "The server does not know that token. Enter another." : "This server needs a token. Whoever runs it can give you one.";
    if (response.status !== 401 || (token() === sent && !(await askToken(reason)))) throw problem;
  }
}

async function problemOf(response) {
  const { status, statusText } = response;
  const body = await response.json().catch(() => ({})); // a proxy's error is not JSON
  return new Problem({ detail: `The server answered ${status} ${statusText}.`, ...body, status });
}

export const get = async (path, signal) => (await request(path, { signal })).json();

/** Gets something that may have been deleted, or else null. */
export const getIfPresent = (path, signal) => get(path, signal).catch((error) => (error.status === 404 ? null : Promise.reject(error)));

/** Emits "change" when a dataset or a job has been added, changed or removed. */
export const library = new EventTarget();

const announce = () => library.dispatchEvent(new Event("change"));

/** Makes a change, and returns the reply. The body is a form, or a value to send as JSON. */
export async function send(method, path, body) {
  const json = body && !(body instanceof FormData) && { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await request(path, { method, body, ...json });
  announce();
  return response.status === 204 ? null : response.json();
}

export const hasEnded = (job) => job.status !== "queued" && job.status !== "running";

/** Yields a response's text as it arrives. Leaving the loop ends the download. */
export async function* textChunks(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let chunk; !(chunk = await reader.read()).done;) yield chunk.value;
  } finally {
    reader.cancel().catch(() => {}); // a broken stream has already thrown from read
  }
}

async function* serverEvents(response) {
  let rest = "";
  for await (const chunk of textChunks(response)) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    yield* lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice("data:".length)));
  }
}

const reconnectDelay = 1500;

/** Shows each state of a job until it ends, and returns the last. It outlasts a restart of the server. */
export async function followJob(id, signal, show) {
  for (;;) {
    try {
      for await (const job of serverEvents(await request(`${jobPath(id)}/events`, { signal }))) {
        show(job);
        if (hasEnded(job)) {
          announce();
          return job;
        }
      }
    } catch (error) {
      if (signal.aborted || (error.status >= 400 && error.status < 500)) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, reconnectDelay));
  }
}

/** Saves a file under the name that the server gives it. */
export async function download(path) {
  const response = await request(path);
  const name = /filename="?([^";]+)/.exec(response.headers.get("Content-Disposition"))?.[1] ?? "";
  const url = URL.createObjectURL(await response.blob());
  el("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
