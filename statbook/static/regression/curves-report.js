// Curves in one predictor.

import { disclosure, paragraph } from "../shared/dom.js";
import { explained, listed, shown } from "../shared/format.js";
import { listing, orderBy } from "../shared/listing.js";
import { gallery } from "../shared/plots.js";
import { cautions } from "./cautions.js";
import { rowsUsed } from "./names.js";

export function curvesReport(answer, job) {
  const { curves, skipped, plots } = answer;
  const { target, body, tableName } = job;
  const best = curves.find(({ family }) => family === answer.best);
  const estimation = body.estimation === "nonlinear" ? "nonlinear least squares" : "least squares on a linearised form";
  const whyNot = ({ reason }) => paragraph("hint", reason);
  return [
    paragraph("figure", `The ${best.family} curve does best`),
    paragraph("sentence", `${best.fitted_equation}. Its R² is ${explained(best.r_squared, 4)}.`),
    body.x_new?.length > 0 && paragraph("sentence", forecast(best, job)),
    paragraph(
      "hint",
      `${target} (y) against ${body.x_column} (x), in ${rowsUsed(answer)} of ${tableName}, by ${estimation}. `,
      "No rows are held out. The best curve has the least AICc, which charges for each parameter, as R² does not.",
    ),
    cautions([answer], job),
    gallery(plots),
    curvesListing(curves, best, body.x_new ?? []),
    skipped.length > 0 && disclosure("Curves that these data don't allow", skipped.map(whyNot)),
  ];
}

function forecast({ predictions }, { target, body }) {
  const valueAt = (x, at) => `${predictions[at] === null ? "no value" : shown(predictions[at], 6)} at ${x}`;
  return `For ${target} it forecasts ${listed(body.x_new.map(valueAt))}.`;
}

function curvesListing(curves, best, newX) {
  const column = (name, valueOf, format) => ({ name, format, values: curves.map((curve) => valueOf(curve) ?? null) });
  const places = [...Array(Math.max(...curves.map(({ parameters }) => parameters.length))).keys()];
  return listing({
    title: "Curves",
    fileName: "curves",
    columns: [
      column("Family", (curve) => curve.family),
      column("Equation", (curve) => curve.fitted_equation),
      column("R²", (curve) => curve.r_squared, (share) => explained(share, 4)),
      column("SSE", (curve) => curve.sse),
      column("AICc", (curve) => curve.aicc),
      ...newX.map((x, at) => column(`y at ${x}`, (curve) => curve.predictions[at], (y) => shown(y, 6))),
      column("Formula", (curve) => curve.equation),
      curves.some((curve) => curve.x_origin) ? column("Origin of x", (curve) => curve.x_origin, String) : {},
      // Far from x = 0 the terms nearly cancel, and rounded parameters would give another curve.
      ...places.map((at) => column(`b${at}`, (curve) => curve.parameters[at], (value) => value ?? shown(null))),
      ...places.map((at) => column(`SE of b${at}`, (curve) => curve.std_errors[at])),
    ],
    order: orderBy(curves.length, (row) => curves[row].aicc),
    isMarked: (row) => curves[row] === best,
  });
}
