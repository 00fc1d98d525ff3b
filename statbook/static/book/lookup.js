// The Look-up tool: one critical value or p-value, with a sentence on what it means.

import { call } from "../shared/api.js";
import { csvDownload } from "../shared/csv.js";
import { curlPanel } from "../shared/curl.js";
import { buttonRow, paragraph } from "../shared/dom.js";
import { percent, shown } from "../shared/format.js";
import { View } from "../shared/view.js";
import { CatalogueForm, parameterControl } from "./catalogue-form.js";

const TESTS = { "two-sided": "A two-sided", upper: "An upper-tail", lower: "A lower-tail" };

const view = new View("lookup", answer);
export const lookup = new CatalogueForm(view, { list: "distributions", menu: view.fields.distribution, controlsFor });

function controlsFor({ parameters, tails, example_statistic: statistic }) {
  const box = (parameter, value) => parameterControl(parameter, { value, required: true });
  const onlyFor = (find, control) => {
    control.dataset.when = `find ${find}`;
    return control;
  };
  return [
    parameters.map((each) => box(each, each.default[0] ?? each.example)),
    parameterControl({ name: "tail", label: "Tail", choices: tails, default: tails }),
    onlyFor("critical-value", box({ name: "alpha", label: "Significance level" }, "0.05")),
    onlyFor("p-value", box({ name: "statistic", label: "Statistic" }, statistic)),
  ];
}

async function answer(signal) {
  const { entry } = lookup;
  const find = view.fields.find.value;
  const query = { distribution: entry.name, ...Object.fromEntries(lookup.query()) };
  lookup.keepInAddress();
  const request = { path: `v1/${find}`, query };
  const found = await call(request, signal);
  const about = find === "p-value" ? aboutPValue : aboutCriticalValue;
  const [figure, sentence] = about(found, query, entry);
  const record = { ...query, ...found };
  return [
    paragraph("figure", figure),
    paragraph("sentence", sentence),
    paragraph("hint", distributionOf(entry, query)),
    buttonRow(csvDownload(find, () => [Object.keys(record), Object.values(record)])),
    curlPanel(request),
  ];
}

function distributionOf({ label, parameters }, query) {
  const setting = ({ name }) => `${name} = ${query[name]}`.replace(/ inf$/, " ∞");
  return [label, ...parameters.map(setting)].join(", ");
}

function aboutCriticalValue({ critical_value: value, lower_critical_value: lower, tail }, { alpha }, entry) {
  // A rank statistic is a whole number, and its critical value itself rejects.
  const written = (number) => (entry.discrete ? String(number) : shown(number, 6));
  const below = (number) => (entry.discrete ? `${written(number)} or less` : `below ${written(number)}`);
  const above = (number) => (entry.discrete ? `${written(number)} or more` : `above ${written(number)}`);
  const region = { upper: above(value), lower: below(value) }[tail] ?? `${below(lower)} or ${above(value)}`;
  const figure = entry.discrete && tail === "two-sided" ? `${lower} and ${value}` : written(value);
  const test = `${TESTS[tail]} test at the ${percent(alpha)} level`;
  return [figure, `${test} rejects the null hypothesis when the statistic is ${region}.`];
}

function aboutPValue({ p_value: p, log10_p: log10, p_is_bound: isBound, tail }, { statistic }) {
  const size = p < 1e-300 && log10 !== null ? `10^(${shown(log10, 7)})` : isBound ? String(p) : shown(p);
  const [sign, words] = !isBound ? ["=", ""] : p < 0.5 ? ["<", "below "] : [">", "above "];
  const region =
    { upper: `of ${statistic} or more`, lower: `of ${statistic} or less` }[tail] ??
    `at least as far into either tail as ${statistic}`;
  const sentence = `If the null hypothesis is true, a statistic ${region} has probability ${words}${size}.`;
  return [`p ${sign} ${size}`, sentence];
}
