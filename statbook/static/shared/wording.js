// The service's messages name a request's fields. Here they get the words that the page has for them.

import { controlFor, labelOf } from "./fields.js";

// Advice that is put another way on a page. The fields' names that are left are then replaced by their labels.
const PHRASES = [
  [/name (it|its column|the column) in categorical/gi, "tick “category” beside $1"],
  [/ or exclude\b/g, " or untick it"],
  [/name such a feature in exclude/g, "untick such a feature"],
  [/in p_column or statistic_column/g, "under p_column"],
  [/name it in statistic_column/g, "say so under statistic_column"],
  [/set header to true or false/gi, "set header"],
  [/set keep_all_rows/g, "set keep_all_rows to “Keep them”"],
  [/\buse cv\.method forward\b/g, "set cv.method to “In time order”"],
  [/batches, use groups/g, "batches, to “Whole groups”"],
  [/^cv\.method groups needs .*/g, "Choose the column that says which group each row is in."],
  [/, change the folds, or give the setting and leave out cv\b/g, ", or change the folds"],
  [/\bgive cv\b/gi, "set cv.method"],
  [/\bwhen (penalty|components) is given/g, "when you type the $1"],
  [/^file\b/g, "The file"],
  [/^csv\b/g, "The pasted text"],
  [/\bin csv\b/g, "that was pasted"],
  [/send the (original file|file itself) as file/gi, "choose the file itself"],
  [/\(inf in a query, 1e30 in JSON\)/g, "(inf)"],
];
const USERS_TEXT = /((?<!\w)'.*?'(?!\w))/;
// A name with _ or a dot, anywhere. A plain word only where it can't be prose.
const FIELD = /\b[a-z]+(?:[_.][a-z]+)+\b|(?<=\b(?:[Ss]et|it in) )[a-z]+\b/g;
const LEADING_FIELD = /^[a-z/][\w./]*\w/;

export function inPageWords(message, form) {
  const labelled = (name) => {
    const control = controlFor(form, name.replace(/^\//, "").replaceAll("/", "."));
    return control ? `“${labelOf(control)}”` : name;
  };
  // Every second part is the user's own text, in quotes, which stays as it is.
  const parts = message.split(USERS_TEXT);
  const reworded = parts.map((part, index) => (index % 2 ? part : withPhrases(part).replace(FIELD, labelled)));
  return reworded.join("").replace(LEADING_FIELD, labelled);
}

export function withPhrases(text) {
  for (const [phrase, replacement] of PHRASES) text = text.replace(phrase, replacement);
  return text.replace(/(?<=\. )(tick|set|choose) /g, (verb) => verb[0].toUpperCase() + verb.slice(1));
}
