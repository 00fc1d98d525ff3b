// A form's controls. Each is named as the API names its field, so that a request is read straight off the form.

import { Mistake } from "./api.js";
import { READERS } from "./typed.js";

/** Whether the control is part of the form just now. One in a closed disclosure is. */
export function applies(control) {
  return !control.closest("[hidden]:not(section)");
}

/** A part marked `data-nested` gives an object of its own, so its controls are not those of what surrounds it. */
export function controlsIn(container) {
  const controls = [...container.querySelectorAll("input[name], select[name], textarea[name]")];
  return controls.filter((control) => (control.closest("[data-nested]") ?? container) === container);
}

/** The controls that apply and are filled in. */
export function filledIn(container) {
  return controlsIn(container).filter((control) => applies(control) && textOf(control));
}

/** Spaces around typed text mean nothing, but a menu's value may be a space. */
function textOf(control) {
  return control.matches("select") ? control.value : control.value.trim();
}

/** Their values, each read as its `data-type`. `cv.folds` goes into an object, and `absorb.0` into a list. */
export function valuesIn(container) {
  const unfilled = controlsIn(container).find((control) => control.required && applies(control) && !textOf(control));
  if (unfilled) throw new Mistake(`“${labelOf(unfilled)}” is needed.`, unfilled.name);
  return valuesOf(filledIn(container));
}

export function valuesOf(controls) {
  const values = {};
  for (const control of controls) {
    const value = READERS[control.dataset.type ?? "text"](textOf(control), control.name);
    const [outer, inner] = control.name.split(".");
    if (/^\d+$/.test(inner)) values[outer] = [...(values[outer] ?? []), value];
    else values[outer] = inner ? { ...values[outer], [inner]: value } : value;
  }
  return values;
}

/** The request's top-level field that a control gives, or gives a part of. */
export function fieldOf(control) {
  return control.name.split(".")[0];
}

/** What the controls of these `fields` hold, as one text. `data-holds` names the fields of a whole part of a form. */
export function stateOf(form, fields) {
  const fieldsOf = (control) => (control.closest("[data-holds]")?.dataset.holds ?? fieldOf(control)).split(" ");
  const isMeant = (control) => control.name && fieldsOf(control).some((field) => fields.includes(field));
  const controls = fields.length ? [...form.querySelectorAll("input, select")].filter(isMeant) : [];
  return JSON.stringify(controls.map(({ value, checked }) => [value, checked]));
}

function defaultOf(control) {
  return control.matches("select") ? (control.options[0]?.value ?? "") : control.defaultValue;
}

/** Whether the control holds something other than what it starts with. */
function isSet(control) {
  return textOf(control) !== "" && control.value !== defaultOf(control);
}

/** What a control holds, in words: "Folds: 5". */
function described(control) {
  return `${labelOf(control)}: ${control.selectedOptions?.[0].text ?? control.value.trim()}`;
}

/** Put the controls back as they started. Returns what they held, in words, which the user must be told. */
export function reset(controls) {
  const held = controls.filter(isSet).map(described);
  for (const control of controls) control.value = defaultOf(control);
  return held;
}

/** Give a menu new options after its first. If its choice is not among them, returns that in words, as `reset` does. */
export function offer(select, options) {
  const lost = options.some(({ value }) => value === select.value) ? [] : reset([select]);
  const chosen = select.value;
  select.replaceChildren(select.options[0], ...options);
  select.value = chosen;
  return lost;
}

/** A closed disclosure says what is set inside it, so that no input acts out of sight. */
export function summariseDisclosures(form) {
  for (const note of form.querySelectorAll("summary .set")) {
    const inside = note.closest("details");
    const steps = [...inside.querySelectorAll("[data-nested]")].filter(applies).map(labelOf);
    note.textContent = [...steps, ...filledIn(inside).filter(isSet).map(described)].join("; ");
  }
}

/** `data-when="method ridge lasso"` shows an element only while the control `method` has one of those values. */
export function showWhatApplies(form) {
  for (const part of form.querySelectorAll("[data-when]")) {
    const [name, ...values] = part.dataset.when.split(" ");
    part.hidden = !values.includes(form.elements[name].value);
  }
}

/** The control for a request's field, or for the nearest field that holds it. `data-fields` lists further names. */
export function controlFor(form, field) {
  const answersTo = (control) => control.name === field || control.dataset.fields?.split(" ").includes(field);
  const control = field && [...form.elements].find((each) => answersTo(each) && applies(each));
  if (control) return control;
  return field.includes(".") ? controlFor(form, field.slice(0, field.lastIndexOf("."))) : undefined;
}

/** The words that a control is labelled with. */
export function labelOf(control) {
  const label = control.labels?.[0] ?? control.querySelector("legend");
  return label?.firstChild.textContent.trim();
}
