// Building elements. Text is only ever appended as text.

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat()) if (child !== false) node.append(child);
  return node;
}

const MOST_ROWS = 1000;

/** A table whose first column names the rows. `cellsOf` gives an item's cells. */
export function listing(caption, header, items, cellsOf, isMarked = () => false) {
  const row = (item) => {
    const [name, ...cells] = cellsOf(item);
    const rest = cells.map((cell) => element("td", {}, cell));
    return element("tr", { class: isMarked(item) && "survives" }, element("th", { scope: "row" }, name), rest);
  };
  const cut = items.length > MOST_ROWS ? ` (the first ${MOST_ROWS} of ${items.length})` : "";
  const table = element(
    "table",
    {},
    element("caption", {}, caption + cut),
    element("thead", {}, element("tr", {}, header.map((name) => element("th", { scope: "col" }, name)))),
    element("tbody", {}, items.slice(0, MOST_ROWS).map(row)),
  );
  return element("div", { class: "sheet listing", tabindex: 0, role: "region", "aria-label": caption }, table);
}

/** The address of `content` in memory. A link to it is released when its result is replaced. */
export function blobUrl(content, type) {
  return URL.createObjectURL(new Blob([content], { type }));
}

export function downloadButton(label, fileName, href) {
  return element("a", { class: "button", download: fileName, href }, label);
}

export function shown(value, digits = 4) {
  if (value === null) return "–";
  const size = Math.abs(value);
  const text = size === 0 ? "0" : size < 1e-4 || size >= 1e9 ? value.toExponential(digits - 1) : fixed(value, digits);
  return text.replace(/^-/, "−");
}

function fixed(value, digits) {
  return Math.abs(value) >= 10 ** (digits - 1) ? value.toFixed(0) : value.toPrecision(digits);
}
