// A fit, for reading: its held-out error first, then its plots, coefficients and rows.

import { disclosure, paragraph } from "../shared/dom.js";
import { counted, explained, listed, shown, shownWithin } from "../shared/format.js";
import { listing, orderBy } from "../shared/listing.js";
import { gallery } from "../shared/plots.js";
import { foldsOf, inputsOf, modelName } from "./names.js";
import { rowColumns } from "./rows.js";

const MOST_IN_TABLE_ORDER = 20; // a longer list of coefficients starts with the largest

/** A headline, a sentence, and a line on the inputs. */
export function fitSummary(answer, job) {
  if (job.body.absorb) return withinSummary(answer, job);
  const { model, fits: [fit], cv } = answer;
  const { penalty, components, select } = job.body;
  const isTuned = model.method !== "ols" && penalty === undefined && components === undefined;
  const rule = select === "one_se" ? "the one-standard-error rule" : "cross-validation";
  const sentences = [
    `${modelName(model)}${isTuned ? `, chosen by ${rule},` : ""} predicts ${fit.target}`,
    `with a typical error (RMSE) of ${shown(fit.cv_rmse, 3)} on held-out rows.`,
    `On the rows it was fitted to, the error is ${shown(fit.rmse, 3)} and R² is ${explained(fit.r_squared)}.`,
    model.method === "lasso" && featuresKept(model),
  ];
  return [
    paragraph("figure", `Held-out error ${shown(fit.cv_rmse, 3)}`),
    paragraph("sentence", sentences.filter(Boolean).join(" ")),
    paragraph("hint", `${inputsOf(job, answer)} ${foldsOf(cv, job.body)}`, leastSquaresOptions(job.body)),
  ];
}

function withinSummary(answer, job) {
  const [{ target, within_r_squared: within, r_squared: overall }] = answer.fits;
  const sentences = [
    `With the effects of ${listed(job.body.absorb)} absorbed, the features explain ${explained(within)} of the`,
    `variation that is left in ${target}. Together with those effects, they explain ${explained(overall)}.`,
  ];
  return [
    paragraph("figure", `Within R² ${explained(within)}`),
    paragraph("sentence", sentences.join(" ")),
    paragraph("hint", `${inputsOf(job, answer)} No rows are held out.`, leastSquaresOptions(job.body)),
  ];
}

function leastSquaresOptions({ se_type: errors, cluster_column: clusters, weight_column: weights }) {
  const kind = clusters ? `clustered by ${clusters}` : errors?.toUpperCase();
  return [kind && ` Standard errors are ${kind}.`, weights && ` Rows are weighted by ${weights}.`];
}

function featuresKept({ equations: [{ coefficients }] }) {
  return `It keeps ${coefficients.filter(Boolean).length} of ${counted(coefficients.length, "term")}.`;
}

export function fitDetails(answer, { reading: { format } }) {
  const outliers = answer.fits[0].outlying_rows?.length;
  const rowsTitle = `Each row's prediction${outliers ? ` (${counted(outliers, "outlier")})` : ""}`;
  const [plots, table] = [gallery(answer.plots), coefficients(answer)];
  return [
    answer.model.method === "ols" ? [table, plots] : [plots, table], // least squares is run for its coefficients
    disclosure(rowsTitle, eachRow(answer, format)),
    answer.cv?.grid.length > 1 && disclosure("Each setting's error", eachSetting(answer)),
  ];
}

function coefficients({ model, fits: [fit], vip }) {
  const [{ intercept, coefficients: slopes }] = model.equations;
  const isAbsorbed = fit.terms?.length === slopes.length;
  const withIntercept = (first, rest) => (isAbsorbed ? rest : [first, ...rest]);
  const standardised = withIntercept(null, fit.standardized_coefficients);
  const names = withIntercept("(intercept)", model.feature_names);
  const order = orderBy(names.length, (row) => -Math.abs(standardised[row] ?? Infinity));
  // A panel's many dummy variables would bury the few slopes that least squares was run for.
  const isDummy = (row) => model.categories.some(({ column }) => names[row].startsWith(`${column}=`));
  if (model.method === "ols") order.sort((a, b) => isDummy(a) - isDummy(b));
  return listing({
    title: "Coefficients",
    fileName: "coefficients",
    columns: [
      { name: "Feature", values: names },
      { name: "Coefficient", values: withIntercept(intercept, slopes) },
      { name: "Standardised", values: standardised },
      { name: "Standard error", values: fit.std_errors },
      { name: "t", values: fit.t_values },
      { name: "p", values: fit.p_values },
      { name: "Lower 95%", values: fit.ci_lower },
      { name: "Upper 95%", values: fit.ci_upper },
      { name: "VIP", values: vip && [null, ...vip] },
    ],
    order: slopes.length > MOST_IN_TABLE_ORDER ? order : undefined,
  });
}

/** A row that was left out keeps its place, so that the download lines up with the user's table. */
function eachRow({ fits: [fit], rows, dropped_rows: droppedRows }, tableFormat) {
  const [dropped, outlying] = [new Set(droppedRows), new Set(fit.outlying_rows)];
  const sent = [...Array(fit.fitted.length + dropped.size).keys()];
  const withGaps = (values) => {
    const used = values.values();
    return sent.map((row) => (dropped.has(row) ? null : used.next().value));
  };
  // The sum is off in its last digits, which a spreadsheet would show.
  const observed = fit.fitted.map((value, row) => Number((value + fit.residuals[row]).toPrecision(13)));
  const heldOutErrors = fit.held_out?.map((value, row) => (value === null ? null : observed[row] - value));
  const errors = withGaps(heldOutErrors ?? fit.residuals);
  const format = shownWithin(fit.cv_rmse ?? fit.rmse);
  const noteOn = (row) => (dropped.has(row) ? "Left out" : outlying.has(row) ? "Outlier" : "");
  return listing({
    title: "Rows",
    fileName: "rows",
    columns: [
      ...rowColumns(rows, sent.length, tableFormat),
      { name: "Observed", values: withGaps(observed), format },
      { name: "Fitted", values: withGaps(fit.fitted), format },
      { name: "Held-out prediction", values: fit.held_out && withGaps(fit.held_out), format },
      { name: fit.held_out ? "Held-out error" : "Residual", values: errors },
      { name: "Note", values: sent.map(noteOn) },
    ],
    order: orderBy(sent.length, (row) => errors[row] && -Math.abs(errors[row])),
    isMarked: (row) => outlying.has(row),
  });
}

function eachSetting({ cv: { grid, curves: [curve] }, penalty, components }) {
  const setting = components === undefined ? { name: "λ" } : { name: "Components", format: String };
  return listing({
    title: "Cross-validation",
    fileName: "cross-validation",
    columns: [
      { ...setting, values: grid },
      { name: "Held-out error", values: curve.rmsep },
      { name: "Its square", values: curve.mse },
      { name: "Standard error of that", values: curve.se },
    ],
    isMarked: (row) => grid[row] === (penalty ?? components),
  });
}
