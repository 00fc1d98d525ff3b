// The Look-up tool: one critical value or p-value, with the service's sentences on what it means.

import { call } from "../shared/api.js";
import { doubtAboutLevel } from "../shared/confidence.js";
import { csvDownload, figuresIn } from "../shared/csv.js";
import { curlPanel } from "../shared/curl.js";
import { buttonRow, paragraph } from "../shared/dom.js";
import { View } from "../shared/view.js";
import { CatalogueForm, parameterControl } from "./catalogue-form.js";

const view = new View("lookup", answer);
const menu = view.fields.distribution;
export const lookup = new CatalogueForm(view, { list: "distributions", menu, usual: "t", controlsFor });

function controlsFor({ parameters, tails, example_statistic: statistic }) {
  const box = (parameter, value) => parameterControl(parameter, { value, required: true });
  const statisticBox = box({ name: "statistic", label: "Statistic" }, statistic);
  statisticBox.dataset.when = "find p-value";
  return [
    parameters.map((each) => box(each, each.default[0] ?? each.example)),
    parameterControl({ name: "tail", label: "Tail", choices: tails, default: tails }),
    statisticBox,
  ];
}

async function answer(signal) {
  const entry = await lookup.chosen(signal);
  const find = view.fields.find.value;
  const query = Object.fromEntries(lookup.query("find"));
  lookup.keepInAddress();
  const request = { path: `v1/${find}`, query };
  const { headline, explanation, ...found } = await call({ ...request, query: { ...query, explain: true } }, signal);
  return [
    paragraph("figure", headline),
    paragraph("sentence", explanation),
    paragraph("hint", distributionOf(entry, query)),
    doubtAboutLevel(view, query.alpha),
    buttonRow(csvDownload(find, () => figuresIn(query, found))),
    curlPanel(request),
  ];
}

function distributionOf({ label, parameters }, query) {
  const setting = ({ name }) => `${name} = ${query[name]}`.replace(/ inf$/, " ∞");
  return [label, ...parameters.map(setting)].join(", ");
}
