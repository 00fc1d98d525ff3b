// A form built from the service's catalogue, whose inputs are kept in the address.

import { call, Mistake } from "../shared/api.js";
import { element, fill } from "../shared/dom.js";
import { controlsIn, filledIn, showWhatApplies, valuesIn } from "../shared/fields.js";
import { withPhrases } from "../shared/wording.js";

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

  constructor(view, { list, menu, controlsFor }) {
    this.#view = view;
    this.#list = list;
    this.#menu = menu;
    this.#controlsFor = controlsFor;
    view.form.addEventListener("change", ({ target }) => {
      if (target === menu) this.#addControls();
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

  /** The values of the parameters, as pairs for a query. */
  query() {
    const values = Object.entries(valuesIn(this.#view.form.querySelector(".parameters")));
    return values.flatMap(([name, value]) => [value].flat().map((each) => [name, each === Infinity ? "inf" : each]));
  }

  async #loadCatalogue() {
    this.#entries = (await call({ path: "v1/tables" }))[this.#list];
    const option = ({ name, label }) => new Option(label, name, name === "t", name === "t");
    fill(this.#menu, this.#entries.map(option));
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
    form.reset();
    set(this.#menu.name, inputs.get(this.#menu.name));
    this.#addControls();
    const unknown = [...inputs].filter(([name, value]) => !set(name, value));
    showWhatApplies(form);
    if (unknown.length) throw new Mistake(`The link asks for ${unknown[0].join("=").slice(0, 80)}, which is not here.`);
  }

  #addControls() {
    fill(this.#view.form.querySelector(".parameters"), this.#controlsFor(this.entry));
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
  const title = rule && withPhrases(rule);
  return element("label", {}, label, element("input", { name, "data-type": type, title, ...attributes }));
}
