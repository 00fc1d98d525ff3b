// What the page calls methods, settings and folds.

import { counted, inFull, shown } from "../shared/format.js";
import { TRANSFORMS } from "./transforms.js";

export const BENCHMARKS = { mean: "The mean", last: "The last value" };
const METHODS = { ...BENCHMARKS, ols: "Least squares", ridge: "Ridge", lasso: "Lasso", pcr: "PCR", pls: "PLS" };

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

/** How many rows an answer is from, and how many of the table's it leaves out. */
export function rowsUsed({ n_rows: used, dropped_rows: dropped = [] }) {
  return counted(used, "row") + (dropped.length ? ` (${inFull(dropped.length)} left out)` : "");
}

/** What a job was done on, in one line. */
export function inputsOf({ body, features, tableName }, answer) {
  const steps = body.transforms?.map(({ kind }) => TRANSFORMS[kind]).join(", then ");
  const sentences = [
    `From ${rowsUsed(answer)} and ${counted(features.names.length, "feature")} of ${tableName}.`,
    steps && `Transforms: ${steps}.`,
    body.standardize === false && "The features are not scaled.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/** How rows were held out. `cv` is the answer's, because by default the service chooses the folds. */
export function foldsOf({ method, folds, date_column: dates, kept_whole: keptWhole }, body) {
  const { group_column: groups, gap } = body.cv ?? {};
  const periods = dates ?? groups;
  const wholes = {
    replicates: "with their replicates",
    entities: `with the rest of their ${body.entity_column ?? "entity"}`,
    stretches: "in stretches of neighbouring rows",
  };
  const past = `each predicted from its past${gap ? `, with a gap of ${gap}` : ""}`;
  const ways = {
    kfold: `at random, in ${folds} folds`,
    loo: "one at a time",
    groups: `${wholes[keptWhole] ?? `in whole groups of ${groups}`}, in ${folds} folds`,
    forward: `in time order${periods ? ` by ${periods}` : ""}, in ${counted(folds, "fold")}, ${past}`,
  };
  return `Rows are held out ${ways[method]}.`;
}
