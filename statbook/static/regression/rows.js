// What ties a result's rows to the user's table.

import { placeHeading } from "../shared/format.js";

/** Each of the `count` rows sent: its name, if the table has names, and its line there or else its number. */
export function rowColumns({ labels, label_column: labelColumn, lines } = {}, count, tableFormat) {
  const numbers = Array.from({ length: count }, (_, row) => row + 1);
  return [
    { name: labelColumn || "Name", values: labels },
    { name: placeHeading(tableFormat), values: lines ?? numbers, format: String },
  ];
}

/** The same for one row, in a sentence: "line 14 (Leeds)". */
export function rowName({ labels, lines } = {}, row, tableFormat) {
  const place = `${placeHeading(tableFormat).toLowerCase()} ${lines?.[row] ?? row + 1}`;
  return labels?.[row] ? `${place} (${labels[row]})` : place;
}
