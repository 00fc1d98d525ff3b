// What a comparison found, in words: which method is best, whether it beats the benchmarks, and on which rows.

import { paragraph } from "../shared/dom.js";
import { counted, explained, listed, shown } from "../shared/format.js";
import { BENCHMARKS, foldsOf, inputsOf, methodName, modelName } from "./names.js";
import { rowRanges } from "./rows.js";

const SIGNIFICANT = 0.05;
const SAME_BUT_FOR_ROUNDING = 1 - 1e-12;

export function comparisonSummary(answer, job) {
  const { methods } = answer;
  const best = methods.find(({ method }) => method === answer.best);
  const benchmarks = methods.filter(({ method }) => method in BENCHMARKS);
  const isBenchmark = benchmarks.includes(best);
  const sentences = isBenchmark ? aboutBenchmark(best, job) : aboutTheBest(best, methods, benchmarks, job);
  return [
    paragraph("figure", verdict(best, benchmarks)),
    paragraph("sentence", [...sentences, whyItStands(best, methods)].filter(Boolean).join(" ")),
    paragraph("hint", [inputsOf(job, answer), foldsOf(answer.cv, job.body), aboutTestRows(answer, job)].join(" ")),
  ];
}

/** A method's name within a sentence. */
function called({ method }) {
  return method in BENCHMARKS ? methodName(method).toLowerCase() : methodName(method);
}

/** `error` is `cv_rmse` or `test_rmse`. With no test rows, nothing is unbeaten on them. */
function unbeaten(entry, benchmarks, error) {
  return benchmarks.find((benchmark) => entry[error] >= SAME_BUT_FOR_ROUNDING * benchmark[error]);
}

function verdict(best, benchmarks) {
  if (benchmarks.includes(best)) return `No method clearly beats ${called(best)}`;
  const lostTo = unbeaten(best, benchmarks, "test_rmse");
  return `${called(best)} ${lostTo ? `does not beat ${called(lostTo)} on the test rows` : "does best"}`;
}

function aboutBenchmark({ method, cv_rmse: error, test_rmse: testError }, { target }) {
  return [
    `${methodName(method)} of ${target} predicts held-out rows with a typical error (RMSE) of ${shown(error, 3)},`,
    "and no method does better by more than chance would allow.",
    testError !== undefined && `On the test rows, which played no part in that choice, it is ${shown(testError, 3)}.`,
  ];
}

function aboutTheBest(best, methods, benchmarks, { target }) {
  const { cv_rmse: error, test_rmse: testError } = best;
  const isUseful = (each) => !unbeaten(each, benchmarks, "cv_rmse") && !unbeaten(each, benchmarks, "test_rmse");
  const isClose = (other) => other !== best && other.cv_rmse <= error + best.cv_se && isUseful(other);
  const close = isUseful(best) ? methods.filter(isClose).map(called) : [];
  return [
    `${modelName(best)} predicts ${target} with a typical error (RMSE) of ${shown(error, 3)} on held-out rows`,
    testError === undefined
      ? `(R² ${explained(best.cv_r_squared)}).`
      : `and ${shown(testError, 3)} on the test rows (R² ${explained(best.test_r_squared)}).`,
    againstBenchmarks(best, benchmarks),
    testError === undefined
      ? "Trust the held-out error, and not the error on the rows that were fitted."
      : "Trust the test error, because the held-out rows were also used to choose the method.",
    close.length > 0 && `On the held-out rows, ${listed(close)} came within one standard error of it.`,
  ];
}

function againstBenchmarks(best, benchmarks) {
  const lostTo = unbeaten(best, benchmarks, "test_rmse");
  if (lostTo) return `There ${called(lostTo)} does at least as well, with ${shown(lostTo.test_rmse, 3)}.`;
  const last = benchmarks.find(({ method }) => method === "last");
  const lead = aboutLead(best.p_value, listed(benchmarks.map(called)));
  return last ? `${lead} The last value's error is ${shown(last.test_rmse ?? last.cv_rmse, 3)}.` : lead;
}

function aboutLead(p, rivals) {
  if (typeof p !== "number") return `One row, group or period is too few to test its lead over ${rivals}.`;
  const size = p < 0.001 ? "p < 0.001" : `p = ${shown(p, 2)}`;
  return p <= SIGNIFICANT ? `That beats ${rivals} (${size}).` : `Its lead over ${rivals} could be chance (${size}).`;
}

/** Said only if the test rows favour another method by enough to show. */
function whyItStands(best, methods) {
  if (best.test_rmse === undefined) return "";
  const favoured = methods.reduce((one, other) => (other.test_rmse < one.test_rmse ? other : one));
  const [error, own] = [favoured, best].map(({ test_rmse: each }) => shown(each, 3));
  if (error === own) return "";
  const reason = "choosing by the test rows would use them up, and their error would then flatter the winner";
  return `The test rows favour ${called(favoured)}, with ${error}. The choice of the folds stands, because ${reason}.`;
}

function aboutTestRows({ test_rows: tested, rows, cv }, { reading }) {
  if (!tested) return "";
  const how = { forward: "the latest", groups: "in whole groups" }[cv.method] ?? "drawn at random";
  return `The test has ${counted(tested.length, "other row")}, ${how}: ${rowRanges(rows, tested, reading.format)}.`;
}
