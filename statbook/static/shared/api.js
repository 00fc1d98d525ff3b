// Calls to the public API. A request is `{ path, query }` for a GET, or `{ path, body }` for a POST.

const NO_ANSWER = "The service did not answer. Check that it is running.";
const CUT_ANSWER = "The answer was cut off before all of it arrived.";

/**
 * Something for the user to put right. `field` names the control that it concerns, like `alpha` or `cv.folds`.
 * Each of the `remedies` has a `description`, and one of: `fields` to lay over the request; `retype`, a part of the
 * control's text and what to put in its place; or a function `act`.
 * `mayPass` means that the same request may succeed if it is sent again.
 */
export class Mistake extends Error {
  constructor(detail, field = "", { remedies = [], mayPass = false } = {}) {
    super(detail);
    Object.assign(this, { field, remedies, mayPass });
  }
}

/** Fields, given as `[name, value]`, as the pairs of a query, in which a list repeats its name. */
export function asQuery(fields) {
  return fields.flatMap(([name, value]) => [value].flat().map((each) => [name, each === Infinity ? "inf" : each]));
}

/** Relative to the page, which may be served under a path prefix. */
export function urlOf({ path, query = [] }) {
  const url = new URL(path, document.baseURI);
  url.search = new URLSearchParams(query);
  return url.href;
}

/** Returns the answer, parsed if it is JSON, or throws a Mistake. */
export async function call(request, signal) {
  const failed = (detail) => () => Promise.reject(new Mistake(detail, "", { mayPass: true }));
  const options = { ...postOptions(request.body), signal, cache: "no-cache" }; // the service may have been upgraded
  const response = await fetch(urlOf(request), options).catch(failed(NO_ANSWER));
  if (!response.ok) throw await mistakeIn(response);
  const isJson = response.headers.get("Content-Type")?.includes("json");
  return (isJson ? response.json() : response.text()).catch(failed(CUT_ANSWER));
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

/** A pointer into a request, like `/cv/folds`, as the name of a field, like `cv.folds`. */
export function fieldAt(pointer) {
  return pointer.replace(/^\//, "").replaceAll("/", ".");
}

async function mistakeIn(response) {
  const problem = await response.json().catch(() => ({}));
  const first = problem.errors?.[0];
  const field = fieldAt(first?.parameter ?? first?.pointer ?? "");
  const mayPass = problem.code === "busy" || !problem.code; // without a code, it comes from a proxy
  const detail = problem.detail ?? `The service answered with status ${response.status}.`;
  return new Mistake(detail, field, { remedies: problem.remedies ?? [], mayPass });
}
