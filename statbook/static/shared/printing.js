// Paper cuts off what is too wide, so a wide table is printed in parts, each with the row headings.

import { element, fullRows, linesOf } from "./dom.js";

// In characters, at the size in print.css.
const PAGE_WIDTH = 96; // fits on A4 and on Letter
const WIDEST_COLUMN = 40; // longer text wraps
const GAP = 2;

export function splitWideTables() {
  joinTables();
  for (const table of document.querySelectorAll("section:not([hidden]) .result .sheet > table")) {
    const parts = columnsOfParts(table);
    if (parts.length > 1) table.after(element("div", { class: "parts" }, parts.map((part) => withOnly(table, part))));
  }
}

export function joinTables() {
  for (const parts of document.querySelectorAll(".parts")) parts.remove();
}

function columnsOfParts(table) {
  const rows = fullRows(table);
  const widths = [...rows[0].cells].map((_, column) => {
    const lengths = rows.flatMap(({ cells }) => linesOf(cells[column]).map((line) => line.length));
    return Math.min(Math.max(0, ...lengths), WIDEST_COLUMN) + GAP;
  });
  const parts = [];
  let room = 0;
  for (let column = 1; column < widths.length; column++) {
    if (widths[column] > room) {
      parts.push(new Set([0]));
      room = PAGE_WIDTH - widths[0];
    }
    parts.at(-1).add(column);
    room -= widths[column];
  }
  return parts;
}

function withOnly(table, columns) {
  const part = table.cloneNode(true);
  for (const row of fullRows(part)) row.replaceChildren(...[...row.cells].filter((_, column) => columns.has(column)));
  for (const cell of part.querySelectorAll("[colspan]")) cell.colSpan = columns.size - cell.cellIndex;
  return part;
}
