// Numbers and names, written for reading.

const MOST_DIGITS = 12;

/** To `digits` significant digits, or a dash for a value that doesn't exist. */
export function shown(value, digits = 4) {
  if (value === null || value === undefined) return "–";
  return rounded(value, digits).replace(/^-/, "−").replace("Infinity", "∞");
}

function rounded(value, digits) {
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size < 1e-4 || size >= 1e9) return value.toExponential(digits - 1);
  const text = size >= 10 ** (digits - 1) ? value.toFixed(0) : value.toPrecision(digits);
  // A probability just short of 1 must not pass for certainty.
  const isRoundedUp = Number(text) === 1 && value < 1 && digits < MOST_DIGITS;
  return isRoundedUp ? rounded(value, digits + 1) : text;
}

/** Like `shown`, with enough digits to tell apart values that differ by a tenth of `error`. */
export function shownWithin(error) {
  return (value) => {
    const digits = error > 0 ? Math.ceil(Math.log10(Math.abs(value) / error)) + 2 : 4;
    return shown(value, Math.min(Math.max(digits, 4), MOST_DIGITS));
  };
}

/** 0.05 is "5%". A share that is short of the whole gets the digits that it takes to show that. */
export function percent(share, digits = MOST_DIGITS) {
  const hundredths = Number((100 * share).toPrecision(digits));
  if (hundredths === 100 && share < 1 - Number.EPSILON) {
    return digits < MOST_DIGITS ? percent(share, digits + 1) : "over 99.9999999999%";
  }
  return `${digits === MOST_DIGITS || hundredths === 100 ? hundredths : shown(hundredths, digits)}%`;
}

/** A fit that is just the mean has an R² of 0, which rounding may leave at 4e-16. */
function withoutRounding(rSquared) {
  return Math.abs(rSquared) < 10 ** -MOST_DIGITS ? 0 : rSquared;
}

/** An R² as a percentage, or a dash if there is none. */
export function explained(rSquared, digits = 3) {
  return typeof rSquared === "number" ? percent(withoutRounding(rSquared), digits) : shown(null);
}

/** A count, such as "1,500". */
export function inFull(count) {
  return count.toLocaleString("en");
}

/** "1 row", "1,500 rows". */
export function counted(count, noun) {
  return `${inFull(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** "a, b and c", with a count in place of the end of a long list. */
export function listed(names, most = 8) {
  const rest = names.length > most ? [`${inFull(names.length - most)} more`] : [];
  return new Intl.ListFormat("en-GB").format([...names.slice(0, most), ...rest]);
}

export function quoted(name) {
  return `“${name}”`;
}

/** As in the service's messages, a text has lines and a sheet has rows. */
export function placeHeading(tableFormat) {
  return tableFormat === "text" ? "Line" : "Row";
}
