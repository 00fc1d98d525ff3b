// A form built from the service's catalogue, whose inputs are kept in the address.

import { call, Mistake } from "../shared/api.js";
import { element, fill } from "../shared/dom.js";
import { controlsIn, filledIn, showWhatApplies, valuesIn } from "../shared/fields.js";

/**
 * `list` is the catalogue's `tables` or `distributions`, and `menu` the control that chooses among them.
 * `controlsFor(entry)` gives the labelled controls for the view's `.parameters`.
 */
export class CatalogueForm {
  #view;
  #list;
  #menu;
  #controlsFor;
  #entries;
  #controls = new Map(); // each entry keeps its own, with what was typed in them

  constructor(view, { list, menu, controlsFor }) {
    this.#view = view;
    this.#list = list;
    this.#menu = menu;
    this.#controlsFor = controlsFor;
    view.form.addEventListener("change", ({ target }) => {
      if (target === menu) {
        view.answers.withdraw();
        this.#addControls();
      }
      if (target.matches("select")) view.submit();
    });
  }

  /** The table or distribution that is chosen. */
  get entry() {
    if (!this.#entries) throw new Mistake("The service did not answer. Check that it is running, and reload.");
    return this.#entries.find(({ name }) => name === this.#menu.value);
  }

  /** Show the result for the address's inputs or, if it has none, for the form's. */
  async open(inputs) {
    try {
      const isFirst = !this.#entries;
      if (isFirst) await this.#loadCatalogue();
      if (isFirst || inputs.size) this.#restore(inputs);
      await this.#view.submit();
    } catch (mistake) {
      this.#view.report(mistake);
    }
  }

  keepInAddress() {
    if (this.#view.section.hidden) return;
    const inputs = new URLSearchParams(filledIn(this.#view.form).map(({ name, value }) => [name, value.trim()]));
    history.replaceState(null, "", `#${this.#view.name}?${inputs}`);
  }

  /** The form's values, but for the one that goes `inPath`, as pairs for a query. */
  query(inPath) {
    const { answers, form } = this.#view;
    const values = Object.entries(answers.over(valuesIn(form))).filter(([name]) => name !== inPath);
    return values.flatMap(([name, value]) => [value].flat().map((each) => [name, each === Infinity ? "inf" : each]));
  }

  async #loadCatalogue() {
    this.#entries = (await call({ path: "v1/tables" }))[this.#list];
    const option = ({ name, label }) => new Option(label, name, name === "t", name === "t");
    const groups = [...Map.groupBy(this.#entries, ({ group }) => group)];
    fill(this.#menu, groups.map(([label, entries]) => element("optgroup", { label }, entries.map(option))));
  }

  /** A link that asks for what the form doesn't have is refused, so that it never shows some other result. */
  #restore(inputs) {
    const { form } = this.#view;
    const set = (name, value) => {
      const control = controlsIn(form).find((each) => each.name === name);
      const isOffered = control?.options ? [...control.options].some((option) => option.value === value) : control;
      if (isOffered) control.value = value;
      return isOffered;
    };
    this.#view.answers.withdraw();
    this.#controls.clear();
    form.reset();
    set(this.#menu.name, inputs.get(this.#menu.name));
    this.#addControls();
    const unknown = [...inputs].filter(([name, value]) => !set(name, value));
    showWhatApplies(form);
    if (unknown.length) throw new Mistake(`The link asks for ${unknown[0].join("=").slice(0, 80)}, which is not here.`);
  }

  #addControls() {
    const { entry } = this;
    if (!this.#controls.has(entry)) this.#controls.set(entry, this.#controlsFor(entry));
    fill(this.#view.form.querySelector(".parameters"), this.#controls.get(entry));
    showWhatApplies(this.#view.form);
  }
}

/** The control for one of the catalogue's parameters. `attributes` are those of a text box. */
export function parameterControl({ name, label, choices, rule, repeats, default: defaults }, attributes) {
  if (choices) {
    const menu = element("select", { name }, choices.map((choice) => new Option(choice, choice)));
    menu.value = defaults[0];
    return element("label", {}, label, menu);
  }
  const type = (name === "alpha" ? "level" : "parameter") + (repeats ? "s" : "");
  return element("label", {}, label, element("input", { name, "data-type": type, title: rule, ...attributes }));
}
