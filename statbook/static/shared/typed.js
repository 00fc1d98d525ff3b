// What people type into a field, as the API takes it. Each reader takes the text and the field's name.
//
// A comma may mark decimals, thousands or the next value, and in some languages a point marks thousands. Where more
// than one reading is sensible, the user is asked.

import { Mistake } from "./api.js";
import { LANGUAGE_HAS_COMMA } from "./decimal-mark.js";
import { percent, quoted } from "./format.js";

const PLAIN = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?%?$/i;
const DECIMAL_COMMA = /^[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+),\d+(e[-+]?\d+)?%?$/i;
const THOUSANDS = /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
const THOUSANDS_BY_POINTS = /^[-+]?[1-9]\d{0,2}(\.\d{3})+$/;
const WHOLE_IN_GROUPS = /^[1-9]\d{0,2}([,.\s'’]\d{3})+$/;
const ONLY_ONE_NUMBER = /^[-−]?0?,\d+%?$|,0\d/; // such as 0,5 or 20,000
const ONLY_A_LIST = /\d{4},\d{4}/; // such as years
const INFINITY = /^(inf|infinity|∞)$/i;
const INFINITE_IN_JSON = 1e30;

/** The numbers that a word may stand for, written with a decimal point and nothing between the thousands. */
function spellingsOf(typed) {
  const word = typed.replaceAll("−", "-").replace(/\s+%$/, "%");
  if (LANGUAGE_HAS_COMMA && THOUSANDS_BY_POINTS.test(word)) {
    return [word.replaceAll(".", ""), word].filter((spelling) => PLAIN.test(spelling));
  }
  if (PLAIN.test(word)) return [word];
  const asDecimal = DECIMAL_COMMA.test(word) ? [word.replaceAll(".", "").replace(",", ".")] : [];
  const asThousands = THOUSANDS.test(word) ? [word.replaceAll(",", "")] : [];
  return LANGUAGE_HAS_COMMA && asDecimal.length ? asDecimal : [...asThousands, ...asDecimal];
}

/** Each of the `readings` is its description, and the text that says it clearly. */
function whichReading(word, field, readings) {
  const remedies = readings.map(([description, meant]) => ({ description, retype: [word, meant] }));
  const detail = `${quoted(word)} can be read in more than one way. Which is meant?`;
  return new Mistake(detail, field, { remedies });
}

function asOneNumber(spelling) {
  const written = String(Number(spelling) || spelling).replace(".", LANGUAGE_HAS_COMMA ? "," : ".");
  const isClear = spellingsOf(spelling).length === 1; // 2.145 may not be, but 2.1450 is
  return [`The number ${written}`, isClear ? spelling : `${spelling}0`];
}

function asSeveral(word) {
  const parts = word.split(",");
  return [`The values ${parts.join(" and ")}`, parts.join(", ")];
}

/** Such as 5%, −2, 0,05 or ∞. */
function number(text, field) {
  if (INFINITY.test(text)) return Infinity;
  const spellings = spellingsOf(text);
  if (spellings.length > 1) throw whichReading(text, field, spellings.map(asOneNumber));
  const value = Number(spellings[0]?.replace("%", "e-2"));
  if (Number.isFinite(value)) return value;
  throw new Mistake(`${quoted(text.slice(0, 80))} is not a number. Write one number, like 0.05 or 1000.`, field);
}

/** JSON would turn infinity into null, which means "use the default". */
function finite(text, field) {
  const value = number(text, field);
  if (value === Infinity) throw new Mistake("This must be a finite number.", field);
  return value;
}

/** A count has no decimals, so any mark before three digits separates thousands. */
function whole(read) {
  return (text, field) => read(WHOLE_IN_GROUPS.test(text) ? text.replace(/\D/g, "") : text, field);
}

function share(text, field) {
  const value = number(text, field);
  if (value > 0 && value < 1) return value;
  const detail = `This is a share between 0 and 1, so it can't be ${text}.`;
  if (!(value >= 1 && value < 100)) throw new Mistake(`${detail} Write it like 0.05 or 5%.`, field);
  const asPercent = { description: `Use ${value}%`, retype: [text, `${value}%`] };
  if (field === "alpha" && value > 50) {
    const remedies = [asConfidence(value / 100, text), { ...asPercent, description: `Use α = ${value}%` }];
    throw new Mistake(`${detail} Did you mean ${value}% confidence?`, field, { remedies });
  }
  throw new Mistake(`${detail} Did you mean ${value}%?`, field, { remedies: [asPercent] });
}

/** The remedy for a confidence level that was `typed` where the significance level belongs. */
export function asConfidence(level, typed) {
  const alpha = percent(Number((1 - level).toFixed(12)));
  return { description: `Use ${percent(level)} confidence, which is α = ${alpha}`, retype: [typed, alpha] };
}

function several(read) {
  return (text, field) => {
    const words = text.split(/,?[\s;]+/).filter(Boolean);
    const mayBeList = words.length === 1 && text.includes(",") && !ONLY_ONE_NUMBER.test(text);
    const spellings = mayBeList && !ONLY_A_LIST.test(text) ? spellingsOf(text) : [];
    if (spellings.length) throw whichReading(text, field, [asSeveral(text), ...spellings.map(asOneNumber)]);
    const isList = (word) => mayBeList || ONLY_A_LIST.test(word) || !spellingsOf(word).length;
    const values = words.flatMap((word) => (isList(word) ? word.split(",") : word));
    return values.filter(Boolean).map((word) => read(word, field));
  };
}

/** Between commas. One that holds a comma goes in double quotes. */
function names(text) {
  const parts = text.match(/\s*"[^"]*"|[^,]+/g) ?? [];
  return parts.map((part) => part.trim().replace(/^"(.*)"$/, "$1")).filter(Boolean);
}

/** Cells as a table has them, between commas or semicolons. One of them may be a number with a comma in it. */
function cells(text, field) {
  const unquoted = text.replace(/"[^"]*"/g, "").split(/,\s|;/).map((word) => word.trim());
  const joined = unquoted.find((word) => word.includes(",") && spellingsOf(word).length);
  if (joined) throw whichReading(joined, field, [[`The one value ${joined}`, `"${joined}"`], asSeveral(joined)]);
  return names(text.replace(/"[^"]*"|;/g, (part) => (part === ";" ? "," : part)));
}

/** The text that a control would hold for a value of the API's. */
export function asTyped(value) {
  const enclosed = (each) => (/[,;]/.test(each) ? `"${each}"` : each);
  return Array.isArray(value) ? value.map(enclosed).join(", ") : String(value ?? "");
}

/** The reader for each `data-type` that a control may have. */
export const READERS = {
  text: (text) => text,
  boolean: (text) => text === "true",
  number: finite,
  numbers: several(finite),
  count: whole(finite),
  parameter: number,
  parameters: several(number),
  integer: whole(number),
  integers: several(whole(number)),
  df: (text, field) => Math.min(number(text, field), INFINITE_IN_JSON),
  share,
  shares: several(share),
  names,
  cells,
  oneName: (text) => [text],
};
