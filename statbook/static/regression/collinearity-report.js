// How collinear the features are, and which to drop.

import { paragraph } from "../shared/dom.js";
import { listed, shown } from "../shared/format.js";
import { listing, orderBy } from "../shared/listing.js";
import { inputsOf } from "./names.js";

const SEVERITIES = { weak: "Weak", strong: "Strong", severe: "Severe" };

export function collinearityReport(answer, job) {
  const toDrop = answer.elimination.map(({ feature }) => feature);
  const advice = toDrop.length
    ? `Dropping ${listed(toDrop)} would bring every variance inflation factor (VIF) to 10 or less.`
    : "No variance inflation factor (VIF) is above 10.";
  const condition = shown(answer.condition_number ?? Infinity);
  return [
    paragraph("figure", `${SEVERITIES[answer.severity]} collinearity`),
    paragraph("sentence", `The condition number of the features' correlations is ${condition}. ${advice}`),
    paragraph("hint", inputsOf(job, answer.n_rows)),
    job.view.warnings(answer.warnings),
    inflation(answer, toDrop),
    answer.dependencies.length > 0 && dependencies(answer.dependencies),
  ];
}

function inflation({ feature_names: names, vif }, toDrop) {
  const steps = new Map(toDrop.map((name, step) => [name, step + 1]));
  return listing({
    title: "Variance inflation",
    fileName: "collinearity",
    columns: [
      { name: "Feature", values: names },
      { name: "VIF", values: vif, format: (value) => (value === null ? "∞ or constant" : shown(value)) },
      { name: "Dropped at step", values: names.map((name) => steps.get(name) ?? null), format: (step) => step ?? "" },
    ],
    order: orderBy(names.length, (row) => -(vif[row] ?? Infinity)),
    isMarked: (row) => steps.has(names[row]),
  });
}

function dependencies(found) {
  const term = (name, weight) => `${weight < 0 ? "−" : "+"} ${shown(Math.abs(weight), 3)} ${name}`;
  const combination = ({ features, weights }) =>
    features.map((name, at) => term(name, weights[at])).join(" ").replace(/^\+ /, "");
  return listing({
    title: "Combinations that are nearly 0",
    fileName: "dependencies",
    columns: [
      { name: "Standardised features", values: found.map(combination) },
      { name: "Variance", values: found.map(({ eigenvalue }) => eigenvalue) },
    ],
  });
}
