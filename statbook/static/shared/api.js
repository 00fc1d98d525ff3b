// Calls to the public API. A request is `{ path, query }` for a GET, or `{ path, body }` for a POST.

/** Something for the user to put right. `field` names the control that it concerns, like `alpha` or `cv.folds`. */
export class Mistake extends Error {
  constructor(detail, field = "") {
    super(detail);
    this.field = field;
  }
}

/** Relative to the page, which may be served under a path prefix. */
export function urlOf({ path, query = [] }) {
  const url = new URL(path, document.baseURI);
  url.search = new URLSearchParams(query);
  return url.href;
}

/** Returns the answer, parsed if it is JSON, or throws a Mistake. */
export async function call(request, signal) {
  const response = await fetch(urlOf(request), { ...postOptions(request.body), signal }).catch(() => {
    throw new Mistake("The service did not answer. Check that it is running, and try again.");
  });
  if (!response.ok) throw await mistakeIn(response);
  return response.headers.get("Content-Type").includes("json") ? response.json() : response.text();
}

function postOptions(body) {
  if (!body) return {};
  if (!body.file) {
    return { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  }
  const form = new FormData();
  for (const [name, value] of formParts(body)) form.append(name, value);
  return { method: "POST", body: form };
}

/** A body with a file goes as a form: a list of plain values is a repeated field, and an object is JSON text. */
export function formParts(body) {
  const isPlain = (value) => typeof value !== "object";
  return Object.entries(body).flatMap(([name, value]) => {
    if (value === undefined) return [];
    if (value instanceof File) return [[name, value]];
    const values = [value].flat();
    return values.every(isPlain) ? values.map((each) => [name, String(each)]) : [[name, JSON.stringify(value)]];
  });
}

async function mistakeIn(response) {
  const problem = await response.json().catch(() => ({}));
  const first = problem.errors?.[0];
  const field = first?.parameter ?? first?.pointer?.slice(1).replaceAll("/", ".");
  return new Mistake(problem.detail ?? `The service answered ${response.status}.`, field);
}
