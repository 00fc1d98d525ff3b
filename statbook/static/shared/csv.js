// Results as CSV files that a spreadsheet opens as they are.
//
// A spreadsheet that writes 1,5 expects semicolons between cells. The page can't see the spreadsheet, so the user may
// choose; until then it follows a table that came with decimal commas, or else the browser's language.

import { LANGUAGE_HAS_COMMA } from "./decimal-mark.js";
import { button, buttonRow, element, save } from "./dom.js";

const DIALECTS = {
  point: { label: "decimal point", separator: ",", mark: "." },
  comma: { label: "decimal comma", separator: ";", mark: "," },
};
const BYTE_ORDER_MARK = "\uFEFF"; // without it, Excel misreads names that are not ASCII
const PLAIN_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/; // but a code like 007 is text
const STARTS_A_FORMULA = /^\s*[=+\-@]/;

let chosen;
let lastTablesMark;

/** Note the decimal mark that the user's latest table was written with, if it showed one. */
export function noteDecimalMark(decimal) {
  lastTablesMark = decimal;
}

function currentDialect() {
  return chosen ?? (lastTablesMark === "comma" || LANGUAGE_HAS_COMMA ? "comma" : "point");
}

/** A button and its choice of decimal mark. `rows()` gives the cells: numbers, text, or null for none. */
export function csvDownload(name, rows) {
  return download(name, (dialect) => toCsv(rows(), dialect));
}

/** Two rows for a CSV: the names and the values of the single figures in these parts of an answer. */
export function figuresIn(...parts) {
  const entries = Object.entries(Object.assign({}, ...parts)).flatMap(([name, value]) => {
    if (name === "bounds") return [["lower_bound", value[0]], ["upper_bound", value[1]]];
    return value === null || typeof value !== "object" ? [[name, value]] : [];
  });
  return [entries.map(([name]) => name), entries.map(([, value]) => value)];
}

/** A button for the figures of a headline, where the result's lists have downloads of their own. */
export function figuresDownload(name, ...parts) {
  const click = () => saveCsv(name, toCsv(figuresIn(...parts), DIALECTS[currentDialect()]));
  return buttonRow(button("Download CSV of the headline's figures", click));
}

/** A button and its choice for a CSV that the service wrote. Only its separator and decimal mark ever change. */
export function serviceCsvDownload(name, text) {
  const withCommas = ({ separator, mark }) =>
    text.replace(/(?:"[^"]*")+|[^,\n]+|,/g, (part) => {
      if (part === ",") return separator;
      return part.startsWith('"') ? part : toCell(part === "-" ? null : part, mark);
    });
  return download(name, (dialect) => (dialect === DIALECTS.point ? text : withCommas(dialect)));
}

function download(name, textIn) {
  const options = Object.entries(DIALECTS).map(([value, dialect]) => new Option(dialect.label, value));
  const attributes = { class: "dialect", "aria-label": "Numbers in the CSV", change: choose };
  const menu = element("select", attributes, options);
  menu.value = currentDialect();
  const click = () => saveCsv(name, textIn(DIALECTS[menu.value]));
  return element("span", { class: "joined" }, button("Download CSV", click), menu);
}

function saveCsv(name, text) {
  save(`${name}.csv`, text, "text/csv;charset=utf-8");
}

function choose({ target }) {
  chosen = target.value;
  for (const menu of document.querySelectorAll(".dialect")) menu.value = chosen;
}

function toCsv(rows, { separator, mark }) {
  const lines = rows.map((row) => `${row.map((cell) => toCell(cell, mark)).join(separator)}\r\n`);
  return BYTE_ORDER_MARK + lines.join("");
}

function toCell(value, mark) {
  const text = String(value ?? "");
  if (!text || typeof value === "number" || PLAIN_NUMBER.test(text)) return text.replace(".", mark);
  const harmless = STARTS_A_FORMULA.test(text) ? `'${text}` : text;
  return `"${harmless.replaceAll('"', '""')}"`;
}
