// Calls to the public API, and the same calls as curl commands.

import { blobUrl, downloadButton, element } from "./dom.js";

const LONGEST_INLINE_BODY = 20000;

/** A mistake, with the request's field that it concerns. */
export class Mistake extends Error {
  constructor(detail, field) {
    super(detail);
    this.field = field;
  }
}

export function address(path, parameters = []) {
  const url = new URL(path, document.baseURI);
  url.search = new URLSearchParams(parameters);
  return url.href;
}

/** GET, or POST if there is a body. Returns the response, or throws a Mistake. */
export async function call(url, body, signal) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(url, { ...post, signal }).catch(() => {
    throw new Mistake("The service did not answer. Check that it is running, and try again.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ detail: `The service answered ${response.status}.` }));
  const first = problem.errors?.[0];
  throw new Mistake(problem.detail, first?.parameter ?? first?.pointer?.split("/")[1]);
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function curlPanel(url, body) {
  const json = body && JSON.stringify(body);
  const inFile = json?.length > LONGEST_INLINE_BODY;
  const data = json ? ` -H 'Content-Type: application/json' -d ${inFile ? "@request.json" : quoted(json)}` : "";
  const command = element("pre", { tabindex: 0 }, `curl ${quoted(url)}${data}`);
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(command);
    await navigator.clipboard?.writeText(command.textContent);
    target.textContent = navigator.clipboard ? "Copied" : "Selected";
  };
  const heading = element(
    "div",
    { class: "buttons" },
    element("h3", {}, "The same with curl"),
    inFile && downloadButton("Download request.json", "request.json", blobUrl(json, "application/json")),
    element("button", { type: "button", click: copy }, "Copy"),
  );
  return element("div", { class: "call" }, heading, command);
}
