// The methods side by side.

import { button, buttonRow, disclosure, element, paragraph } from "../shared/dom.js";
import { counted, listed, shown } from "../shared/format.js";
import { listing, orderBy } from "../shared/listing.js";
import { gallery } from "../shared/plots.js";
import { foldsOf, inputsOf, methodName, modelName, settingOf } from "./names.js";

export function comparisonSummary(answer, job) {
  const best = answer.methods.find(({ method }) => method === answer.best);
  const isClose = (other) => other !== best && other.cv_rmse <= best.cv_rmse + best.cv_se;
  const close = answer.methods.filter(isClose).map(({ method }) => methodName(method));
  const error = `a typical error (RMSE) of ${shown(best.cv_rmse, 3)} on held-out rows`;
  const sentences = [
    `${modelName(best)} predicts ${job.target} with ${error}.`,
    close.length > 0 && `Within one standard error of that, and so about as good: ${listed(close)}.`,
  ];
  const testRows = answer.test_rows ? ` The test has ${counted(answer.test_rows.length, "other row")}.` : "";
  return [
    paragraph("figure", best.method === "mean" ? "No method beats the mean" : `${methodName(best.method)} does best`),
    paragraph("sentence", sentences.filter(Boolean).join(" ")),
    paragraph("hint", `${inputsOf(job, answer.n_rows)} ${foldsOf(job.body.cv)}${testRows}`),
  ];
}

export function comparisonReport({ methods, best, skipped, plots, test_rows: testRows }, { view, fitWith }) {
  const others = methods.filter(({ method }) => method !== best && method !== "mean");
  const table = listing({
    title: "On the same folds",
    fileName: "comparison",
    columns: [
      { name: "Method", values: methods.map(({ method }) => methodName(method)) },
      { name: "Held-out error", values: methods.map((each) => each.cv_rmse) },
      { name: "± SE", values: methods.map((each) => each.cv_se) },
      { name: "Test error", values: testRows && methods.map((each) => each.test_rmse) },
      { name: "Setting", values: methods.map(settingOf) },
    ],
    order: orderBy(methods.length, (row) => methods[row].cv_rmse),
    isMarked: (row) => methods[row].method === best,
  });
  const whyNot = ({ method, reason }) =>
    disclosure(`${methodName(method)} could not be fitted`, paragraph("hint", view.inPageWords(reason)));
  const alternatives = others.map(({ method }) => button(methodName(method), () => fitWith(method)));
  return [
    element("div", { class: "beside" }, table, gallery(plots)),
    skipped.map(whyNot),
    others.length > 0 && buttonRow(element("span", { class: "hint" }, "Use another:"), alternatives),
  ];
}
