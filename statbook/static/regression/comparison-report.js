// The methods side by side.

import { button, buttonRow, disclosure, element, paragraph } from "../shared/dom.js";
import { explained, shown } from "../shared/format.js";
import { listing, orderBy } from "../shared/listing.js";
import { gallery } from "../shared/plots.js";
import { BENCHMARKS, methodName, settingOf } from "./names.js";

export function comparisonReport({ methods, best, skipped, plots, test_rows: testRows }, { fitWith }) {
  const others = methods.filter(({ method }) => method !== best && !(method in BENCHMARKS));
  const against = methods.some(({ method }) => method === "last") ? "the mean and the last value" : "the mean";
  const table = listing({
    title: "On the same folds",
    fileName: "comparison",
    columns: [
      { name: "Method", values: methods.map(({ method }) => methodName(method)) },
      { name: "Held-out error", values: methods.map((each) => each.cv_rmse) },
      { name: "± SE", values: methods.map((each) => each.cv_se) },
      { name: "Held-out R²", values: methods.map((each) => each.cv_r_squared ?? null), format: explained },
      { name: "Test error", values: testRows && methods.map((each) => each.test_rmse) },
      { name: "Test R²", values: testRows && methods.map((each) => each.test_r_squared ?? null), format: explained },
      { name: `p against ${against}`, values: methods.map((each) => each.p_value ?? null), format: (p) => shown(p, 2) },
      { name: "Setting", values: methods.map(settingOf) },
    ],
    order: orderBy(methods.length, (row) => methods[row].cv_rmse),
    isMarked: (row) => methods[row].method === best,
  });
  const whyNot = ({ method, reason }) =>
    disclosure(`${methodName(method)} could not be fitted`, paragraph("hint", reason));
  const alternatives = others.map(({ method }) => button(methodName(method), () => fitWith(method)));
  return [
    table,
    skipped.map(whyNot),
    others.length > 0 && buttonRow(element("span", { class: "hint" }, "Use another:"), alternatives),
    gallery(plots),
  ];
}
