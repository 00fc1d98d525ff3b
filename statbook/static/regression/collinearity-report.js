// How collinear the features are, and which to drop.

import { paragraph } from "../shared/dom.js";
import { listed, quoted, shown } from "../shared/format.js";
import { listing, orderBy } from "../shared/listing.js";
import { cautions } from "./cautions.js";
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
    paragraph("hint", inputsOf(job, answer)),
    aboutTarget(job),
    cautions([answer], job),
    inflation(answer, toDrop),
    answer.dependencies.length > 0 && dependencies(answer.dependencies),
  ];
}

/** The table may hold only predictors, so a column is left out as the target only if the user says so. */
function aboutTarget({ target, likelyTarget, features, view }) {
  if (target) return paragraph("hint", `The target, ${quoted(target)}, is left out.`);
  if (!features.names.includes(likelyTarget)) return null;
  const name = quoted(likelyTarget);
  const remedy = { description: `Take ${name} as the target`, fields: { targets: [likelyTarget] } };
  const sentence = `No column is left out as the target, so ${name} counts as a feature.`;
  return paragraph("warning", sentence, view.remedyButton(remedy));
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
