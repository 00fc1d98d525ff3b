// The remedies that the user has chosen. Each stays in a list, where it can be undone, until its data is gone.
//
// A remedy's fields are written into the form, so that the controls always show what is sent. A field that no control
// can hold is kept here, and is laid over the request.

import { button, element, fill } from "./dom.js";
import { applies, controlsIn, fieldOf, filledIn, showWhatApplies, valuesOf } from "./fields.js";
import { asTyped } from "./typed.js";

/**
 * An answer is a list of changes. A change is `{ key, holds(), undo() }`: what it changed, whether that is still as
 * the answer left it, and the way back.
 */
export class Answers {
  element = element("div", { class: "answers", hidden: true });
  #form;
  #onUndo;
  #writers = new Map();
  #given = [];
  #withoutControl = new Map();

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
    const laid = [...this.#withoutControl].filter(([field]) => isWanted(field));
    const entries = Object.entries({ ...fields, ...Object.fromEntries(laid) });
    return Object.fromEntries(entries.filter(([, value]) => value !== null));
  }

  add({ description, fields }) {
    const changes = [];
    const groups = Map.groupBy(Object.entries(fields), ([field]) => this.#writers.get(field) ?? field);
    for (const [writer, entries] of groups) {
      const values = Object.fromEntries(entries);
      const written = typeof writer === "function" ? writer(values) : this.#writeToControls(...entries[0]);
      changes.push(...(written ?? []));
      for (const [field, value] of entries) {
        if (!written || this.#withoutControl.has(field)) changes.push(this.#keep(field, written ? undefined : value));
      }
    }
    this.#given.push({ description, fields, changes });
    this.draw();
  }

  /** Undo the answers for which `hasLapsed(fields)`. Returns their descriptions, which the user must be told. */
  withdraw(hasLapsed = () => true) {
    return this.#undo(this.#given.filter(({ fields }) => hasLapsed(fields)));
  }

  /**
   * The user has set a control, so what was laid over its field must give way. Returns as `withdraw` does.
   * Where a part of the form has a writer of its own, `data-holds` names its fields.
   */
  giveWayTo(control) {
    const fields = (control.closest("[data-holds]")?.dataset.holds ?? fieldOf(control)).split(" ");
    return this.withdraw((given) => fields.some((field) => field in given && this.#withoutControl.has(field)));
  }

  draw() {
    const standing = this.#given.filter((answer) => this.#stands(answer));
    const item = (answer) => {
      // Later answers go too, because they were given in the light of this one.
      const undo = () => this.#onUndo(this.#undo(this.#given.slice(this.#given.indexOf(answer))).slice(1));
      const attributes = { "aria-label": `Undo: ${answer.description}` };
      return element("li", {}, element("span", {}, answer.description), button("Undo", undo, attributes));
    };
    fill(this.element, [element("h3", {}, "Your answers"), element("ul", {}, standing.map(item))]);
    this.element.hidden = standing.length === 0;
  }

  /** An answer stands while something that it changed is as it, or a later answer, left it. */
  #stands({ changes }) {
    const all = this.#given.flatMap((answer) => answer.changes);
    return changes.some(({ key }) => all.findLast((change) => change.key === key).holds());
  }

  #undo(answers) {
    const descriptions = answers.filter((answer) => this.#stands(answer)).map(({ description }) => description);
    for (const change of answers.flatMap(({ changes }) => changes).reverse()) {
      if (change.holds()) change.undo();
    }
    this.#given = this.#given.filter((answer) => !answers.includes(answer));
    this.draw();
    return descriptions;
  }

  #keep(field, value) {
    const kept = this.#withoutControl;
    const set = (each) => (each === undefined ? kept.delete(field) : kept.set(field, each));
    return change(field, () => kept.get(field), set, value);
  }

  /** The controls can hold a value if reading them back gives that value. */
  #writeToControls(field, value) {
    const all = controlsIn(this.#form).filter((control) => fieldOf(control) === field);
    if (!all.length) return null;
    // Of several controls with one name, such as each method's penalty, only the one in sight is meant.
    const controls = all.filter((control) => control.name !== field || applies(control));
    const changes = controls.map((control) => {
      const part = control.name === field ? value : value?.[control.name.slice(field.length + 1)];
      return changeControl(control, asTyped(part));
    });
    showWhatApplies(this.#form);
    if (readsAs(filledIn(this.#form).filter((control) => fieldOf(control) === field), field, value)) return changes;
    for (const each of changes) each.undo();
    return null;
  }
}

/** Set something to `value`, and return that as a change. */
export function change(key, get, set, value) {
  const before = get();
  set(value);
  const after = get();
  return { key, holds: () => get() === after, undo: () => set(before) };
}

export function changeControl(control, text) {
  const set = (each) => (control.value = each);
  return change(control, () => control.value, set, text);
}

/** Whether two values would mean the same in a request. */
export function areEqual(a, b) {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return (a ?? null) === (b ?? null);
  return Object.keys({ ...a, ...b }).every((key) => areEqual(a[key], b[key]));
}

function readsAs(controls, field, value) {
  try {
    return areEqual(valuesOf(controls)[field], value);
  } catch {
    return false; // the controls would refuse that text
  }
}
