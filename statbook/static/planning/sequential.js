// The Sequential looks tool: the hurdle at each look at a growing sample.

import { asQuery, call } from "../shared/api.js";
import { chart } from "../shared/chart.js";
import { doubtAboutLevel } from "../shared/confidence.js";
import { curlPanel } from "../shared/curl.js";
import { paragraph } from "../shared/dom.js";
import { valuesIn } from "../shared/fields.js";
import { counted, percent, shown } from "../shared/format.js";
import { listing } from "../shared/listing.js";
import { gallery } from "../shared/plots.js";
import { View } from "../shared/view.js";

const view = new View("sequential", answer);
export const sequential = { open: () => view.submit() };
view.form.addEventListener("change", ({ target }) => target.matches("select") && view.submit());

async function answer(signal) {
  const { spacing, ...inputs } = view.answers.over(valuesIn(view.form));
  const request = { path: "v1/multiple-testing/sequential", query: asQuery(Object.entries(inputs)) };
  const found = await call(request, signal);
  const { critical_values: hurdles, p_thresholds: p, alpha_spent: spent, information } = found;
  const statistic = inputs.tail === "upper" ? "z" : "|z|";
  const sentences = [
    `Stop and reject at the first look whose ${statistic} passes its hurdle.`,
    hurdles.length > 1 && `At the first, that takes ${statistic} ≥ ${shown(hurdles[0])}, or p ≤ ${shown(p[0], 3)}.`,
    `At the last, it takes p ≤ ${shown(p.at(-1), 3)}.`,
    `If there is no effect, the chance of a false alarm in ${counted(hurdles.length, "look")}`,
    `is ${percent(spent.at(-1), 3)}.`,
  ];
  const columns = [
    { name: "Look", values: hurdles.map((_, look) => look + 1), format: String },
    { name: "Share of the sample", values: information, format: (share) => percent(share, 3) },
    { name: `Hurdle for ${statistic}`, values: hurdles },
    { name: "Hurdle for p", values: p },
    { name: "α spent so far", values: spent },
  ];
  return [
    paragraph("figure", `${statistic} ≥ ${shown(hurdles.at(-1))} at the last look`),
    paragraph("sentence", sentences.filter(Boolean).join(" ")),
    paragraph("hint", `${view.fields.boundary.selectedOptions[0].text}, at the ${percent(inputs.alpha)} level.`),
    doubtAboutLevel(view, inputs.alpha),
    listing({ title: "Looks", fileName: "looks", columns }),
    gallery([{ name: "boundaries", svg: boundaries(found, inputs.tail === "upper") }]),
    curlPanel(request),
  ];
}

function boundaries({ critical_values: hurdles, information }, isOneSided) {
  const lines = (isOneSided ? [1] : [1, -1]).map((sign) => hurdles.map((z, look) => [information[look], sign * z]));
  const heights = [0, ...lines.flat().map(([, z]) => z)];
  return chart({
    title: "The hurdle at each look",
    remark: `The test goes on while z is ${isOneSided ? "below" : "between"} the dots.`,
    x: { label: "Share of the sample", least: 0, most: 1, format: percent },
    y: { label: "z", least: 1.1 * Math.min(...heights), most: 1.1 * Math.max(...heights, 1) },
    lines,
    marked: lines.flat(),
  });
}
