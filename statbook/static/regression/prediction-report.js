// Predictions, with their intervals and flags.

import { figuresDownload } from "../shared/csv.js";
import { paragraph } from "../shared/dom.js";
import { counted, percent, shown, shownWithin } from "../shared/format.js";
import { listing } from "../shared/listing.js";
import { rowColumns, rowNames } from "./rows.js";

const ROUNDING = 1e-9; // of the error: the training rows' bias is 0, but for this
const LAST_VALUE =
  "Whatever its date and features, each row gets the last value that was fitted, with no interval. In a panel, that " +
  "is its entity's own, or the last period's mean for a new entity.";

export function predictionReport(answer, inputs, job) {
  const { body: { model }, reading: { format: tableFormat }, view } = job;
  const { predictions, outside = [], rows, skipped_rows: skipped } = answer;
  const done = counted(predictions[0].values.length - skipped.length, "row");
  const areScores = model.method === "pca";
  const sentences = areScores
    ? ["Each score uses the means, scales and weights of the rows that the components were found in."]
    : [...aboutIntervals(answer, model), ...predictions.filter(({ rmse }) => rmse !== undefined).map(score)];
  const named = (some) => rowNames(rows, some, tableFormat);
  const flagged = [...outside.keys()].filter((row) => outside[row]);
  const withFlags = (note) =>
    note.code === "outside_rows" ? { message: `${note.message} The flags are on ${named(flagged)}.` } : note;
  return [
    paragraph("figure", `${done} ${areScores ? "scored" : "predicted"}`),
    paragraph("sentence", sentences.join(" ")),
    paragraph("hint", inputs),
    skipped.length > 0 &&
      paragraph("warning", `There is no result for ${named(skipped.map(({ row }) => row))}. The notes below say why.`),
    view.warnings(answer.warnings?.map(withFlags)),
    predictionsListing(answer, areScores, tableFormat),
    predictions[0].rmse !== undefined && figuresDownload("accuracy", predictions[0]),
  ];
}

function aboutIntervals({ level }, { method, equations: [{ coefficients }] }) {
  if (method === "last") return [LAST_VALUE];
  if (!level) return ["This model holds no measure of its uncertainty, so there are no intervals or flags."];
  const intervals = `Each comes with a ${percent(level)} prediction interval.`;
  if (method !== "lasso" || coefficients.every(Boolean)) return [intervals];
  return [intervals, "A lasso's flags check only the terms that it kept, so a row may be unusual in others unnoticed."];
}

function score({ target, rmse, bias }) {
  const offset = shown(Math.abs(bias) < ROUNDING * rmse ? 0 : bias, 3);
  return `Against the true ${target}, the typical error (RMSE) is ${shown(rmse, 3)} and the bias ${offset}.`;
}

function predictionsListing({ predictions, level, outside, rows, skipped_rows: skipped }, areScores, tableFormat) {
  const notes = predictions[0].values.map((_, row) => (outside?.[row] ? "Unlike the training rows" : ""));
  for (const { row, reason } of skipped) notes[row] = reason;
  const columnsOf = ({ target, values, lower, upper, observed }) => {
    const ending = `${percent(level)}${predictions.length > 1 ? ` of ${target}` : ""}`;
    const first = values.findIndex((value) => value !== null);
    const format = lower ? shownWithin(values[first] - lower[first]) : (value) => shown(value, 6);
    return [
      { name: areScores ? target : `Predicted ${target}`, values, format },
      { name: `Lower ${ending}`, values: lower, format },
      { name: `Upper ${ending}`, values: upper, format },
      { name: `Observed ${target}`, values: observed, format },
    ];
  };
  return listing({
    title: areScores ? "Scores" : "Predictions",
    fileName: areScores ? "scores" : "predictions",
    columns: [
      ...rowColumns(rows, notes.length, tableFormat),
      ...predictions.flatMap(columnsOf),
      { name: "Note", values: notes },
    ],
    isMarked: (row) => notes[row] !== "",
  });
}
