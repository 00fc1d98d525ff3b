// A list of results that can be sorted, filtered and downloaded.

import { csvDownload } from "./csv.js";
import { button, buttonRow, element, fill } from "./dom.js";
import { counted, inFull, shown } from "./format.js";

const ROWS_AT_A_TIME = 500;
const MOST_WITHOUT_FILTER = 12;
const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * `columns` are `{ name, values, format? }`; the first names the rows, and one without `values` is left out.
 * `order` lists the rows as they are first shown, and `isMarked(row)` highlights some.
 * With a `fileName` it can be downloaded: always whole, unrounded, and in the order of `values`.
 */
export function listing(options) {
  return new Listing(options).element;
}

/** The rows, from the least `key(row)` to the greatest. */
export function orderBy(count, key) {
  return [...Array(count).keys()].sort((a, b) => compare(key(a), key(b)));
}

/** Rows without a value come last, in either direction. */
function compare(a, b, direction = 1) {
  const isBlank = (value) => value === null || value === undefined || value === "";
  if (isBlank(a) || isBlank(b)) return isBlank(a) - isBlank(b);
  return direction * (typeof a === "string" ? collator.compare(a, b) : (a > b) - (a < b));
}

class Listing {
  #columns;
  #order;
  #isMarked;
  #limit = ROWS_AT_A_TIME;
  #body = element("tbody");
  #footer = element("div", { class: "buttons hint", "aria-live": "polite" });
  #filter = element("input", { type: "search", placeholder: "Filter", input: () => this.#draw() });

  constructor({ title, fileName, columns, order, isMarked = () => false }) {
    this.#columns = columns.filter(({ values }) => values);
    this.#order = order ?? [...this.#columns[0].values.keys()];
    this.#isMarked = isMarked;
    this.#filter.ariaLabel = `Filter: ${title}`;
    this.#filter.hidden = this.#order.length <= MOST_WITHOUT_FILTER;

    const header = element("tr", {}, this.#columns.map((column) => this.#heading(column)));
    const table = element("table", { "aria-label": title }, element("thead", {}, header), this.#body);
    const download = fileName && csvDownload(fileName, () => this.#allCells());
    this.element = element(
      "div",
      { class: "listing stack" },
      buttonRow(element("h3", {}, title), this.#filter, download),
      element("div", { class: "sheet", tabindex: 0, role: "region", "aria-label": title }, table),
      this.#footer,
    );
    this.#draw();
  }

  #heading(column) {
    const sort = button(column.name, () => this.#sortBy(column, heading), { title: "Sort by this column" });
    const heading = element("th", { scope: "col", class: holdsText(column) && "text" }, sort);
    return heading;
  }

  #sortBy({ values }, heading) {
    const direction = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = direction > 0 ? "ascending" : "descending";
    this.#order.sort((a, b) => compare(values[a], values[b], direction));
    this.#draw();
  }

  #draw() {
    const matching = this.#matchingRows();
    const visible = matching.slice(0, this.#limit);
    const areText = this.#columns.map(holdsText);
    fill(this.#body, visible.map((row) => this.#row(row, areText)));
    const showMore = () => {
      this.#limit *= 2;
      this.#draw();
    };
    fill(this.#footer, [
      visible.length < this.#order.length &&
        `Showing ${inFull(visible.length)} of ${counted(this.#order.length, "row")}.`,
      visible.length < matching.length && button("Show more", showMore),
    ]);
  }

  /** The filter looks in the rows' names and in the columns of text. */
  #matchingRows() {
    const wanted = this.#filter.value.trim().toLowerCase();
    if (!wanted) return this.#order;
    const searched = this.#columns.filter((column, index) => index === 0 || holdsText(column));
    const matches = (value) => String(value ?? "").toLowerCase().includes(wanted);
    return this.#order.filter((row) => searched.some(({ values }) => matches(values[row])));
  }

  #row(row, areText) {
    const cells = this.#columns.map(({ values, format = shown }, index) => {
      const text = areText[index] ? element("span", {}, values[row]) : format(values[row]);
      return element(index ? "td" : "th", { scope: index === 0 && "row", class: areText[index] && "text" }, text);
    });
    return element("tr", { class: this.#isMarked(row) && "marked" }, cells);
  }

  #allCells() {
    const rows = this.#columns[0].values.map((_, row) => this.#columns.map(({ values }) => values[row]));
    return [this.#columns.map(({ name }) => name), ...rows];
  }
}

function holdsText({ values }) {
  return typeof values.find((value) => value !== null) === "string";
}
