// What the page calls methods, settings and folds.

import { counted, shown } from "../shared/format.js";
import { TRANSFORMS } from "./transforms.js";

const METHODS = { mean: "The mean", ols: "Least squares", ridge: "Ridge", lasso: "Lasso", pcr: "PCR", pls: "PLS" };

export function methodName(method) {
  return METHODS[method] ?? method;
}

/** "λ = 7.32" or "3 components", or "" for a method with nothing to set. */
export function settingOf({ penalty, components }) {
  if (typeof penalty === "number") return `λ = ${shown(penalty, 3)}`;
  return typeof components === "number" ? counted(components, "component") : "";
}

/** "Ridge with λ = 7.32". */
export function modelName(model) {
  return [methodName(model.method), settingOf(model)].filter(Boolean).join(" with ");
}

/** What a job was done on, in one line. */
export function inputsOf({ body, tableName }, rows) {
  const steps = body.transforms?.map(({ kind }) => TRANSFORMS[kind]).join(", then ");
  const sentences = [
    `From ${counted(rows, "row")} and ${counted(body.features.length, "feature")} of ${tableName}.`,
    steps && `Transforms: ${steps}.`,
    body.standardize === false && "The features are not scaled.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/** How a request's `cv` holds rows out. */
export function foldsOf({ method, group_column: column, folds } = {}) {
  const ways = {
    loo: "one at a time",
    groups: `in whole groups of ${column}`,
    forward: "in time order, each from its past",
  };
  return `Rows are held out ${ways[method] ?? "at random"}${folds ? `, in ${folds} folds` : ""}.`;
}
