// The Power tool: the sample size, the power or the least effect, from the other two.

import { CatalogueForm, parameterControl } from "../book/catalogue-form.js";
import { call } from "../shared/api.js";
import { chart } from "../shared/chart.js";
import { doubtAboutLevel } from "../shared/confidence.js";
import { figuresDownload } from "../shared/csv.js";
import { curlPanel } from "../shared/curl.js";
import { disclosure, paragraph } from "../shared/dom.js";
import { inFull, percent, shown } from "../shared/format.js";
import { listing } from "../shared/listing.js";
import { gallery } from "../shared/plots.js";
import { View } from "../shared/view.js";

const ALL_BUT_CERTAIN = 0.999999;

const view = new View("power", answer);
const menu = view.fields.test;
export const power = new CatalogueForm(view, { list: "power_tests", menu, usual: "two-sample-t", controlsFor });

function controlsFor({ effect, counted, parameters }) {
  const given = (name, label, value, kind) => {
    const control = parameterControl({ name, label, kind }, { value, required: true });
    control.dataset.when = ["find", ...["effect", "n", "power"].filter((other) => other !== name)].join(" ");
    return control;
  };
  return [
    parameters.map((each) => parameterControl(each, each.required ? { value: each.example, required: true } : {})),
    given("effect", `Effect (${effect})`, "0.2"),
    given("n", `Sample size (${counted})`, "100", "integer"),
    given("power", "Power", "80%"),
  ];
}

async function answer(signal) {
  const test = await power.chosen(signal);
  const query = Object.fromEntries(power.query("find"));
  power.keepInAddress();
  const request = { path: "v1/power", query: { ...query, curve: true } };
  const found = await call(request, signal);
  const [size, chance] = [`${inFull(found.n)} ${test.counted}`, chanceOf(found.power)];
  const effect = query.effect ?? shown(found.effect);
  const headlines = { n: size, power: `Power ${chance}`, effect: `An effect of ${effect}` };
  const sentences = [
    `With ${size}, a test at the ${percent(query.alpha)} level detects an effect of ${effect} (${test.effect})`,
    `with a chance of ${chance}.`,
    query.n === undefined && `No smaller sample reaches ${percent(query.power)}.`,
    query.effect === undefined && "A smaller effect is missed more often.",
  ];
  const settings = test.parameters.flatMap(({ name, label }) => (name in query ? `${label}: ${query[name]}.` : []));
  const columns = [
    { name: "Sample size", values: found.curve_n, format: inFull },
    { name: "Power", values: found.curve_power, format: chanceOf },
  ];
  return [
    paragraph("figure", headlines[view.fields.find.value]),
    paragraph("sentence", sentences.filter(Boolean).join(" ")),
    paragraph("hint", [`${test.label}.`, ...settings].join(" ")),
    doubtAboutLevel(view, query.alpha),
    gallery([{ name: "power", svg: curve(found, test) }]),
    disclosure("The power at each size", listing({ title: "Power curve", fileName: "power-curve", columns })),
    figuresDownload("power", query, found),
    curlPanel(request),
  ];
}

/** No test is certain, although its power may be 1 to the digits that are known. */
function chanceOf(share) {
  return share > ALL_BUT_CERTAIN ? `over ${percent(ALL_BUT_CERTAIN)}` : percent(share, 3);
}

function curve({ n, power: reached, effect, curve_n: sizes, curve_power: powers }, { counted }) {
  return chart({
    title: "Power against the sample size",
    remark: `The effect is ${shown(effect)}. The dot is at ${inFull(n)}.`,
    x: { label: `Sample size (${counted})`, least: 0, most: sizes.at(-1), format: inFull, isWhole: true },
    y: { label: "Power", least: 0, most: 1, format: percent },
    lines: [sizes.map((size, at) => [size, powers[at]])],
    dashed: [[[0, reached], [n, reached], [n, 0]]],
    marked: [[n, reached]],
  });
}
