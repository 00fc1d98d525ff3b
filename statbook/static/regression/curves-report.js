// Curves in one predictor, the closest first.

import { disclosure, paragraph } from "../shared/dom.js";
import { counted, percent, shown } from "../shared/format.js";
import { listing } from "../shared/listing.js";
import { gallery } from "../shared/plots.js";

export function curvesReport({ curves, skipped, warnings, plots, n_rows: rows }, { target, body, view, tableName }) {
  const [best] = curves;
  const values = best.parameters.map((value, at) => `${parameterName(best, at)} = ${shown(value)}`).join(", ");
  const estimation = body.estimation === "nonlinear" ? "nonlinear least squares" : "least squares on a linearised form";
  const whyNot = ({ reason }) => paragraph("hint", view.inPageWords(reason));
  return [
    paragraph("figure", `The ${best.family} curve is closest`),
    paragraph("sentence", `${best.equation}, with ${values}. Its R² is ${percent(best.r_squared, 4)}.`),
    paragraph(
      "hint",
      `${target} (y) against ${body.x_column} (x), in ${counted(rows, "row")} of ${tableName}, by ${estimation}. `,
      "No rows are held out, so curves with more parameters look better than they predict.",
    ),
    view.warnings(warnings),
    gallery(plots),
    curvesListing(curves, body.x_new ?? []),
    skipped.length > 0 && disclosure("Curves that these data don't allow", skipped.map(whyNot)),
  ];
}

function parameterName({ family }, at) {
  return family === "logistic" && at === 2 ? "u" : `b${at}`;
}

function curvesListing(curves, newX) {
  const column = (name, valueOf) => ({ name, values: curves.map((curve) => valueOf(curve) ?? null) });
  const places = [...Array(Math.max(...curves.map(({ parameters }) => parameters.length))).keys()];
  return listing({
    title: "Curves",
    fileName: "curves",
    columns: [
      column("Family", (curve) => curve.family),
      column("Equation", (curve) => curve.equation),
      column("R²", (curve) => curve.r_squared),
      column("SSE", (curve) => curve.sse),
      ...newX.map((x, at) => column(`y at ${x}`, (curve) => curve.predictions[at])),
      ...places.map((at) => column(`b${at}`, (curve) => curve.parameters[at])),
      ...places.map((at) => column(`SE of b${at}`, (curve) => curve.std_errors[at])),
    ],
  });
}
