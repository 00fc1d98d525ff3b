// Which of many tests survive, and the hurdle.

import { address, call, curlPanel, Mistake } from "./api.js";
import { element, listing, shown } from "./dom.js";
import { NUMBER, parseNumber, View } from "./view.js";

const view = new View("testing", async (signal) => {
  const tests = readTests(view.fields.values.value);
  const kind = view.text("kind");
  const body = { method: view.text("method"), [kind]: tests.map(({ value }) => value), ...view.numbers("alpha", "tests", "df") };
  const names = tests.map(({ name }, index) => name ?? `Test ${index + 1}`);
  if (tests.some(({ name }) => name)) body.labels = names;
  const url = address("v1/multiple-testing/adjust");
  const answer = await (await call(url, body, signal)).json();

  const adjusted = answer.adjusted_p_values;
  const order = tests.map((_, index) => index).sort((a, b) => adjusted[a] - adjusted[b]);
  const hurdle = `The hurdle is p ≤ ${shown(answer.p_threshold)}, which is |t| ≥ ${shown(answer.critical_value)} in a two-sided test.`;
  return [
    element("p", { class: "figure" }, `${answer.n_rejected} of ${answer.n_tests} survive${answer.n_rejected === 1 ? "s" : ""}`),
    element("p", { class: "sentence" }, hurdle),
    listing(
      "From most to least significant",
      ["Test", kind === "p_values" ? "p" : "t", "Adjusted p", "Survives"],
      order,
      (index) => [names[index], shown(tests[index].value), shown(adjusted[index]), answer.rejected[index] ? "yes" : "no"],
      (index) => answer.rejected[index],
    ),
    curlPanel(url, body),
  ];
});

/** Each line holds values alone, or a name and then one value. A first line without digits is a header. */
function readTests(text) {
  const lines = text.split(/[\r\n]+/).map((line) => line.trim()).filter(Boolean);
  if (lines.length && !/\d/.test(lines[0])) lines.shift();
  if (!lines.length) throw new Mistake("Paste at least one value.", "values");
  const twoColumns = lines.length > 1 && lines.every((line) => line.split("\t").length === 2);
  return lines.flatMap((line) => {
    if (/(^|[\s;])[-+−]?\d+,\d+(e[-+]?\d+)?($|[\s;])/i.test(line)) {
      throw new Mistake(`In “${line.slice(0, 80)}”, write decimals with a point, and put spaces between values.`, "values");
    }
    const words = twoColumns ? line.split("\t") : line.split(/[\s,;]+/).filter(Boolean);
    const named = twoColumns || (words.length > 1 && !/^[-+−.\d]/.test(words[0]));
    if (!named) return words.map((word) => ({ value: parseNumber(word, "values") }));
    if (!twoColumns && words.slice(1, -1).some((word) => word.includes(".") && NUMBER.test(word))) {
      throw new Mistake(`“${line.slice(0, 80)}” has a name and several values. Give one value a line.`, "values");
    }
    return [{ name: words.slice(0, -1).join(" "), value: parseNumber(words.at(-1).trim(), "values") }];
  });
}
