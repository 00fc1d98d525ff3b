// How the service read a table, for the user to check.

import { element, paragraph } from "./dom.js";
import { counted, listed, placeHeading } from "./format.js";
import { listing } from "./listing.js";

const KINDS = {
  number: "numbers",
  category: "categories",
  identifier: "names",
  empty: "empty",
  mixed: "numbers, with bad cells",
};
const ORDINALS = ["1st", "2nd", "3rd", "4th", "5th"]; // a row with a number would pass for the table's own
const SEPARATORS = { ",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces" };
const FORMATS = {
  text: "Text",
  workbook: "A workbook",
  parquet: "Parquet",
  arrow: "Arrow",
  stata: "Stata",
  spss: "SPSS",
};

export function preview(reading) {
  const { columns, rows_left_out: leftOut } = reading;
  const firstRows = columns[0]?.preview ?? [];
  const firstValues = firstRows.map((_, row) => ({
    name: `${ORDINALS[row]} value`,
    values: columns.map((column) => column.preview[row]),
  }));
  return [
    reading.warnings.map(({ message }) => paragraph("warning", message)),
    element("p", {}, formatOf(reading)),
    listing({
      title: "Columns",
      columns: [
        { name: "Column", values: columns.map(({ name }) => name) },
        { name: "Read as", values: columns.map(({ kind }) => KINDS[kind] ?? kind) },
        { name: "Missing", values: columns.map(({ missing }) => missing), format: String },
        ...firstValues,
      ],
      isMarked: (row) => columns[row].kind === "mixed",
    }),
    leftOut.length > 0 && leftOutListing(leftOut, reading.format),
  ];
}

export function sizeOf({ n_rows: rows, columns }) {
  return `${counted(rows, "row")} and ${counted(columns.length, "column")}`;
}

function formatOf({ format, sheet, encoding, delimiter, decimal, header }) {
  const traits = [
    delimiter && `${SEPARATORS[delimiter]} between cells`,
    decimal && `a decimal ${decimal}`,
    header ? "a header" : "no header",
  ];
  const kind = [FORMATS[format] ?? format, encoding && `in ${encoding}`, sheet && `(sheet “${sheet}”)`];
  return `${kind.filter(Boolean).join(" ")}, with ${listed(traits.filter(Boolean))}.`;
}

function leftOutListing(rows, tableFormat) {
  return listing({
    title: "Left out, as not observations",
    columns: [
      { name: placeHeading(tableFormat), values: rows.map(({ line }) => line), format: String },
      { name: "Taken for", values: rows.map(({ reason }) => reason) },
      { name: "Text", values: rows.map(({ text }) => text) },
    ],
  });
}
