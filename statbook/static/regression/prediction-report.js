// Predictions, with their intervals and flags.

import { paragraph } from "../shared/dom.js";
import { counted, percent, shown, shownWithin } from "../shared/format.js";
import { listing } from "../shared/listing.js";
import { rowColumns } from "./rows.js";

const ROUNDING = 1e-9; // of the error: the training rows' bias is 0, but for this

export function predictionReport(answer, inputs, view, tableFormat) {
  const { predictions, level, skipped_rows: skipped } = answer;
  const predicted = predictions[0].values.length - skipped.length;
  const intervals = level
    ? `Each comes with a ${percent(level)} prediction interval.`
    : "This model holds no measure of its uncertainty, so there are no intervals or flags.";
  return [
    paragraph("figure", `${counted(predicted, "row")} predicted`),
    paragraph("sentence", [intervals, ...predictions.filter(({ rmse }) => rmse !== undefined).map(score)].join(" ")),
    paragraph("hint", inputs),
    skipped.length > 0 &&
      paragraph("warning", `No prediction for ${counted(skipped.length, "row")}. The note beside each says why.`),
    view.warnings(answer.warnings),
    predictionsListing(answer, tableFormat),
  ];
}

function score({ target, rmse, bias }) {
  const offset = shown(Math.abs(bias) < ROUNDING * rmse ? 0 : bias, 3);
  return `Against the true ${target}, the typical error (RMSE) is ${shown(rmse, 3)} and the bias ${offset}.`;
}

function predictionsListing({ predictions, level, outside, rows, skipped_rows: skipped }, tableFormat) {
  const notes = predictions[0].values.map((_, row) => (outside?.[row] ? "Unlike the training rows" : ""));
  for (const { row, reason } of skipped) notes[row] = reason;
  const columnsOf = ({ target, values, lower, upper, observed }) => {
    const ending = `${percent(level)}${predictions.length > 1 ? ` of ${target}` : ""}`;
    const first = values.findIndex((value) => value !== null);
    const format = lower ? shownWithin(values[first] - lower[first]) : (value) => shown(value, 6);
    return [
      { name: `Predicted ${target}`, values, format },
      { name: `Lower ${ending}`, values: lower, format },
      { name: `Upper ${ending}`, values: upper, format },
      { name: `Observed ${target}`, values: observed, format },
    ];
  };
  return listing({
    title: "Predictions",
    fileName: "predictions",
    columns: [
      ...rowColumns(rows, notes.length, tableFormat),
      ...predictions.flatMap(columnsOf),
      { name: "Note", values: notes },
    ],
    isMarked: (row) => notes[row] !== "",
  });
}
