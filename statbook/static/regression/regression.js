// The Regression tool's form: a table, the roles of its columns, and a method.

import { Mistake } from "../shared/api.js";
import { offer, reset, showWhatApplies, valuesIn } from "../shared/fields.js";
import { Source } from "../shared/source.js";
import { View } from "../shared/view.js";
import { analyse } from "./analyses.js";
import { exampleCsv } from "./example.js";
import { FeatureList } from "./features.js";
import { noteFitChanged } from "./predict.js";
import { likelyTarget } from "./target.js";
import { TransformList } from "./transforms.js";

const view = new View("regression", answer, noteFitChanged);
const { fields } = view;
const choices = document.getElementById("model-choices");
const options = document.getElementById("model-options");
const features = new FeatureList(fields.features, () => view.inputsChanged());
const transforms = new TransformList(fields.transforms, () => view.inputsChanged());
export const regression = new Source(view, { onReplace: forgetSetting, onRead });

let knownColumns = [];

/** A penalty or a number of components suits one table and one method. */
function forgetSetting() {
  fields.penalty.value = fields.components.value = "";
}

/** What was chosen about the columns stands while most of them keep their names. */
function onRead(reading) {
  choices.hidden = !reading;
  if (!reading) return;
  const names = reading.columns.map(({ name }) => name);
  if (!mostlyAlike(names, knownColumns)) {
    reset(options);
    fields.targets.value = "";
    features.forgetChoices();
    transforms.clear();
  }
  knownColumns = names;
  for (const menu of choices.querySelectorAll("[data-columns]")) {
    offer(menu, [menu.options[0], ...names.map((name) => new Option(name, name))]);
  }
  fields.targets.value ||= likelyTarget(reading.columns);
  features.show(reading.columns);
  showWhatApplies(view.form);
  reserveColumns();
}

function mostlyAlike(names, earlier) {
  const known = new Set(earlier);
  return 2 * names.filter((name) => known.has(name)).length > Math.max(names.length, earlier.length);
}

/** The target and a column of weights are not offered as features. */
function reserveColumns() {
  features.reserve([fields.targets.value, fields.method.value === "ols" && fields.weight_column.value]);
}

async function answer(signal) {
  const { table, reading } = await regression.read();
  const method = fields.method.value;
  const target = fields.targets.value;
  if (!target && method !== "collinearity") throw new Mistake("Choose the column to predict.", "targets");
  const body = { ...valuesIn(options), ...(method !== "curves" && featureFields()), ...table };
  return analyse({ method, target, body, view, signal, tableName: regression.name, format: reading.format, fitWith });
}

function featureFields() {
  const ticked = features.fields();
  if (!ticked.features.length) throw new Mistake("Tick at least one feature.", "features");
  return { ...ticked, ...transforms.fields() };
}

function fitWith(method) {
  fields.method.value = method;
  reserveColumns();
  view.inputsChanged();
  view.submitAndShow();
}

view.form.addEventListener("change", ({ target }) => {
  if (target === fields.method) forgetSetting();
  // A column that names groups is seldom meant as a feature, though the user may tick it again.
  if (target === fields["cv.group_column"] || target === fields.cluster_column) features.untick(target.value);
  if (target.matches("select")) reserveColumns();
});
view.form.querySelector(".skip").addEventListener("click", () => fields.method.focus());

const example = document.getElementById("load-example");
view.form.querySelector(".source .buttons").append(example);
example.addEventListener("click", () => {
  knownColumns = [];
  regression.useText(exampleCsv());
  view.submitAndShow();
});
