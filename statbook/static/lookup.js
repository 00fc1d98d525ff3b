// One critical value or p-value, with a sentence on what it means.

import { address, call, curlPanel } from "./api.js";
import { element, shown } from "./dom.js";
import { spelled, View } from "./view.js";

const view = new View("lookup", async (signal) => {
  const query = { distribution: view.text("distribution"), ...(view.text("tail") && { tail: view.text("tail") }) };
  for (const name of ["df", "df1", "df2", "alpha", "statistic"]) if (view.text(name)) query[name] = spelled(view.text(name), name);
  const url = address(`v1/${view.text("find")}`, query);
  const answer = await (await call(url, null, signal)).json();
  const [figure, sentence] = "p_value" in answer ? aboutPValue(answer, query) : aboutCriticalValue(answer, query);
  return [element("p", { class: "figure" }, figure), element("p", { class: "sentence" }, sentence), curlPanel(url)];
});

function distributionIn({ distribution, df, df1, df2 }) {
  const name = { normal: "standard normal", t: `t(${df})`, chi2: `χ²(${df})`, f: `F(${df1}, ${df2})` }[distribution];
  return name.replaceAll("inf", "∞");
}

function aboutCriticalValue({ critical_value, lower_critical_value, tail }, query) {
  const value = shown(critical_value, 6);
  const region = { upper: `above ${value}`, lower: `below ${value}` }[tail] ?? `below ${shown(lower_critical_value, 6)} or above ${value}`;
  const test = { upper: "An upper-tail", lower: "A lower-tail" }[tail] ?? "A two-sided";
  return [value, `${test} test at level ${query.alpha ?? 0.05} rejects the null hypothesis when a ${distributionIn(query)} statistic is ${region}.`];
}

function aboutPValue({ p_value, log10_p, tail }, query) {
  const p = p_value < 1e-300 && log10_p !== null ? `10^(${shown(log10_p, 7)})` : shown(p_value);
  const region = { upper: `of ${query.statistic} or more`, lower: `of ${query.statistic} or less` }[tail] ?? `at least as far into either tail as ${query.statistic}`;
  return [`p = ${p}`, `If the null hypothesis is true, a ${distributionIn(query)} statistic ${region} has probability ${p}.`];
}

view.submit();
