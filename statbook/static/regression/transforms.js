// The steps applied to the features, which the user adds and removes.

import { areEqual } from "../shared/answers.js";
import { button, fromTemplate } from "../shared/dom.js";
import { controlsIn, labelOf, valuesIn } from "../shared/fields.js";
import { asTyped } from "../shared/typed.js";

export const TRANSFORMS = {
  log: "Logarithm",
  polynomial: "Powers and products",
  snv: "Standard normal variate",
  savgol: "Savitzky–Golay",
};
const ALONG_A_SPECTRUM = ["snv", "savgol"];

export class TransformList {
  #steps;
  #onChange;

  constructor(fieldset, onChange) {
    this.#steps = fieldset.querySelector(".steps");
    this.#onChange = onChange;
    for (const [kind, label] of Object.entries(TRANSFORMS)) {
      const add = () => {
        this.#show([...this.#steps.children, this.#step(kind)]);
        onChange();
      };
      fieldset.querySelector(".add").append(button(`+ ${label}`, add, { "aria-label": `Add: ${label}` }));
    }
  }

  /** Returns the steps that there were, in words. */
  clear() {
    const labels = [...this.#steps.children].map(labelOf);
    this.#show([]);
    return labels;
  }

  /** The request's `transforms`, if there are any. */
  fields() {
    const transforms = [...this.#steps.children].map((step) => ({ kind: step.dataset.kind, ...valuesIn(step) }));
    return transforms.length ? { transforms } : {};
  }

  /** Show a remedy's steps. Returns the changes, or null if the controls can't hold them. */
  write({ transforms }) {
    const steps = (transforms ?? []).map(({ kind, ...options }) => {
      const step = this.#step(kind);
      for (const control of controlsIn(step)) control.value = asTyped(options[control.name]);
      return areEqual(valuesIn(step), options) && step;
    });
    if (steps.includes(false)) return null;
    const earlier = [...this.#steps.children];
    this.#show(steps);
    const holds = () => steps.length === this.#steps.childElementCount && steps.every((step) => step.isConnected);
    return [{ holds, undo: () => this.#show(earlier) }];
  }

  #step(kind) {
    const step = fromTemplate("transform");
    step.dataset.kind = kind;
    step.querySelector("legend").textContent = TRANSFORMS[kind];
    if (ALONG_A_SPECTRUM.includes(kind)) step.elements.columns.placeholder = "the spectrum, or a, b, c:f";
    for (const options of step.querySelectorAll(`[data-for]:not([data-for=${kind}])`)) options.remove();
    step.querySelector("button").addEventListener("click", () => {
      this.#show([...this.#steps.children].filter((each) => each !== step));
      this.#onChange();
    });
    return step;
  }

  /** The service points to a mistake by its step's number. */
  #show(steps) {
    this.#steps.replaceChildren(...steps);
    for (const [index, step] of steps.entries()) {
      for (const control of controlsIn(step)) control.dataset.fields = `transforms.${index}.${control.name}`;
    }
  }
}
