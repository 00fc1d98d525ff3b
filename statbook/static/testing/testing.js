// The Multiple testing tool: which of many tests survive, and the hurdle.

import { changeControl } from "../shared/answers.js";
import { call } from "../shared/api.js";
import { doubtAboutLevel } from "../shared/confidence.js";
import { figuresDownload } from "../shared/csv.js";
import { curlPanel } from "../shared/curl.js";
import { paragraph } from "../shared/dom.js";
import { offer, reset, valuesIn } from "../shared/fields.js";
import { inFull, percent, placeHeading, shown } from "../shared/format.js";
import { listing, orderBy } from "../shared/listing.js";
import { Source } from "../shared/source.js";
import { View } from "../shared/view.js";

const VALUES = { p_column: "p-values", statistic_column: "t or z statistics" };

const view = new View("testing", answer);
const columnChoices = document.getElementById("testing-columns");
// Every row is a test that was tried, so none may be taken for a total or a note.
export const testing = new Source(view, { onReplace, onRead, always: { keep_all_rows: true } });
view.answers.addWriter(Object.keys(VALUES), chooseValues);

/** A remedy's column of values is chosen in the menu, if it is there. */
function chooseValues(fields) {
  const wanted = JSON.stringify(fields, (_, value) => value ?? undefined);
  const menu = view.fields.values;
  return [...menu.options].some(({ value }) => value === wanted) ? changeControl(menu, wanted) : null;
}

/** These describe one table's tests. */
function onReplace() {
  return reset([view.fields.tests, view.fields.df, view.fields.tail]);
}

function onRead(reading) {
  columnChoices.hidden = !reading;
  if (!reading) return [];
  const { values, label_column: labels } = view.fields;
  const numeric = reading.columns.filter(({ kind }) => kind !== "empty" && kind !== "category");
  const choices = Object.entries(VALUES).flatMap(([field, words]) =>
    numeric.map(({ name }) => new Option(`${words} in ${name}`, JSON.stringify({ [field]: name }))),
  );
  return [...offer(values, choices), ...offer(labels, reading.columns.map(({ name }) => new Option(name, name)))];
}

async function answer(signal) {
  const { table, reading } = await testing.read();
  const { values = "{}", ...labels } = valuesIn(columnChoices);
  const options = valuesIn(document.getElementById("testing-options"));
  const body = view.answers.over({ ...options, ...JSON.parse(values), ...labels, ...table });
  const request = { path: "v1/multiple-testing/adjust", body };
  const found = await call(request, signal);
  const [survivors, total] = [found.n_rejected, found.n_tests].map(inFull);
  const kind = VALUES[found.statistics ? "statistic_column" : "p_column"];
  return [
    paragraph("figure", `${survivors} of ${total} survive${found.n_rejected === 1 ? "s" : ""}`),
    paragraph("sentence", hurdle(found, body)),
    paragraph("hint", `From the ${kind} in “${found.column}” of ${testing.name}.`),
    doubtAboutLevel(view, body.alpha),
    view.warnings(found.warnings),
    testsListing(found, reading.format),
    figuresDownload("hurdle", found),
    curlPanel(request),
  ];
}

function hurdle({ p_threshold: p, critical_value: value }, { alpha = 0.05, tail = "two-sided", df }) {
  const method = view.fields.method.selectedOptions[0];
  const rate = method.parentElement.label.toLowerCase();
  const name = df === undefined ? "z" : "t";
  const bound = { "two-sided": `|${name}| ≥`, upper: `${name} ≥`, lower: `${name} ≤` }[tail];
  const test = `a ${tail === "two-sided" ? "two" : "one"}-sided test`;
  const asStatistic = value === null ? "" : `, which is ${bound} ${shown(value)} in ${test}`;
  return `${method.text}, at a ${rate} of ${percent(alpha)}. The hurdle is p ≤ ${shown(p)}${asStatistic}.`;
}

function testsListing(found, tableFormat) {
  const { labels, lines, statistics, p_values: p, adjusted_p_values: adjusted, rejected } = found;
  // Adjusted values tie often, and p-values do once they underflow, which the statistics never do.
  const significance = (row) => (p[row] === 0 && statistics ? -Math.abs(statistics[row]) : p[row]);
  const survives = (row) => (rejected[row] ? "yes" : "no");
  const numbers = p.map((_, row) => row + 1);
  return listing({
    title: "Tests",
    fileName: "tests",
    columns: [
      { name: lines ? placeHeading(tableFormat) : "Test", values: labels ?? lines ?? numbers, format: String },
      { name: "Statistic", values: statistics },
      { name: "p", values: p },
      { name: "Adjusted p", values: adjusted },
      { name: "Survives", values: adjusted.map((value, row) => (value === null ? "no test" : survives(row))) },
    ],
    order: orderBy(p.length, significance),
    isMarked: (row) => rejected[row],
  });
}
