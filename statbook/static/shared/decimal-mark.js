// A spreadsheet copies its cells as it shows them. Where decimals have a comma, 176.600 is then 176 thousand 600.
// The service can't know the user's language, so this one question about a table is the page's own.

import { Mistake } from "./api.js";

export const LANGUAGE_HAS_COMMA = (1.5).toLocaleString(navigator.language).includes(",");

/** Throws the question if the points in a `reading` could all separate thousands. `readWith(options)` reads again. */
export async function askAboutPoints(reading, readWith) {
  if (!LANGUAGE_HAS_COMMA || reading.format !== "text" || reading.decimal !== "point") return;
  if (reading.delimiter === ",") return; // a program wrote it
  const other = await readWith({ decimal: "comma" }).catch((mistake) => {
    if (mistake.mayPass) throw mistake;
  });
  const kindsIn = ({ columns }) => columns.map(({ kind }) => kind).join();
  if (!other || kindsIn(other) !== kindsIn(reading)) return;

  const cellsIn = ({ columns }) => columns.flatMap(({ preview }) => preview);
  const [asDecimals, asThousands] = [reading, other].map(cellsIn);
  const whole = asThousands.find((cell, at) => cell !== asDecimals[at] && /^-?\d{4,6}$/.test(cell)) ?? "1250";
  const [written, fraction] = [(whole / 1000).toFixed(3), (whole / 1000).toLocaleString(navigator.language)];
  const remedies = [
    { description: `Points separate thousands: ${written} is ${whole}`, fields: { decimal: "comma" } },
    { description: `Points are decimal marks: ${written} is ${fraction}`, fields: { decimal: "point" } },
  ];
  const detail = `A point in a number such as ${written} may separate thousands, or may be the decimal mark.`;
  throw new Mistake(`${detail} Which is it in this table?`, "csv", { remedies });
}
