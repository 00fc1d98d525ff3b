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
export function inputsOf({ body, features, tableName }, rows) {
  const steps = body.transforms?.map(({ kind }) => TRANSFORMS[kind]).join(", then ");
  const sentences = [
    `From ${counted(rows, "row")} and ${counted(features.names.length, "feature")} of ${tableName}.`,
    steps && `Transforms: ${steps}.`,
    body.standardize === false && "The features are not scaled.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/** How rows were held out. `cv` is the answer's, because by default the service chooses the folds. */
export function foldsOf({ method, folds, date_column: dates }, { cv: { group_column: groups } = {} }) {
  const periods = dates ?? groups;
  const ways = {
    kfold: `at random, in ${folds} folds`,
    loo: "one at a time",
    groups: `${groups ? `in whole groups of ${groups}` : "with their replicates"}, in ${folds} folds`,
    forward: `in time order${periods ? ` by ${periods}` : ""}, in ${folds} folds, each predicted from its past`,
  };
  return `Rows are held out ${ways[method]}.`;
}
