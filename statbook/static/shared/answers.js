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
    const groups = Map.groupBy(Object.entries(fields), ([field]) => this.#writers.get(field) ?? field);
    const changes = [...groups].flatMap(([writer, entries]) =>
      typeof writer === "function" ? this.#writeWith(writer, entries) : this.#writeToControls(...entries[0]),
    );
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

  /** Lay `value` over the field. With `value` undefined, the field is the form's again. */
  #lay(field, value) {
    const laid = this.#withoutControl;
    if (value === undefined && !laid.has(field)) return [];
    const set = (each) => (each === undefined ? laid.delete(field) : laid.set(field, each));
    return [change(field, () => laid.get(field), set, value)];
  }

  #writeWith(write, entries) {
    const written = write(Object.fromEntries(entries));
    return [...(written ?? []), ...entries.flatMap(([field, value]) => this.#lay(field, written ? undefined : value))];
  }

  /** The controls can hold a value if reading them back gives that value. */
  #writeToControls(field, value) {
    // Of several controls with one name, such as each method's penalty, only the one in sight is meant.
    const isMeant = (control) => fieldOf(control) === field && (control.name !== field || applies(control));
    const controls = controlsIn(this.#form).filter(isMeant);
    const write = (whole) =>
      controls.map((control) => {
        const part = control.name === field ? whole : whole?.[control.name.slice(field.length + 1)];
        return changeControl(control, asTyped(part));
      });
    const changes = write(value);
    showWhatApplies(this.#form);
    const isHeld = controls.length > 0 && readsAs(filledIn(this.#form).filter(isMeant), field, value);
    if (isHeld) return [...changes, ...this.#lay(field, undefined)];
    for (const each of changes) each.undo();
    return [...write(null), ...this.#lay(field, value)]; // emptied, so that they don't show what is not sent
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
