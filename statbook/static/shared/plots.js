// A result's plots, each of which is `{ name, svg }`.

import { disclosure, element } from "./dom.js";

const DESCRIPTIONS = {
  comparison: "The methods' held-out errors",
  curves: "Curves through the points",
  held_out: "Held-out predictions against observed",
  cv: "Cross-validated error",
  coefficients: "Coefficients",
  trace: "Coefficients along the penalty",
  vip: "Variable importance",
  scree: "Scree plot",
  residuals: "Residuals",
  predicted: "Predicted against observed",
  scores: "Scores",
  loadings: "Loadings",
  distances: "Distances from the model",
  power: "Power against the sample size",
  boundaries: "The hurdle at each look",
};
const SHOWN_AT_ONCE = 4; // the service sends the most telling first

export function gallery(plots = []) {
  const pictures = plots.map(picture);
  const grid = (some) => element("div", { class: "plots" }, some);
  const rest = pictures.splice(SHOWN_AT_ONCE);
  return [pictures.length > 0 && grid(pictures), rest.length > 0 && disclosure("More plots", grid(rest))];
}

/** As an image, in which nothing can run. The view releases its address along with the result. */
function picture({ name, svg }) {
  const url = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  const image = element("img", { src: url, alt: DESCRIPTIONS[name] ?? name });
  return element("a", { href: url, download: `${name}.svg`, title: "Download this plot" }, image);
}
