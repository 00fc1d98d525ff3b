// The Regression tool's form: a table, the roles of its columns, and a method.

import { Mistake } from "../shared/api.js";
import { applies, controlsIn, offer, reset, valuesIn } from "../shared/fields.js";
import { Source } from "../shared/source.js";
import { mostlyAlike } from "../shared/table-input.js";
import { View } from "../shared/view.js";
import { analyse } from "./analyses.js";
import { exampleCsv } from "./example.js";
import { FeatureList } from "./features.js";
import { noteFitChanged } from "./predict.js";
import { TargetMenu } from "./target.js";
import { TransformList } from "./transforms.js";

const view = new View("regression", answer);
const { fields } = view;
const choices = document.getElementById("model-choices");
const options = document.getElementById("model-options");
const settings = controlsIn(options).filter(({ name }) => name === "penalty" || name === "components");
const target = new TargetMenu(fields.targets);
const features = new FeatureList(fields.features, () => view.inputsChanged());
const transforms = new TransformList(fields.transforms, () => view.inputsChanged());
export const regression = new Source(view, { onReplace, onRead });

let knownColumns = [];
let isOtherTable = false;

view.answers.addWriter(["features", "exclude", "categorical"], (values) => features.write(values));
view.answers.addWriter(["transforms"], (values) => transforms.write(values));
view.onChange(noteFitChanged);
view.onChange(reserveColumns);

/** A penalty, a number of components or a way of writing dates suits one table. */
function onReplace() {
  isOtherTable = true;
  return reset([...settings, fields.date_order]);
}

/** What was chosen about the columns stands, even in another table, while most of them keep their names. */
function onRead(reading, isEdited) {
  choices.hidden = !reading;
  if (!reading) return [];
  const names = reading.columns.map(({ name }) => name);
  target.dropGuess();
  const cleared = isOtherTable && !mostlyAlike(knownColumns, names) ? forgetChoices() : [];
  [knownColumns, isOtherTable] = [names, false];
  for (const menu of choices.querySelectorAll("[data-columns]")) {
    cleared.push(...offer(menu, names.map((name) => new Option(name, name))));
  }
  target.guessFrom(reading.columns);
  cleared.push(...features.show(reading.columns, isEdited));
  reserveColumns();
  return cleared;
}

function forgetChoices() {
  target.keepGuess(false);
  return [...reset([fields.targets, ...controlsIn(options)]), ...features.forgetChoices(), ...transforms.clear()];
}

/** The target, the weights and absorbed columns are not offered as features. */
function reserveColumns() {
  const columnsIn = (...names) => names.map((name) => fields[name]).filter(applies).map(({ value }) => value);
  target.show(fields.method.value !== "collinearity");
  const reserved = columnsIn("targets", "weight_column", "absorb.0", "absorb.1");
  features.update(reserved, columnsIn("time_column", "entity_column"));
}

async function answer(signal) {
  const { table, reading } = await regression.read();
  const method = fields.method.value;
  const job = { method, target: fields.targets.value, view, signal, reading, tableName: regression.name, fitWith };
  if (!job.target && method !== "collinearity") throw new Mistake("Choose the column to predict.", "targets");
  if (job.target) target.keepGuess(true);
  const chosen = valuesIn(options);
  if (method === "curves") return analyse({ ...job, body: view.answers.over({ ...chosen, ...table }) });

  const selection = features.selection([chosen.cv?.group_column, chosen.cluster_column]);
  const body = { ...chosen, ...selection.fields, ...transforms.fields(), ...table };
  if (method !== "collinearity") body.targets = [job.target];
  else if (job.target && !body.features) body.exclude = [...(body.exclude ?? []), job.target];
  return analyse({ ...job, body: view.answers.over(body), features: selection, likelyTarget: target.guess });
}

/** Fit a method as the comparison did, and so without any setting that was typed for it earlier. */
function fitWith(method) {
  fields.method.value = method;
  view.clear();
  view.tellCleared(reset(settings.filter(applies)));
  view.submitAndShow();
}

view.form.querySelector(".skip").addEventListener("click", () => fields.method.focus());

const example = document.getElementById("load-example");
view.form.querySelector(".source .buttons").append(example);
example.addEventListener("click", () => regression.useExample(exampleCsv(), () => view.submitAndShow()));
