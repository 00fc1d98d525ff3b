// What to know before relying on a result, each with a button where a refit would settle it.

import { paragraph } from "../shared/dom.js";
import { quoted } from "../shared/format.js";
import { leavingOut, rowNames } from "./rows.js";

// A comparison with a test set, and the fit to all rows, may word these with different figures.
const SAID_ONCE = ["dominant_rows", "dependent_rows", "time_order", "replicate_rows"];

/** `answers` are the service's answers about one table. What several of them say is said once. */
export function cautions(answers, job) {
  const [{ warnings: first }, ...others] = answers;
  const gist = ({ code, message }) => (SAID_ONCE.includes(code) ? code : message);
  const further = others.flatMap(({ warnings }) => warnings).filter((note) => !first.map(gist).includes(gist(note)));
  const notes = [...first, ...further, ...(job.features?.warnings ?? [])];
  return [
    job.view.warnings(notes.filter(({ code }) => code !== "no_joint_test")), // the page shows none
    outliers(answers, job),
    secondRole(job),
  ];
}

/** One mistyped value can double every method's error, so it is said beside the headline. */
function outliers(answers, job) {
  const [{ rows, dominant_rows: named = [] }] = answers;
  const outlying = answers.flatMap(({ fits }) => fits?.[0].outlying_rows ?? []).filter((row) => !named.includes(row));
  if (!outlying.length) return null;
  const options = { label: "Refit without these rows", about: "targets" };
  return paragraph(
    "warning",
    "Some rows are predicted far worse than the others, so check them for typing errors: ",
    `${rowNames(rows, outlying, job.reading.format)}.`,
    job.view.remedyButton(leavingOut(outlying, rows, job), options),
  );
}

/** Choosing a column of groups or clusters leaves its tick as it is, so the result says what that tick means. */
function secondRole({ body, features, view }) {
  const roles = { groups: body.cv?.group_column, clusters: body.cluster_column };
  return Object.entries(roles).map(([role, name]) => {
    if (!features?.names.includes(name)) return null;
    const hasDummies = body.categorical?.includes(name);
    const how = hasDummies ? "with a dummy variable for each level but the first" : "as a number, not as a category";
    const remedy = { description: `Leave ${quoted(name)} out of the features`, fields: { exclude: [name] } };
    const sentence = `${quoted(name)} gives the ${role}, and is also a feature, ${how}.`;
    const isPanel = role === "clusters" && hasDummies;
    return paragraph(isPanel ? "hint" : "warning", sentence, view.remedyButton(remedy, { label: "Refit without it" }));
  });
}
