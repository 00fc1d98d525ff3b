// The columns that tie a result's rows to the user's table.

/** Each of the `count` rows sent: its name, if the table has names, and its line there or else its number. */
export function rowColumns({ labels, label_column: labelColumn, lines } = {}, count) {
  const numbers = Array.from({ length: count }, (_, row) => row + 1);
  return [
    { name: labelColumn || "Name", values: labels },
    { name: lines ? "Line" : "Row", values: lines ?? numbers, format: String },
  ];
}
