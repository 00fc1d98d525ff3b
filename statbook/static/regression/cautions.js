// What to know before relying on a result, each with a button where a refit would settle it.

import { paragraph } from "../shared/dom.js";
import { quoted } from "../shared/format.js";
import { warnings } from "../shared/view.js";
import { leavingOut, rowNames } from "./rows.js";

// A comparison with a test set, and the fit to all rows, may word these with different figures.
const SAID_ONCE = ["dominant_rows", "dependent_rows", "time_order", "replicate_rows"];

/** `answers` are the service's answers about one table. What several of them say is said once. */
export function cautions(answers, job) {
  const notes = [...answers.flatMap((answer) => answer.warnings), ...(job.features?.warnings ?? [])];
  const distinct = new Map(notes.map((note) => [SAID_ONCE.includes(note.code) ? note.code : note.message, note]));
  const relevant = [...distinct.values()].filter(({ code }) => code !== "no_joint_test"); // the page shows none
  const { rows } = answers.find((answer) => answer.rows) ?? {};
  const dominant = answers.findLast((answer) => answer.dominant_rows?.length)?.dominant_rows;
  const outlying = answers.flatMap((answer) => answer.fits?.[0].outlying_rows ?? []);
  const refit = (unwanted) => job.view.remedyButton(leavingOut(unwanted, rows, job), "Refit without these rows");
  return [
    warnings(relevant, { dominant_rows: dominant && refit(dominant), dependent_rows: refitInTimeOrder(job) }),
    // One mistyped value can double every method's error, so it is said beside the headline.
    outlying.length > 0 &&
      paragraph(
        "warning",
        "Some rows are predicted far worse than the others, so check them for typing errors: ",
        `${rowNames(rows, outlying, job.reading.format)}.`,
        refit(outlying),
      ),
    secondRole(job),
  ];
}

/** Clustered rows come in batches, such as a panel's states, so their order is not that of time. */
function refitInTimeOrder({ view, body }) {
  if (body.cluster_column) return null;
  const remedy = { description: "Hold out rows in time order", fields: { cv: { method: "forward" } } };
  return view.remedyButton(remedy, remedy.description);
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
    return paragraph(isPanel ? "hint" : "warning", sentence, view.remedyButton(remedy, "Refit without it"));
  });
}
