// What ties a result's rows to the user's table. Every row is numbered as the service's messages number it.

import { listed, placeHeading } from "../shared/format.js";

const MOST_NAMED = 5;
const FROM_0 = " (counting from 0)"; // in a format that has no lines

/** Each of the `count` rows sent: its name, if the table has names, and its line there or else its number. */
export function rowColumns({ labels, label_column: labelColumn, lines } = {}, count, tableFormat) {
  const values = lines ?? Array.from({ length: count }, (_, row) => row);
  return [
    { name: labelColumn || "Name", values: labels },
    { name: placeHeading(tableFormat) + (lines ? "" : FROM_0), values, format: String },
  ];
}

/** Some of those rows in a sentence: "Leeds (line 14) and York (line 20)". */
export function rowNames({ labels, lines } = {}, rows, tableFormat) {
  const nameOf = (row) => {
    const place = `${placeHeading(tableFormat).toLowerCase()} ${lines?.[row] ?? row}`;
    return labels?.[row] ? `${labels[row]} (${place})` : place;
  };
  return listed(rows.map(nameOf), MOST_NAMED) + (lines ? "" : FROM_0);
}

/** Many of those rows, in rising order, as runs: "lines 5 to 9 and 30". */
export function rowRanges({ lines } = {}, rows, tableFormat) {
  const placeOf = (row) => lines?.[row] ?? row;
  const runs = [...Map.groupBy(rows, (row, at) => row - at).values()];
  const names = runs.map((run) => [...new Set([run[0], run.at(-1)])].map(placeOf).join(" to "));
  const noun = placeHeading(tableFormat).toLowerCase() + (rows.length > 1 ? "s" : "");
  return `${noun} ${listed(names)}${lines ? "" : FROM_0}`;
}

/** The remedy that adds some of those rows to the ones that a job's request leaves out. */
export function leavingOut(unwanted, rows, { body, reading }) {
  return {
    description: `Leave out ${rowNames(rows, unwanted, reading.format)}`,
    fields: { exclude_rows: [...new Set([...(body.exclude_rows ?? []), ...unwanted])] },
  };
}
