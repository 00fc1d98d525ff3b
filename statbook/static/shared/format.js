// Numbers and names, written for reading.

/** To `digits` significant digits, or a dash for a value that doesn't exist. */
export function shown(value, digits = 4) {
  if (value === null || value === undefined) return "–";
  return rounded(value, digits).replace(/^-/, "−").replace("Infinity", "∞");
}

function rounded(value, digits) {
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size < 1e-4 || size >= 1e9) return value.toExponential(digits - 1);
  return size >= 10 ** (digits - 1) ? value.toFixed(0) : value.toPrecision(digits);
}

/** Like `shown`, with enough digits to tell apart values that differ by a tenth of `error`. */
export function shownWithin(error) {
  return (value) => {
    const digits = error > 0 ? Math.ceil(Math.log10(Math.abs(value) / error)) + 2 : 4;
    return shown(value, Math.min(Math.max(digits, 4), 12));
  };
}

/** 0.05 is "5%". */
export function percent(share, digits = 12) {
  return `${Number((100 * share).toPrecision(digits))}%`.replace(/^-/, "−");
}

/** "1 row", "1,500 rows". */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** "a, b and c", with a count in place of the end of a long list. */
export function listed(names, most = 8) {
  const rest = names.length > most ? [`${(names.length - most).toLocaleString("en")} more`] : [];
  return new Intl.ListFormat("en-GB").format([...names.slice(0, most), ...rest]);
}

/** As in the service's messages, a text has lines and a sheet has rows. */
export function placeHeading(tableFormat) {
  return tableFormat === "text" ? "Line" : "Row";
}
