// A fit, for reading: a summary, warnings, plots and coefficients.

import { blobUrl, downloadButton, element, listing, shown } from "./dom.js";

const METHODS = { ols: "Least squares", ridge: "Ridge", lasso: "Lasso", pcr: "PCR", pls: "PLS" };
const PLOTS = {
  trace: "Coefficients along the penalty",
  cv: "Cross-validated error",
  scree: "Scree plot",
  scores: "Scores",
  loadings: "Loadings",
  vip: "Variable importance",
  predicted: "Predicted against observed",
  residuals: "Residuals",
};

export function report(answer) {
  const model = blobUrl(JSON.stringify(answer.model, null, 2), "application/json");
  return [
    element("p", { class: "sentence", role: "status" }, summary(answer)),
    ...answer.warnings.map(({ message }) => element("p", { class: "warning" }, message)),
    element("div", { class: "plots" }, answer.plots.map(picture)),
    coefficients(answer),
    element("div", { class: "buttons" }, downloadButton("Download the model", "model.json", model)),
  ];
}

function summary({ model, fits: [fit], n_rows, penalty, components, cv }) {
  let setting = "";
  if (penalty !== undefined) setting = ` with λ = ${shown(penalty, 3)}`;
  if (components !== undefined) setting = ` with ${components} component${components === 1 ? "" : "s"}`;
  if (cv) setting += ", chosen by cross-validation,";
  const heldOut = cv ? `, and ${shown(cv.curves[0].rmsep[cv.grid.indexOf(penalty ?? components)], 3)} on held-out rows` : "";
  const share = `${(100 * fit.r_squared).toFixed(1)}% of the variance of ${fit.target} in ${n_rows.toLocaleString("en")} rows`;
  return `${METHODS[model.method]}${setting} explains ${share}. Its typical error is ${shown(fit.rmse, 3)} on those rows${heldOut}.`;
}

/** As an image, in which nothing can run. */
function picture({ name, svg }) {
  const url = blobUrl(svg, "image/svg+xml");
  return element("a", { href: url, download: `${name}.svg`, title: "Download this plot" }, element("img", { src: url, alt: PLOTS[name] ?? name }));
}

function coefficients({ model, fits: [fit], vip }) {
  const [{ intercept, coefficients: slopes }] = model.equations;
  const columns = { Coefficient: [intercept, ...slopes], Standardised: [null, ...fit.standardized_coefficients] };
  if (fit.std_errors) Object.assign(columns, { "Standard error": fit.std_errors, t: fit.t_values, p: fit.p_values });
  if (vip) columns.VIP = [null, ...vip];
  const terms = ["(intercept)", ...model.feature_names];
  const cells = (row) => [terms[row], ...Object.values(columns).map((values) => shown(values[row]))];
  return listing("Coefficients", ["Feature", ...Object.keys(columns)], [...terms.keys()], cells);
}
