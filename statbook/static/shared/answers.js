// The remedies that the user has chosen.
//
// An answer is a change to the form's controls, so that they always show what is sent, and it is listed only while they
// still show it. A field that no control can hold, such as the rows to leave out, is part of the answer's entry in the
// list. It is laid over the request until the entry is undone, or until what the answer was about changes.

import { button, element, fill } from "./dom.js";
import { applies, controlsIn, fieldOf, filledIn, showWhatApplies, stateOf, valuesOf } from "./fields.js";
import { asTyped } from "./typed.js";

/** A change is `{ holds(), undo() }`, with its `control` if it has just one. */
export class Answers {
  element = element("div", { class: "answers", hidden: true });
  #form;
  #onUndo;
  #writers = new Map();
  #given = [];

  constructor(form, onUndo) {
    this.#form = form;
    this.#onUndo = onUndo;
  }

  /**
   * Name the `fields` that a part of the form holds in a way of its own.
   * `write(values)` takes those of a remedy together, and returns its changes, or null if it can't show them.
   */
  addWriter(fields, write) {
    for (const field of fields) this.#writers.set(field, write);
  }

  /** The request's fields, with those that have no control laid over them. `isWanted(field)` picks among the latter. */
  over(fields, isWanted = () => true) {
    const laid = this.#given.flatMap((answer) => Object.entries(answer.laid)).filter(([field]) => isWanted(field));
    const entries = Object.entries({ ...fields, ...Object.fromEntries(laid) });
    return Object.fromEntries(entries.filter(([, value]) => value !== null));
  }

  /** `about` names the field whose value raised the question. */
  add({ description, fields }, about = "") {
    const isOverruled = ([field, value]) => field in fields && !includes(fields[field], value);
    this.#given = this.#given.filter(({ laid }) => !Object.entries(laid).some(isOverruled));

    const [changes, laid] = [[], {}];
    const byWriter = Map.groupBy(Object.entries(fields), ([field]) => this.#writers.get(field) ?? field);
    for (const [writer, entries] of byWriter) {
      const values = Object.fromEntries(entries);
      const hasWriter = typeof writer === "function";
      const written = hasWriter ? writer(values) : this.#writeToControls(...entries[0]);
      if (!written) Object.assign(laid, values);
      // Controls that can't hold a value are emptied, so that they don't show what is not sent.
      changes.push(...(written ?? (hasWriter ? [] : this.#fillControls(writer, null))));
    }
    const subjects = Object.keys(laid).length ? [about.split(".")[0], ...Object.keys(laid)] : [];
    const state = stateOf(this.#form, subjects);
    const stands = () => changes.every((each) => each.holds()) && stateOf(this.#form, subjects) === state;
    this.#given.push({ description, fields, changes, laid, stands });
  }

  /** Undo the answers for which `hasLapsed(fields)`. Returns their descriptions, which the user must be told. */
  withdraw(hasLapsed = () => true) {
    return this.#undo(this.#given.filter(({ fields }) => hasLapsed(fields)));
  }

  /** Drop the answers that the form no longer bears out. Returns the descriptions of those that had no control. */
  dropLapsed() {
    const [lostFields, lost] = [new Set(), []];
    this.#given = this.#given.filter(({ description, laid, stands }) => {
      // A later list of rows holds the earlier one, and so goes with it.
      const fields = Object.keys(laid);
      if (stands() && !fields.some((field) => lostFields.has(field))) return true;
      for (const field of fields) lostFields.add(field);
      if (fields.length) lost.push(description);
      return false;
    });
    return lost;
  }

  draw() {
    const inUse = this.#given.filter(({ changes }) => changes.every(({ control }) => !control || applies(control)));
    const item = (answer) => {
      // Later answers go too, because they were given in the light of this one.
      const undo = () => this.#onUndo(this.#undo(this.#given.slice(this.#given.indexOf(answer))).slice(1));
      const attributes = { "aria-label": `Undo: ${answer.description}` };
      return element("li", {}, element("span", {}, answer.description), button("Undo", undo, attributes));
    };
    fill(this.element, [element("h3", {}, "Your answers"), element("ul", {}, inUse.map(item))]);
    this.element.hidden = inUse.length === 0;
  }

  #undo(answers) {
    for (const each of answers.flatMap(({ changes }) => changes).reverse()) {
      if (each.holds()) each.undo();
    }
    this.#given = this.#given.filter((answer) => !answers.includes(answer));
    this.draw();
    return answers.map(({ description }) => description);
  }

  /** The controls can hold a value if reading them back gives that value. Returns the changes, or else null. */
  #writeToControls(field, value) {
    const changes = this.#fillControls(field, value);
    const filled = filledIn(this.#form).filter((control) => gives(control, field));
    const hasControl = controlsIn(this.#form).some((control) => gives(control, field));
    if (hasControl && readsAs(filled, field, value)) return changes;
    for (const each of changes) each.undo();
    return null;
  }

  #fillControls(field, value) {
    const partFor = ({ name }) => (name === field ? value : value?.[name.slice(field.length + 1)]);
    const controls = controlsIn(this.#form).filter((control) => gives(control, field));
    const changes = controls.flatMap((control) => changeControl(control, asTyped(partFor(control))));
    showWhatApplies(this.#form);
    return changes;
  }
}

/** Of several controls with one name, such as each method's penalty, only the one in sight gives the field. */
function gives(control, field) {
  return fieldOf(control) === field && (control.name !== field || applies(control));
}

/** Set a control's text. Returns that as a list of changes, which is empty if the control held the text already. */
export function changeControl(control, text) {
  const before = control.value;
  control.value = text;
  const after = control.value;
  const holds = () => control.value === after || control.value.startsWith(`${after}, `); // a list may grow
  return after === before ? [] : [{ control, holds, undo: () => (control.value = before) }];
}

/** Whether two values would mean the same in a request. */
export function areEqual(a, b) {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return (a ?? null) === (b ?? null);
  return Object.keys({ ...a, ...b }).every((key) => areEqual(a[key], b[key]));
}

function includes(later, earlier) {
  return Array.isArray(later) && Array.isArray(earlier) && new Set([...later, ...earlier]).size === later.length;
}

function readsAs(controls, field, value) {
  try {
    return areEqual(valuesOf(controls)[field], value);
  } catch {
    return false; // the controls would refuse that text
  }
}
