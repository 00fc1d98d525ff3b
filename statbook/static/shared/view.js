// What the tools share: a form, and a result that belongs to the inputs that gave it.
//
// Any change to the inputs abandons the work under way and marks the result as out of date, which also takes its
// downloads away. Only a new result lifts the mark.
//
// The page changes an input that the user set only when the data that it was for is gone, and then it says so.

import { Answers } from "./answers.js";
import { fieldAt, Mistake } from "./api.js";
import { confidenceIn } from "./confidence.js";
import { button, element, fill, paragraph } from "./dom.js";
import { controlFor, labelOf, showWhatApplies, summariseDisclosures } from "./fields.js";
import { quoted } from "./format.js";

const DOUBLE_CLICK = 500; // ms

export class View {
  #answer;
  #placeholder;
  #notice;
  #button;
  #listeners = [];
  #running;
  #answeredAt = -Infinity;
  #cleared = new Set();
  #clearedNotice = element("p", { class: "warning cleared", role: "status", hidden: true });

  /** `answer(signal)` returns the elements of the result. */
  constructor(name, answer) {
    this.name = name;
    this.section = document.getElementById(`${name}-view`);
    this.form = this.section.querySelector("form");
    this.fields = this.form.elements;
    this.result = this.section.querySelector(".result");
    this.answers = new Answers(this.form, (alsoUndone) => {
      this.inputsChanged();
      this.tellCleared(alsoUndone);
    });
    this.#answer = answer;
    this.#button = this.form.querySelector(".primary");
    this.#placeholder = [...this.result.children];
    this.#notice = this.#outdatedNotice();
    this.result.before(this.#notice);
    this.result.parentElement.prepend(this.#clearedNotice, this.answers.element);

    // A control with no name, such as a list's filter, is not an input.
    this.form.addEventListener("input", ({ target }) => target.name && this.inputsChanged());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.submitAndShow();
    });
    this.redraw();
  }

  /** `listener()` hears whenever the result stops holding. */
  onChange(listener) {
    this.#listeners.push(listener);
  }

  inputsChanged() {
    this.#stop();
    this.tellCleared(this.answers.dropLapsed());
    this.#markOutdated(this.#hasResult());
    this.redraw();
    for (const listener of this.#listeners) listener();
  }

  /** For inputs so different that the old result is not worth keeping in sight. */
  clear() {
    this.#show(this.#placeholder);
    this.inputsChanged();
  }

  /** Bring what the form shows into line with what its controls hold. */
  redraw() {
    showWhatApplies(this.form);
    summariseDisclosures(this.form);
    this.answers.draw();
  }

  /** Say which of the user's inputs the page has cleared. The notice stays until the next result has been replaced. */
  tellCleared(descriptions) {
    for (const description of descriptions) this.#cleared.add(description);
    this.#clearedNotice.textContent = `Cleared, as no longer applying: ${[...this.#cleared].join("; ")}.`;
    this.#clearedNotice.hidden = this.#cleared.size === 0;
  }

  /** Answer the inputs as they are now. Returns whether a result came of it. */
  async submit() {
    this.#stop();
    const { signal } = (this.#running = new AbortController());
    this.result.setAttribute("aria-busy", "true");
    this.#button.after(element("p", { class: "hint working", role: "status" }, "Working…"));
    try {
      const elements = await this.#answer(signal);
      if (signal.aborted) return false;
      this.#stop();
      this.#show(elements);
      this.section.querySelector(".preview")?.removeAttribute("open");
      return true;
    } catch (error) {
      if (!signal.aborted) this.report(error);
      return false;
    }
  }

  async submitAndShow() {
    if (!(await this.submit())) return;
    const { top } = this.result.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) this.result.parentElement.scrollIntoView();
  }

  /** Show a mistake in place of any result. `retry()` repeats what failed, once a remedy has been chosen. */
  report(mistake, retry = () => this.submitAndShow()) {
    if (!(mistake instanceof Mistake)) reportError(mistake); // a fault of the page's own
    this.clear();
    this.ask(mistake, retry);
  }

  /** Put a mistake or a question beside the control that it concerns, with a button for each remedy. */
  ask({ message, field = "", remedies = [], mayPass }, retry) {
    this.#stop();
    const control = controlFor(this.form, field);
    const text = element("p", { role: "alert", id: `${this.name}-error` }, withLabel(message, field, control));
    const offered = field === "alpha" && control && !remedies.length ? confidenceIn(control.value) : remedies;
    const buttons = offered.map((remedy) => this.remedyButton(remedy, { about: field, retry }));
    const tryAgain = () => {
      this.dropQuestion();
      retry();
    };
    const box = element("div", { class: "error" }, text, buttons, mayPass && button("Try again", tryAgain));
    control?.setAttribute("aria-invalid", "true");
    control?.setAttribute("aria-describedby", text.id);
    control?.closest("details")?.setAttribute("open", "");
    (control?.closest("label, fieldset") ?? this.#button.parentElement).after(box);
    box.scrollIntoView({ block: "nearest" });
  }

  dropQuestion() {
    this.form.querySelector(".error")?.remove();
    const control = this.form.querySelector("[aria-invalid]");
    control?.removeAttribute("aria-invalid");
    control?.removeAttribute("aria-describedby");
  }

  /** `about` names the field whose value raised the question. */
  remedyButton(remedy, { label = remedy.description, about, retry = () => this.submitAndShow() } = {}) {
    const choice = button(label, () => {
      this.#answeredAt = performance.now();
      if (remedy.act) return remedy.act();
      if (remedy.retype) retype(controlFor(this.form, about), ...remedy.retype);
      else this.answers.add(remedy, about);
      this.inputsChanged();
      retry();
    });
    // The next question may appear under the pointer before the second half of a double click.
    const wait = this.#answeredAt + DOUBLE_CLICK - performance.now();
    choice.disabled = wait > 0;
    if (choice.disabled) setTimeout(() => (choice.disabled = false), wait);
    return choice;
  }

  /** The service's warnings, each with a button for each remedy. Another sheet is chosen from its menu. */
  warnings(notes = []) {
    return notes.map(({ message, remedies = [] }) => {
      const offered = remedies.filter(({ fields }) => !("sheet" in fields));
      return paragraph("warning", message, offered.map((remedy) => this.remedyButton(remedy)));
    });
  }

  #hasResult() {
    return !this.result.querySelector(".empty") && this.result.childElementCount > 0;
  }

  #stop() {
    this.#running?.abort();
    this.result.removeAttribute("aria-busy");
    this.form.querySelector(".working")?.remove();
    this.dropQuestion();
  }

  #show(elements) {
    if (this.#hasResult()) this.#cleared.clear();
    this.tellCleared([]);
    for (const picture of this.result.querySelectorAll("img")) URL.revokeObjectURL(picture.src);
    fill(this.result, elements);
    this.#markOutdated(false);
  }

  #markOutdated(isOutdated) {
    this.result.inert = isOutdated;
    this.#notice.hidden = !isOutdated;
  }

  #outdatedNotice() {
    const attributes = { class: "outdated", role: "status", hidden: true };
    const update = button("Update it", () => this.submitAndShow());
    return element("p", attributes, "This result is for earlier inputs.", update);
  }
}

function retype(control, typed, meant) {
  control.value = control.value.replace(typed, () => meant);
}

/** A message that starts with the name of the field at fault gets that control's label in its place. */
function withLabel(message, field, control) {
  const [first, name, place] = message.match(/^([^\s[]*)(?:\[(\d+)\])?/);
  const isNamed = control?.matches("input, select") && [field, control.name].includes(fieldAt(name));
  if (!isNamed) return message;
  const label = quoted(labelOf(control));
  return (place ? `Value ${Number(place) + 1} of ${label}` : label) + message.slice(first.length);
}
