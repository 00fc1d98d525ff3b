// What ties a result's rows to the user's table.

import { listed, placeHeading } from "../shared/format.js";

const MOST_NAMED = 5;

/** Each of the `count` rows sent: its name, if the table has names, and its line there or else its number. */
export function rowColumns({ labels, label_column: labelColumn, lines } = {}, count, tableFormat) {
  const numbers = Array.from({ length: count }, (_, row) => row + 1);
  return [
    { name: labelColumn || "Name", values: labels },
    { name: placeHeading(tableFormat), values: lines ?? numbers, format: String },
  ];
}

/** Some of those rows in a sentence: "Leeds (line 14) and York (line 20)". */
export function rowNames({ labels, lines } = {}, rows, tableFormat) {
  const nameOf = (row) => {
    const place = `${placeHeading(tableFormat).toLowerCase()} ${lines?.[row] ?? row + 1}`;
    return labels?.[row] ? `${labels[row]} (${place})` : place;
  };
  return listed(rows.map(nameOf), MOST_NAMED);
}
