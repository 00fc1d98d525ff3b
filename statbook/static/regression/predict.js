// The Predict tool: a model, fitted here or saved earlier, applied to new rows.

import { call, Mistake } from "../shared/api.js";
import { curlPanel } from "../shared/curl.js";
import { button, buttonRow, save } from "../shared/dom.js";
import { valuesIn } from "../shared/fields.js";
import { counted, listed } from "../shared/format.js";
import { Source } from "../shared/source.js";
import { whenFileChosen } from "../shared/table-input.js";
import { View } from "../shared/view.js";
import { modelName } from "./names.js";
import { predictionReport } from "./prediction-report.js";

const view = new View("predict", answer);
const options = document.getElementById("predict-options");
const status = document.getElementById("model-in-use");
const olderFit = document.getElementById("older-fit");
const withoutModel = status.textContent;
const source = new Source(view);

let inUse = null; // the `model`, its `description`, and whether it `isFit` here or was opened

export const predict = { useFile: (file) => (/\.json$/i.test(file.name) ? openModel(file) : source.useFile(file)) };

/** A new fit is ready under Predict, unless the user has opened a model there. */
export function offerFit(fitted) {
  if (!inUse || inUse.isFit) useFit(fitted);
}

/** Both buttons hold the one model that they stand under, whatever is fitted or opened later. */
export function modelButtons(fitted, labels = { predict: "Predict new rows", download: "Download the model" }) {
  const usePredict = () => {
    if (inUse?.model !== fitted.model) useFit(fitted);
    location.hash = "predict";
  };
  return buttonRow(
    button(labels.predict, usePredict, { class: "next" }),
    button(labels.download, () => save("model.json", JSON.stringify(fitted.model), "application/json")),
  );
}

/** The model still predicts, but it must not pass for that of the inputs now under Regression. */
export function noteFitChanged() {
  olderFit.hidden = !inUse?.isFit;
}

function useFit({ model, rows, tableName }) {
  setModel({ model, description: describe(model, `fitted to ${counted(rows, "row")} of ${tableName}`), isFit: true });
}

function describe(model, origin) {
  const targets = model.equations.map(({ target }) => target);
  if (model.method !== "pca") return `${modelName(model)} for ${listed(targets)}, ${origin}.`;
  const features = counted(model.feature_names.length, "feature");
  return `${counted(targets.length, "principal component")} of ${features}, ${origin}.`;
}

function setModel(chosen) {
  inUse = chosen;
  olderFit.hidden = true;
  status.textContent = chosen?.description ?? withoutModel;
  view.fields.level.closest("label").hidden = Boolean(chosen) && !chosen.model.uncertainty;
  view.inputsChanged();
}

async function openModel(file) {
  try {
    const saved = JSON.parse(await file.text());
    const model = saved.model ?? saved; // a whole fit holds its model
    setModel({ model, description: describe(model, `from ${file.name}`) });
  } catch {
    view.report(new Mistake(`${file.name} is not a model. Choose a file saved by “Download the model”.`, "model"));
  }
}

async function answer(signal) {
  if (!inUse) throw new Mistake("Fit a model under Regression, or open a saved one.", "model");
  const { model, description } = inUse;
  const { table, reading } = await source.read();
  const body = view.answers.over({ ...valuesIn(options), skip_bad_rows: true, include: ["rows"], ...table, model });
  const request = { path: "v1/regression/predict", body };
  const found = await call(request, signal);
  const inputs = `${description} New rows: ${source.name}.`;
  return [predictionReport(found, inputs, { body, reading, view }), curlPanel(request)];
}

whenFileChosen(document.getElementById("model-file"), openModel);
