// A request as a curl command.

import { formParts, urlOf } from "./api.js";
import { button, buttonRow, disclosure, element, save } from "./dom.js";

const LONGEST_INLINE = 20_000; // longer JSON goes in a file beside the command

export function curlPanel(request) {
  const attachments = new Map();
  const words = ["curl", forShell(urlOf(request)), ...bodyOptions(request.body, attachments)];
  const command = element("pre", { tabindex: 0 }, words.join(" "));
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(command);
    await navigator.clipboard?.writeText(command.textContent);
    target.textContent = navigator.clipboard ? "Copied" : "Selected";
  };
  const downloads = [...attachments].map(([name, json]) =>
    button(`Download ${name}`, () => save(name, json, "application/json")),
  );
  const panel = disclosure("The same with curl", command, buttonRow(button("Copy", copy), downloads));
  panel.className = "call";
  return panel;
}

/** Adds the files that the command needs to `attachments`, by name. */
function bodyOptions(body, attachments) {
  if (!body) return [];
  if (body.file) return formParts(body).map(([name, value]) => formOption(name, value, attachments));
  const json = JSON.stringify(body);
  if (json.length > LONGEST_INLINE) attachments.set("request.json", json);
  return ["-H 'Content-Type: application/json'", `-d ${attachments.size ? "@request.json" : forShell(json)}`];
}

function formOption(name, value, attachments) {
  if (value instanceof File) return `-F ${forShell(`${name}=@"${value.name.replace(/["\\]/g, "\\$&")}"`)}`;
  // Unlike -F, this gives no meaning to the @, < or ; in a column's name.
  if (value.length <= LONGEST_INLINE) return `--form-string ${forShell(`${name}=${value}`)}`;
  attachments.set(`${name}.json`, value);
  return `-F ${forShell(`${name}=<${name}.json`)}`;
}

function forShell(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
