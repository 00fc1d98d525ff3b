// Which of many tests survive, and the hurdle.

import { address, call, curlPanel, Mistake } from "./api.js";
import { element, listing, shown } from "./dom.js";
import { NUMBER, parseNumber, View } from "./view.js";

const view = new View("testing", async (signal) => {
  const tests = readTests(view.fields.values.value);
  const kind = view.text("kind");
  const body = { method: view.text("method"), [kind]: tests.map(({ value }) => value), ...view.numbers("alpha", "tests", "df") };
  const names = tests.map(({ name }, index) => name || `Test ${index + 1}`);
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

/** One value a line, all with names or all without; or one line of values. A first line without digits is a header. */
function readTests(text) {
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim());
  if (lines.length && !/\d/.test(lines[0])) lines.shift();
  if (!lines.length) throw new Mistake("Paste at least one value.", "values");
  const refuse = (line, advice) => {
    throw new Mistake(`In “${line.trim().slice(0, 80)}”, ${advice}.`, "values");
  };
  const inColumns = lines.length > 1 && lines.some((line) => line.includes("\t"));
  const tests = lines.flatMap((line) => {
    if (/(^|[\s;])[-+−]?\d+,\d+(e[-+]?\d+)?($|[\s;])/i.test(line)) refuse(line, "write decimals with a point");
    const words = inColumns ? line.split("\t").map((cell) => cell.trim()) : line.trim().split(/[\s,;]+/).filter(Boolean);
    const value = (word) => (word ? parseNumber(word, "values") : refuse(line, "the value is missing"));
    if (!inColumns && words.every((word) => NUMBER.test(word))) {
      if (words.length > 1 && lines.length > 1) refuse(line, "keep one value, or put a tab after a name that is a number");
      return words.map((word) => ({ line, value: value(word) }));
    }
    const name = words.slice(0, -1);
    if (inColumns ? words.length !== 2 : name.some((word) => word.includes(".") && NUMBER.test(word))) {
      refuse(line, "give one name and one value");
    }
    return [{ line, name: name.join(" "), value: value(words.at(-1)) }];
  });
  const nameless = tests.find(({ name }) => !name);
  if (nameless && tests.some(({ name }) => name)) refuse(nameless.line, "give a name, as the other lines do");
  return tests;
}
