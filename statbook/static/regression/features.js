// The list in which features are ticked. It keeps the user's choices, by name, when the table is read again.

import { element, fill } from "../shared/dom.js";

const MOST_WITHOUT_FILTER = 12;

export class FeatureList {
  #list;
  #filter;
  #count;
  #choices = new Map(); // name → what the user set, of `use` and `category`
  #rows = [];
  #reserved = [];

  constructor(fieldset, onChange) {
    this.#list = fieldset.querySelector(".feature-list");
    this.#filter = fieldset.querySelector("[type=search]");
    this.#count = fieldset.querySelector(".count");
    this.#filter.addEventListener("input", () => this.#refresh());
    for (const button of fieldset.querySelectorAll("[data-tick]")) {
      button.addEventListener("click", () => {
        const visible = this.#rows.filter(({ line }) => !line.hidden);
        // Names and row numbers are features only when they are ticked one by one.
        if (button.dataset.tick === "all") this.#tick(visible.filter(({ isUsable }) => isUsable), true);
        else this.#tick(visible, false);
        onChange();
      });
    }
  }

  forgetChoices() {
    this.#choices.clear();
    this.#filter.value = "";
  }

  /** `columns` are as the service describes them. */
  show(columns) {
    this.#rows = columns.map((column) => this.#row(column));
    fill(this.#list, this.#rows.map(({ line }) => line));
    this.#filter.hidden = columns.length <= MOST_WITHOUT_FILTER;
    this.#refresh();
  }

  /** These columns have another role, such as the target's. */
  reserve(names) {
    this.#reserved = names;
    this.#refresh();
  }

  untick(name) {
    this.#tick(this.#rows.filter((row) => row.name === name), false);
  }

  /** The request's `features` and `categorical`. */
  fields() {
    const ticked = this.#available().filter(({ use }) => use.checked);
    const categorical = ticked.filter(({ category }) => category.checked).map(({ name }) => name);
    return { features: ticked.map(({ name }) => name), ...(categorical.length && { categorical }) };
  }

  #available() {
    return this.#rows.filter(({ name }) => !this.#reserved.includes(name));
  }

  #row({ name, kind, missing, used, why_unused: whyUnused }) {
    const isUsable = used || kind === "mixed"; // so that the fit reports its bad cells
    const state = { use: isUsable, ...this.#choices.get(name) };
    // Mostly distinct text is only used as a category if the request says so. Other text is one already.
    state.category ||= kind === "identifier";
    const box = (role, attributes) => {
      const input = ({ target }) => {
        this.#remember(name, role, target.checked);
        this.#refresh();
      };
      return element("input", { type: "checkbox", name: role, checked: state[role], input, ...attributes });
    };
    const use = box("use", { disabled: kind === "empty" });
    const category = box("category", { "aria-label": `${name} is a category` });
    const isText = kind === "category" || kind === "identifier";
    const line = element(
      "div",
      { title: whyUnused && `${name} ${whyUnused}` },
      element("label", {}, use, name, missing > 0 && ` (${missing} missing)`),
      isText ? element("span", {}, "text") : element("label", {}, category, "category"),
    );
    return { name, line, use, category, isUsable };
  }

  #remember(name, role, isTicked) {
    this.#choices.set(name, { ...this.#choices.get(name), [role]: isTicked });
  }

  #tick(rows, isTicked) {
    for (const { name, use } of rows) {
      use.checked = isTicked;
      this.#remember(name, "use", isTicked);
    }
    this.#refresh();
  }

  #refresh() {
    const wanted = this.#filter.value.trim().toLowerCase();
    for (const { name, line } of this.#rows) {
      line.hidden = this.#reserved.includes(name) || !name.toLowerCase().includes(wanted);
    }
    const counts = [this.fields().features, this.#available()].map(({ length }) => length.toLocaleString("en"));
    this.#count.textContent = counts.join(" of ");
  }
}
