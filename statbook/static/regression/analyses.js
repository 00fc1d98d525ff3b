// From the Regression form's choices to requests, and from their answers to a result.

import { call, Mistake } from "../shared/api.js";
import { curlPanel } from "../shared/curl.js";
import { element } from "../shared/dom.js";
import { collinearityReport } from "./collinearity-report.js";
import { comparisonReport, comparisonSummary } from "./comparison-report.js";
import { curvesReport } from "./curves-report.js";
import { fitDetails, fitSummary, modelButtons, outlierWarning } from "./fit-report.js";
import { useFit } from "./predict.js";

/**
 * A job has the `method` and the `target`; `body`, the other fields of the request; the `view`, its `signal`, and the
 * `tableName` and `format`; and `fitWith(method)`, which chooses another method in the form.
 */
export function analyse(job) {
  return ({ compare, collinearity, curves }[job.method] ?? fit)(job);
}

async function ask({ signal }, operation, body) {
  const request = { path: `v1/regression/${operation}`, body };
  const answer = await call(request, signal);
  signal.throwIfAborted();
  return { answer, curl: curlPanel(request) };
}

/** `held_out` makes every fit cross-validate, and `uncertainty` gives its predictions their intervals. */
async function fitModel(job, method, body) {
  const include = ["fitted", "held_out", "rows", "plots"];
  const fitIncluding = (...more) =>
    ask(job, method, { targets: [job.target], include: [...include, ...more], ...body });
  // Least squares through every point has no intervals, but it is still a fit.
  const fitted = await fitIncluding("uncertainty").catch((error) => {
    if (error.field === "include") return fitIncluding();
    throw error;
  });
  useFit(fitted.answer, job.tableName);
  return fitted;
}

async function fit(job) {
  const { answer, curl } = await fitModel(job, job.method, job.body);
  return [
    fitSummary(answer, job),
    modelButtons(answer.model),
    job.view.warnings(answer.warnings),
    outlierWarning(answer, job),
    fitDetails(answer, job),
    curl,
  ];
}

async function compare(job) {
  const { answer, curl } = await ask(job, "compare", { targets: [job.target], include: ["plots"], ...job.body });
  const best = await fitBest(job, answer.best);
  return [
    comparisonSummary(answer, job),
    best.buttons,
    job.view.warnings(distinct([...answer.warnings, ...best.warnings])),
    best.outliers,
    comparisonReport(answer, job),
    best.report,
    curl,
  ];
}

/** On all the rows, the test rows included. If that fails, the comparison still stands. */
async function fitBest(job, method) {
  if (method === "mean") return { warnings: [] };
  try {
    const { answer } = await fitModel(job, method, { ...job.body, test_fraction: undefined });
    const heading = element("h2", {}, "The best method, fitted to all rows");
    const report = [heading, fitSummary(answer, job).slice(1), fitDetails(answer, job)];
    const outliers = outlierWarning(answer, job);
    return { buttons: modelButtons(answer.model), warnings: answer.warnings, outliers, report };
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    return { warnings: [{ message: `The best method could not be fitted on its own. ${error.message}` }] };
  }
}

function distinct(warnings) {
  return [...new Map(warnings.map((warning) => [warning.message, warning])).values()];
}

async function collinearity(job) {
  const { answer, curl } = await ask(job, "collinearity", job.body);
  return [collinearityReport(answer, job), curl];
}

async function curves(job) {
  const { answer, curl } = await ask(job, "curves", { y_column: job.target, include: ["plots"], ...job.body });
  return [curvesReport(answer, job), curl];
}
