// From the Regression form's choices to requests, and from their answers to a result.

import { call, Mistake } from "../shared/api.js";
import { figuresDownload } from "../shared/csv.js";
import { curlPanel } from "../shared/curl.js";
import { button, buttonRow, element } from "../shared/dom.js";
import { cautions } from "./cautions.js";
import { collinearityReport } from "./collinearity-report.js";
import { comparisonReport } from "./comparison-report.js";
import { curvesReport } from "./curves-report.js";
import { fitDetails, fitSummary } from "./fit-report.js";
import { BENCHMARKS } from "./names.js";
import { modelButtons, offerFit } from "./predict.js";
import { comparisonSummary } from "./verdict.js";

/**
 * A job has the `method` and the `target`; the request's `body`; the chosen `features`; the `view` and its `signal`;
 * the table's `reading` and `tableName`; and `fitWith(method)`, which chooses another method in the form.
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

/** `uncertainty` gives a model's predictions their intervals. Least squares through every point has none. */
function askWithUncertainty(job, operation, body, include) {
  return ask(job, operation, { include: [...include, "uncertainty"], ...body }).catch((error) => {
    if (error.field === "include") return ask(job, operation, { ...body, include });
    throw error;
  });
}

/** `held_out` makes every fit cross-validate, which one with absorbed effects can't. */
function fitModel(job, method, body) {
  if (body.absorb) return ask(job, method, { include: ["fitted", "rows", "plots"], ...body });
  return askWithUncertainty(job, method, body, ["fitted", "held_out", "rows", "plots"]);
}

async function fit(job) {
  const { answer, curl } = await fitModel(job, job.method, job.body);
  const fitted = { model: answer.model, rows: answer.n_rows, tableName: job.tableName };
  offerFit(fitted);
  return [
    fitSummary(answer, job),
    modelButtons(fitted),
    cautions([answer], job),
    fitDetails(answer, job),
    figuresDownload("fit", answer, answer.fits[0]),
    curl,
  ];
}

async function compare(job) {
  // With a test set, the compared model is another than the one fitted to all rows, so it needs intervals of its own.
  const hasTest = "test_fraction" in job.body || "test_rows" in job.body;
  const include = ["rows", "plots"];
  const { answer, curl } = await (hasTest
    ? askWithUncertainty(job, "compare", job.body, include)
    : ask(job, "compare", { include, ...job.body }));
  const refit = await (answer.best in BENCHMARKS ? outliersOfRunnerUp(job, answer) : fitToAllRows(job, answer.best));
  const { tableName } = job;
  const onAllRows = refit.model && { model: refit.model, rows: refit.n_rows, tableName };
  const best = answer.methods.find(({ method }) => method === answer.best);
  const compared = { model: best.model, rows: answer.n_rows, tableName };
  const inHeadline = (hasTest ? answer.best === "last" && (await latestValue(job)) : onAllRows) || compared;
  offerFit(inHeadline);
  return [
    comparisonSummary(answer, job),
    modelButtons(inHeadline),
    cautions([answer, refit], job),
    comparisonReport(answer, job),
    onAllRows && [
      element("h2", {}, `The best method, fitted to all rows${hasTest ? ", the test rows included" : ""}`),
      fitSummary(refit, job).slice(1),
      hasTest && modelButtons(onAllRows, { predict: "Predict with this fit", download: "Download this fit" }),
      fitDetails(refit, job),
      buttonRow(button("Open this fit alone, with its own call", () => job.fitWith(answer.best))),
    ],
    figuresDownload("best-method", answer, best, ...answer.methods.map(errorsByName)),
    curl,
  ];
}

/** The last value before the test rows is stale, and no forecast. */
async function latestValue(job) {
  const { test_fraction, test_rows, ...body } = job.body;
  const { answer } = await ask(job, "compare", body);
  const last = answer.methods.find(({ method }) => method === "last");
  return last && { model: last.model, rows: answer.n_rows, tableName: job.tableName };
}

function errorsByName({ method, cv_rmse: error, test_rmse: testError }) {
  return { [`${method}_cv_rmse`]: error, ...(testError !== undefined && { [`${method}_test_rmse`]: testError }) };
}

/** If this fails, the comparison still stands. Its warnings lose their remedies, which a comparison may not take. */
async function fitToAllRows(job, method) {
  const { test_fraction, test_rows, methods, ...body } = job.body;
  try {
    const { answer } = await fitModel(job, method, body);
    return { ...answer, warnings: answer.warnings.map(({ code, message }) => ({ code, message })) };
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    return { warnings: [{ message: `The best method could not be fitted on its own. ${error.message}` }] };
  }
}

/** One mistyped value can be the whole reason that nothing beats the mean, and only a fit names such rows. */
async function outliersOfRunnerUp(job, { methods }) {
  const [runnerUp] = methods.filter(({ method }) => !(method in BENCHMARKS)).sort((a, b) => a.cv_rmse - b.cv_rmse);
  const { fits } = runnerUp ? await fitToAllRows(job, runnerUp.method) : {};
  return { fits, warnings: [] };
}

async function collinearity(job) {
  const { answer, curl } = await ask(job, "collinearity", { include: ["rows"], ...job.body });
  return [collinearityReport(answer, job), figuresDownload("condition", answer), curl];
}

async function curves(job) {
  const { answer, curl } = await ask(job, "curves", { y_column: job.target, include: ["plots"], ...job.body });
  return [curvesReport(answer, job), curl];
}
