// A form built from the service's catalogue, whose inputs are kept in the address.

import { asQuery, call, Mistake } from "../shared/api.js";
import { element, fill } from "../shared/dom.js";
import { controlsIn, filledIn, showWhatApplies, valuesIn } from "../shared/fields.js";

const SHARES = ["alpha", "power"];

/**
 * `list` names one of the catalogue's lists, and `menu` is the control that chooses from it, starting at `usual`.
 * `controlsFor(entry)` gives the labelled controls for the view's `.parameters`.
 */
export class CatalogueForm {
  #view;
  #list;
  #menu;
  #usual;
  #controlsFor;
  #entries;
  #inputs; // those of the address, until the form holds them
  #controls = new Map(); // each entry keeps its own, with what was typed in them

  constructor(view, { list, menu, usual, controlsFor }) {
    this.#view = view;
    this.#list = list;
    this.#menu = menu;
    this.#usual = usual;
    this.#controlsFor = controlsFor;
    view.form.addEventListener("change", ({ target }) => {
      if (target === menu) {
        view.answers.withdraw();
        this.#addControls();
      }
      if (target.matches("select")) view.submit();
    });
  }

  /** Show the result for the address's inputs or, if it has none, for the form's. */
  open(inputs) {
    if (!this.#entries || inputs.size) this.#inputs = inputs;
    this.#view.submit();
  }

  /** Returns the entry that is chosen. A catalogue that failed to load is asked for again. */
  async chosen(signal) {
    if (!this.#entries) await this.#loadCatalogue(signal);
    const inputs = this.#inputs;
    this.#inputs = null;
    if (inputs) this.#restore(inputs);
    return this.#entry();
  }

  #entry() {
    return this.#entries.find(({ name }) => name === this.#menu.value);
  }

  keepInAddress() {
    if (this.#view.section.hidden) return;
    const inputs = new URLSearchParams(filledIn(this.#view.form).map(({ name, value }) => [name, value.trim()]));
    history.replaceState(null, "", `#${this.#view.name}?${inputs}`);
  }

  /** The form's values as pairs for a query, but for the one that chooses the operation. */
  query(leftOut) {
    const { answers, form } = this.#view;
    return asQuery(Object.entries(answers.over(valuesIn(form))).filter(([name]) => name !== leftOut));
  }

  async #loadCatalogue(signal) {
    this.#entries = (await call({ path: "v1/tables" }, signal))[this.#list];
    const option = ({ name, label }) => new Option(label, name, name === this.#usual, name === this.#usual);
    const groups = [...Map.groupBy(this.#entries, ({ group }) => group)];
    const headed = (label, options) => (label ? element("optgroup", { label }, options) : options);
    fill(this.#menu, groups.map(([label, entries]) => headed(label, entries.map(option))));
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
    const entry = this.#entry();
    if (!this.#controls.has(entry)) this.#controls.set(entry, this.#controlsFor(entry));
    fill(this.#view.form.querySelector(".parameters"), this.#controls.get(entry));
    showWhatApplies(this.#view.form);
  }
}

/** The control for one of the catalogue's parameters. `attributes` are those of a text box. */
export function parameterControl({ name, label, kind, choices, rule, repeats, default: defaults }, attributes) {
  if (choices) {
    const options = choices.map((choice) => new Option(choice, choice, false, choice === defaults[0]));
    const menu = element("select", { name }, defaults.length === 0 && new Option("As usual", ""), options);
    return element("label", {}, label, menu);
  }
  const type = (SHARES.includes(name) ? "share" : kind === "integer" ? kind : "parameter") + (repeats ? "s" : "");
  return element("label", {}, label, element("input", { name, "data-type": type, title: rule, ...attributes }));
}
