// A significance level such as 0.95 is valid, and gives a χ²'s lower points. More often it is a confidence level.

import { paragraph } from "./dom.js";
import { percent } from "./format.js";
import { asConfidence, READERS } from "./typed.js";

export function doubtAboutLevel(view, alpha) {
  if (!(alpha > 0.5)) return null;
  const sentence = `At α = ${percent(alpha)}, a test rejects a true null hypothesis more often than not.`;
  const remedy = asConfidence(alpha, view.fields.alpha.value);
  return paragraph("warning", sentence, view.remedyButton(remedy, { about: "alpha" }));
}

/** The remedies for a level that was refused: one if it looks like a confidence level, and else none. */
export function confidenceIn(typed) {
  try {
    const level = READERS.share(typed.trim(), "alpha");
    return level > 0.5 ? [asConfidence(level, typed)] : [];
  } catch {
    return []; // it is no share at all
  }
}
