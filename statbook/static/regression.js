// From a user's table to a fit.

import { address, call, curlPanel, Mistake } from "./api.js";
import { element } from "./dom.js";
import { exampleCsv } from "./example.js";
import { report } from "./fit-report.js";
import { View } from "./view.js";

const LONGEST_SHOWN = 200000; // a text box is slow beyond this
const choices = document.getElementById("model-choices");
const featureList = document.getElementById("feature-list");
const loaded = document.getElementById("loaded");

let csv = "";
let columns = null; // as the service reads `csv`
let pendingRead;
let unreadable; // why the last file could not be opened

const view = new View("regression", async (signal) => {
  clearTimeout(pendingRead);
  if (!columns) await readColumns(signal);
  const ticked = (role) => [...featureList.querySelectorAll(`:scope > :not([hidden]) [data-role=${role}]:checked`)].map((box) => box.value);
  const features = ticked("use");
  if (!features.length) throw new Mistake("Tick at least one feature.", "features");
  const categorical = ticked("category").filter((name) => features.includes(name));
  const body = {
    targets: [view.fields.targets.value],
    features,
    ...(categorical.length && { categorical }),
    ...view.numbers("penalty", "components"),
    include: ["plots"],
    ...table(),
  };
  const url = address(`v1/regression/${view.text("method")}`);
  return [...report(await (await call(url, body, signal)).json()), curlPanel(url, body)];
});
const placeholder = view.result.firstElementChild;

function table() {
  return { ...(view.text("decimal") && { decimal: view.text("decimal") }), csv };
}

async function readColumns(signal) {
  if (!csv.trim()) throw unreadable ?? new Mistake("Drop a CSV, paste cells, or load the example.", "csv");
  const response = await call(address("v1/regression/columns"), table(), signal).catch((mistake) => {
    if (mistake.message.includes("Set decimal")) document.getElementById("decimal-choice").hidden = false;
    throw new Mistake(mistake.message, "csv");
  });
  const answer = await response.json();
  const numeric = answer.columns.filter(({ kind }) => kind === "number" || kind === "mixed");
  if (!numeric.length) throw new Mistake("No column holds numbers. Check that this is a CSV file with a header row.", "csv");
  columns = answer.columns;
  const earlier = numeric.find(({ name }) => name === view.fields.targets.value);
  view.fields.targets.replaceChildren(...columns.map(({ name }) => new Option(name, name)));
  view.fields.targets.value = (earlier ?? numeric.at(-1)).name;
  featureList.replaceChildren(...columns.map((column) => featureChoice(column, answer.n_rows)));
  hideTargetAmongFeatures();
  loaded.textContent = `${answer.n_rows.toLocaleString("en")} rows and ${columns.length.toLocaleString("en")} columns.`;
  choices.hidden = false;
}

function featureChoice({ name, kind, missing }, rows) {
  const box = (role, attributes) => element("input", { type: "checkbox", value: name, "data-role": role, ...attributes });
  const isText = kind === "category" || kind === "identifier";
  const use = box("use", { checked: kind !== "identifier" && 2 * missing <= rows, disabled: kind === "empty" });
  const category = box("category", { checked: kind === "identifier", "aria-label": `${name} is a category` });
  // Text is a category already. Only a request for mostly distinct text has to say so.
  const second = isText ? element("label", {}, element("span", { hidden: true }, category), "text") : element("label", {}, category, "category");
  return element("div", {}, element("label", {}, use, name, missing ? ` (${missing} missing)` : ""), second);
}

function hideTargetAmongFeatures() {
  for (const row of featureList.children) row.hidden = row.querySelector("input").value === view.fields.targets.value;
}

function forgetTable(text) {
  clearTimeout(pendingRead);
  [csv, columns, unreadable, choices.hidden, loaded.textContent] = [text, null, null, true, ""];
  view.show([placeholder]);
}

function load(readText) {
  return view.work(async (signal) => {
    forgetTable("");
    view.fields.csv.value = view.fields.decimal.value = "";
    forgetTable(await readText());
    view.fields.csv.value = csv.length <= LONGEST_SHOWN ? csv : "";
    await readColumns(signal);
  });
}

async function textOf(file) {
  const text = await new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror: () => reject(reader.error) });
    reader.readAsText(file);
  });
  if (!/[\0\uFFFD]/.test(text)) return text;
  unreadable = new Mistake(`${file.name} is not text in UTF-8. In a spreadsheet, save it as “CSV UTF-8”.`, "csv");
  throw unreadable;
}

view.fields.csv.addEventListener("input", ({ target }) => {
  forgetTable(target.value);
  pendingRead = setTimeout(() => view.work(readColumns), 400);
});
view.fields.decimal.addEventListener("change", () => view.work(readColumns));
view.fields.targets.addEventListener("change", hideTargetAmongFeatures);
for (const name of ["all", "none"]) {
  view.fields[name].addEventListener("click", () => {
    for (const box of featureList.querySelectorAll("[data-role=use]:enabled")) box.checked = name === "all";
  });
}
view.fields.skip.addEventListener("click", () => view.fields.method.focus());
view.fields.example.addEventListener("click", async () => (await load(exampleCsv)) && view.submit());
view.fields.file.addEventListener("change", ({ target }) => {
  const [file] = target.files;
  if (file) load(() => textOf(file));
  target.value = ""; // so that the same file can be chosen again once it is mended
});
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    view.section.classList.toggle("dragging", name === "dragover");
    if (name !== "drop") return;
    const [file] = event.dataTransfer.files;
    location.hash = "regression";
    load(() => textOf(file));
  });
}
