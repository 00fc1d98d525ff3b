// The list in which features are ticked. It keeps the user's choices, by name, when the table is read again.
//
// A request names only what the user chose. The rest is left to the service, so that it can raise its doubts.

import { Mistake } from "../shared/api.js";
import { element, fill } from "../shared/dom.js";
import { inFull, listed, quoted } from "../shared/format.js";

const MOST_WITHOUT_FILTER = 12;

export class FeatureList {
  #list;
  #filter;
  #count;
  #choices = { use: new Map(), category: new Map() }; // each from a column's name to whether the user ticked it
  #chosenWithBadCells = new Set();
  #rows = [];
  #reserved = [];
  #aside = [];

  constructor(fieldset, onChange) {
    this.#list = fieldset.querySelector(".feature-list");
    this.#filter = fieldset.querySelector("[type=search]");
    this.#count = fieldset.querySelector(".count");
    this.#filter.addEventListener("input", () => this.#refresh());
    for (const button of fieldset.querySelectorAll("[data-tick]")) {
      button.addEventListener("click", () => {
        for (const row of this.#rows.filter(({ line }) => !line.hidden)) {
          if (button.dataset.tick === "none") this.#choose(row, "use", false);
          // Names, and columns that count the rows, are features only when they are ticked one by one.
          else if (!this.#isTicked(row)) this.#choose(row, "use", undefined);
        }
        this.#refresh();
        onChange();
      });
    }
  }

  /** Returns what was forgotten, in words. */
  forgetChoices() {
    const hadChoices = Object.values(this.#choices).some(({ size }) => size > 0);
    for (const each of [...Object.values(this.#choices), this.#chosenWithBadCells]) each.clear();
    this.#filter.value = "";
    return hadChoices ? ["your ticks under Features"] : [];
  }

  /**
   * `columns` are as the service describes them. Returns the choices that have lapsed, in words: those that were made
   * for bad cells, if the table `isEdited` and no longer has them.
   */
  show(columns, isEdited) {
    const isMended = ({ name, kind }) => kind !== "mixed" && this.#chosenWithBadCells.delete(name) && isEdited;
    const mended = columns.filter(isMended);
    const lapsed = mended.flatMap(({ name }) => [
      this.#choices.category.get(name) && `${quoted(name)} as a category`,
      this.#choices.use.get(name) === false && `leaving out ${quoted(name)}`,
    ]);
    for (const { name } of mended) for (const choices of Object.values(this.#choices)) choices.delete(name);
    this.#rows = columns.map((column) => this.#row(column));
    fill(this.#list, this.#rows.map(({ line }) => line));
    this.#filter.hidden = columns.length <= MOST_WITHOUT_FILTER;
    return lapsed.filter(Boolean);
  }

  /**
   * Call this after any change. The `reserved` columns, such as the target, are not offered, but keep their ticks.
   * Those `aside`, such as the time, are features only if the user ticks them.
   */
  update(reserved, aside) {
    [this.#reserved, this.#aside] = [reserved, aside];
    this.#refresh();
  }

  /**
   * Returns the `names` of the features, the request's `fields` that choose them, and `warnings` about them.
   * `withRoles` names the columns of groups or clusters, which the service does not take as features unless told.
   */
  selection(withRoles) {
    const ticked = this.#ticked();
    if (!ticked.length) throw new Mistake("Tick at least one feature.", "features");
    const names = namesOf(ticked);
    const hasRole = ({ name }) => withRoles.includes(name) || this.#aside.includes(name);
    const isNamedCategory = (row) =>
      this.#choices.category.get(row.name) || row.kind === "identifier" || (row.kind === "category" && hasRole(row));
    const categorical = namesOf(ticked.filter(isNamedCategory));
    const fields = categorical.length ? { categorical } : {};

    const untouched = ticked.filter(({ name }) => !this.#choices.use.has(name));
    const goesWithoutSaying = (row) => this.#isDefault(row) && !hasRole(row) && (!row.doubtful || this.#isInDoubt(row));
    if (untouched.length && ticked.every((row) => isNamedCategory(row) || goesWithoutSaying(row))) {
      const exclude = namesOf(this.#available().filter((row) => this.#isDefault(row) && !this.#isTicked(row)));
      return { names, fields: { ...fields, ...(exclude.length && { exclude }) }, warnings: [] };
    }
    // A list of features settles every doubt of the service's, so those about untouched columns are raised here.
    const counting = namesOf(untouched.filter((row) => row.doubtful && !isNamedCategory(row)));
    if (counting.length) throw questionAbout(counting, names);
    return { names, fields: { ...fields, features: names }, warnings: besideSpectrum(ticked, untouched) };
  }

  /** Tick as a remedy's fields say. Returns the changes, or null if ticks can't say it. */
  write({ features, exclude, categorical }) {
    const [wanted, unwanted, categories] = [features, exclude ?? [], categorical].map((each) => this.#named(each));
    if ([wanted, unwanted, categories].includes(null)) return null;
    const changes = [];
    const set = (row, role, isTicked) => {
      const before = this.#choices[role].get(row.name);
      this.#choose(row, role, isTicked);
      const holds = () => this.#choices[role].get(row.name) === isTicked;
      changes.push({ holds, undo: () => this.#choose(row, role, before) });
    };
    for (const row of this.#available()) {
      const { name } = row;
      const use = unwanted.has(name) ? false : wanted ? wanted.has(name) : categories?.has(name) || undefined;
      if (use !== undefined && (use !== this.#isTicked(row) || this.#isInDoubt(row))) set(row, "use", use);
      const isCategory = categories?.has(name);
      const differs = categories && isCategory !== Boolean(this.#choices.category.get(name));
      if (differs && use !== false) set(row, "category", isCategory);
    }
    this.#refresh();
    return changes.length ? changes : null;
  }

  /** The columns in a request's list, where `first:last` is a range. Null if one is unknown. */
  #named(list) {
    if (!list) return undefined;
    const all = namesOf(this.#rows);
    const places = new Map(all.map((name, at) => [name, at]));
    const endsOf = (item) => (places.has(item) ? [item, item] : item.split(":"));
    const ranges = list.map((item) => endsOf(item).map((end) => places.get(end)));
    if (ranges.some((ends) => ends.length !== 2 || ends.includes(undefined))) return null;
    return new Set(ranges.flatMap(([first, last]) => all.slice(first, last + 1)));
  }

  #available() {
    return this.#rows.filter(({ name }) => !this.#reserved.includes(name));
  }

  #ticked() {
    return this.#available().filter((row) => this.#isTicked(row));
  }

  /** A column with bad cells stays in, so that the fit reports them. */
  #isDefault({ name, kind, used }) {
    return (used || kind === "mixed") && !this.#aside.includes(name);
  }

  #isTicked(row) {
    return row.kind !== "empty" && (this.#choices.use.get(row.name) ?? this.#isDefault(row));
  }

  #isInDoubt({ name, doubtful }) {
    return Boolean(doubtful) && !this.#choices.use.has(name) && !this.#aside.includes(name);
  }

  /** With `isTicked` undefined, the choice is the service's again. */
  #choose({ name, kind }, role, isTicked) {
    if (isTicked === undefined) this.#choices[role].delete(name);
    else this.#choices[role].set(name, isTicked);
    if (kind === "mixed") this.#chosenWithBadCells.add(name);
  }

  #row(column) {
    const { name, kind, missing, doubtful, why_unused: whyUnused } = column;
    const box = (role, attributes) => {
      const input = ({ target }) => this.#choose(column, role, target.checked);
      return element("input", { type: "checkbox", name: role, input, ...attributes });
    };
    const use = box("use", { disabled: kind === "empty" });
    const isText = kind === "category" || kind === "identifier";
    const category = !isText && box("category", { "aria-label": `${name} is a category` });
    const line = element(
      "div",
      { title: doubtful ? `${name} counts the rows` : whyUnused && `${name} ${whyUnused}` },
      element("label", {}, use, name, missing > 0 && ` (${missing} missing)`),
      isText ? element("span", {}, "text") : element("label", {}, category, "category"),
    );
    return { ...column, line, use, category };
  }

  #refresh() {
    const wanted = this.#filter.value.trim().toLowerCase();
    for (const row of this.#rows) {
      row.line.hidden = this.#reserved.includes(row.name) || !row.name.toLowerCase().includes(wanted);
      row.use.indeterminate = this.#isInDoubt(row);
      row.use.checked = this.#isTicked(row) && !row.use.indeterminate;
      if (row.category) row.category.checked = Boolean(this.#choices.category.get(row.name));
    }
    const counts = [this.#ticked(), this.#available()].map(({ length }) => inFull(length));
    this.#count.textContent = counts.join(" of ");
  }
}

function namesOf(rows) {
  return rows.map(({ name }) => name);
}

function questionAbout(counting, features) {
  const names = listed(counting.map(quoted));
  const remedies = [
    { description: `Leave out ${names}`, fields: { exclude: counting } },
    { description: `Keep ${names} among the features`, fields: { features } },
  ];
  return new Mistake(`The numbers in ${names} count the rows, and may mean nothing more.`, "features", { remedies });
}

function besideSpectrum(ticked, untouched) {
  const names = namesOf(untouched.filter((row) => row.kind === "number" && !row.in_spectrum));
  if (!ticked.some((row) => row.in_spectrum) || !names.length) return [];
  const advice = "Untick any that a new sample would not come with, or the error will look too small.";
  const all = listed(names.map(quoted));
  const remedies = [{ description: `Leave out ${all}`, fields: { exclude: names } }];
  return [{ message: `Beside the spectrum, the features include ${all}. ${advice}`, remedies }];
}
