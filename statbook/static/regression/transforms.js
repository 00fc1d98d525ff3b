// The steps applied to the features, which the user adds and removes.

import { fromTemplate } from "../shared/dom.js";
import { controlsIn, valuesIn } from "../shared/fields.js";

export const TRANSFORMS = {
  log: "Logarithm",
  polynomial: "Powers and products",
  snv: "Standard normal variate",
  savgol: "Savitzky–Golay",
};

export class TransformList {
  #steps;
  #onChange;

  constructor(fieldset, onChange) {
    this.#steps = fieldset.querySelector(".steps");
    this.#onChange = onChange;
    const menu = fieldset.querySelector("select");
    menu.append(...Object.entries(TRANSFORMS).map(([kind, label]) => new Option(label, kind)));
    menu.addEventListener("change", () => {
      this.#add(menu.value);
      menu.value = "";
    });
  }

  clear() {
    this.#steps.replaceChildren();
  }

  /** The request's `transforms`, if there are any. */
  fields() {
    const transforms = [...this.#steps.children].map((step) => ({ kind: step.dataset.kind, ...valuesIn(step) }));
    return transforms.length ? { transforms } : {};
  }

  #add(kind) {
    const step = fromTemplate("transform");
    step.dataset.kind = kind;
    step.querySelector("legend").textContent = TRANSFORMS[kind];
    for (const options of step.querySelectorAll(`[data-for]:not([data-for=${kind}])`)) options.remove();
    step.querySelector("button").addEventListener("click", () => {
      step.remove();
      this.#changed();
    });
    this.#steps.append(step);
    this.#changed();
  }

  /** The service points to a mistake by its step's number. */
  #changed() {
    for (const [index, step] of [...this.#steps.children].entries()) {
      for (const control of controlsIn(step)) control.dataset.fields = `transforms.${index}.${control.name}`;
    }
    this.#onChange();
  }
}
