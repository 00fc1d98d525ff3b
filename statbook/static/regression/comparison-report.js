// The methods side by side.

import { button, buttonRow, disclosure, element, paragraph } from "../shared/dom.js";
import { counted, explained, listed, shown, withoutRounding } from "../shared/format.js";
import { listing, orderBy } from "../shared/listing.js";
import { gallery } from "../shared/plots.js";
import { foldsOf, inputsOf, methodName, modelName, settingOf } from "./names.js";

const SIGNIFICANT = 0.05;

export function comparisonSummary(answer, job) {
  const best = answer.methods.find(({ method }) => method === answer.best);
  const testRows = answer.test_rows ? ` The test has ${counted(answer.test_rows.length, "other row")}.` : "";
  const sentences = best.method === "mean" ? aboutTheMean(best, job) : aboutTheBest(best, answer.methods, job);
  return [
    paragraph("figure", verdict(best)),
    paragraph("sentence", sentences.filter(Boolean).join(" ")),
    paragraph("hint", `${inputsOf(job, answer.n_rows)} ${foldsOf(answer.cv, job.body)}${testRows}`),
  ];
}

function failsTheTest({ test_r_squared: rSquared }) {
  return typeof rSquared === "number" && withoutRounding(rSquared) <= 0;
}

function verdict(best) {
  if (best.method === "mean") return "No method clearly beats the mean";
  const name = methodName(best.method);
  return failsTheTest(best) ? `${name} does not beat the mean on the test rows` : `${name} does best`;
}

function aboutTheMean({ cv_rmse: error, test_rmse: testError }, { target }) {
  return [
    `The mean of ${target} predicts held-out rows with a typical error (RMSE) of ${shown(error, 3)},`,
    "and no method does better by more than chance would allow.",
    testError !== undefined && `On the test rows, which played no part in that choice, it is ${shown(testError, 3)}.`,
  ];
}

function aboutTheBest(best, methods, { target }) {
  const { cv_rmse: error, test_rmse: testError } = best;
  const beatsTheMean = (each) => withoutRounding(each.cv_r_squared) > 0 && !failsTheTest(each);
  const isClose = (other) => other !== best && other.cv_rmse <= error + best.cv_se && beatsTheMean(other);
  const close = beatsTheMean(best) ? methods.filter(isClose).map(({ method }) => methodName(method)) : [];
  return [
    `${modelName(best)} predicts ${target} with a typical error (RMSE) of ${shown(error, 3)} on held-out rows`,
    testError === undefined
      ? `(R² ${explained(best.cv_r_squared)}).`
      : `and ${shown(testError, 3)} on the test rows (R² ${explained(best.test_r_squared)}).`,
    againstTheMean(best),
    testError === undefined
      ? "Trust the held-out error, and not the error on the rows that were fitted."
      : "Trust the test error, because the held-out rows were also used to choose the method.",
    close.length > 0 && `On the held-out rows, ${listed(close)} came within one standard error of it.`,
  ];
}

function againstTheMean(best) {
  const p = best.p_value;
  if (failsTheTest(best)) return "There the mean of the other rows does at least as well.";
  if (typeof p !== "number") return "";
  const size = p < 0.001 ? "p < 0.001" : `p = ${shown(p, 2)}`;
  return p <= SIGNIFICANT ? `That beats the mean (${size}).` : `Its lead over the mean could be chance (${size}).`;
}

export function comparisonReport({ methods, best, skipped, plots, test_rows: testRows }, { fitWith }) {
  const others = methods.filter(({ method }) => method !== best && method !== "mean");
  const table = listing({
    title: "On the same folds",
    fileName: "comparison",
    columns: [
      { name: "Method", values: methods.map(({ method }) => methodName(method)) },
      { name: "Held-out error", values: methods.map((each) => each.cv_rmse) },
      { name: "± SE", values: methods.map((each) => each.cv_se) },
      { name: "Held-out R²", values: methods.map((each) => each.cv_r_squared ?? null), format: explained },
      { name: "Test error", values: testRows && methods.map((each) => each.test_rmse) },
      { name: "Test R²", values: testRows && methods.map((each) => each.test_r_squared ?? null), format: explained },
      { name: "p against the mean", values: methods.map((each) => each.p_value ?? null), format: (p) => shown(p, 2) },
      { name: "Setting", values: methods.map(settingOf) },
    ],
    order: orderBy(methods.length, (row) => methods[row].cv_rmse),
    isMarked: (row) => methods[row].method === best,
  });
  const whyNot = ({ method, reason }) =>
    disclosure(`${methodName(method)} could not be fitted`, paragraph("hint", reason));
  const alternatives = others.map(({ method }) => button(methodName(method), () => fitWith(method)));
  return [
    table,
    skipped.map(whyNot),
    others.length > 0 && buttonRow(element("span", { class: "hint" }, "Use another:"), alternatives),
    gallery(plots),
  ];
}
