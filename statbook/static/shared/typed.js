// What people type into a field, as the API takes it. Each reader takes the text and the field's name.

import { Mistake } from "./api.js";

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const INFINITY = /^(inf|infinity|∞)$/i;
const DECIMAL_COMMA = /^[-+]?(0?,\d+|\d+,(?!\d{3}$)\d+)$/; // 1,000 could be a thousand
const INFINITE_IN_JSON = 1e30;

/** Such as 5%, −2, 0,05 or ∞. */
function number(text, field) {
  if (INFINITY.test(text)) return Infinity;
  const isPercent = text.endsWith("%");
  let digits = text.replaceAll("−", "-").replace(/\s*%$/, "");
  if (DECIMAL_COMMA.test(digits)) digits = digits.replace(",", ".");
  const value = Number(isPercent ? `${digits}e-2` : digits);
  if (NUMBER.test(digits) && Number.isFinite(value)) return value;
  throw new Mistake(`“${text.slice(0, 80)}” is not a number. Write it like 0.05 or 1000.`, field);
}

/** JSON would turn infinity into null, which means "use the default". */
function finite(text, field) {
  const value = number(text, field);
  if (value === Infinity) throw new Mistake("This must be a finite number.", field);
  return value;
}

function level(text, field) {
  const value = number(text, field);
  if (value > 0 && value < 1) return value;
  const advice = value >= 1 && value < 100 ? `Did you mean ${value}%?` : "Write it like 0.05 or 5%.";
  throw new Mistake(`This is a share between 0 and 1, so it can't be ${text}. ${advice}`, field);
}

function several(read) {
  return (text, field) => {
    if (/(^|[\s;])[-−]?\d+,\d+%?($|[\s;])/.test(text)) {
      throw new Mistake("Write decimals with a point, and put spaces between values.", field);
    }
    return text.split(/[\s,;]+/).filter(Boolean).map((word) => read(word, field));
  };
}

/** Between commas. One that holds a comma goes in double quotes. */
function names(text) {
  const parts = text.match(/\s*"[^"]*"|[^,]+/g) ?? [];
  return parts.map((part) => part.trim().replace(/^"(.*)"$/, "$1")).filter(Boolean);
}

/** The text that a control would hold for a value of the API's. */
export function asTyped(value) {
  const quoted = (each) => (String(each).includes(",") ? `"${each}"` : each);
  return Array.isArray(value) ? value.map(quoted).join(", ") : String(value ?? "");
}

/** The reader for each `data-type` that a control may have. */
export const READERS = {
  text: (text) => text,
  boolean: (text) => text === "true",
  number: finite,
  numbers: several(finite),
  parameter: number,
  parameters: several(number),
  df: (text, field) => Math.min(number(text, field), INFINITE_IN_JSON),
  level,
  levels: several(level),
  names,
  oneName: (text) => [text],
};
