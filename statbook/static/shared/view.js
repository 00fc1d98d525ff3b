// What the tools share: a form, and a result that belongs to the inputs that gave it.
//
// Any change to the inputs abandons the work under way and marks the result as out of date, which also takes its
// downloads away. Only a new result lifts the mark.

import { Mistake } from "./api.js";
import { button, element, fill, paragraph } from "./dom.js";
import { controlFor, controlsIn, labelOf, showWhatApplies } from "./fields.js";
import { inPageWords } from "./wording.js";

export class View {
  #answer;
  #placeholder;
  #notice;
  #button;
  #onChange;
  #running;

  /** `answer(signal)` returns the elements of the result, and `onChange()` hears when that no longer holds. */
  constructor(name, answer, onChange = () => {}) {
    this.name = name;
    this.section = document.getElementById(`${name}-view`);
    this.form = this.section.querySelector("form");
    this.fields = this.form.elements;
    this.result = this.section.querySelector(".result");
    this.#answer = answer;
    this.#onChange = onChange;
    this.#button = this.form.querySelector(".primary");
    this.#placeholder = [...this.result.children];
    this.#notice = this.#outdatedNotice();
    this.result.before(this.#notice);

    // A control without a name, such as a list's filter, is not an input.
    this.form.addEventListener("input", ({ target }) => target.name && this.inputsChanged());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.submitAndShow();
    });
    showWhatApplies(this.form);
  }

  inputsChanged() {
    showWhatApplies(this.form);
    this.#stop();
    this.#markOutdated(!this.result.querySelector(".empty") && this.result.childElementCount > 0);
    this.#onChange();
  }

  /** For inputs so different that the old result is not worth keeping in sight. */
  clear() {
    this.#stop();
    this.#show(this.#placeholder);
    this.#onChange();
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

  /** Put a mistake beside the control that it concerns, in place of any result. */
  report(mistake) {
    if (!(mistake instanceof Mistake)) reportError(mistake); // a fault of the page's own
    this.clear();
    const control = controlFor(this.form, mistake.field ?? "");
    const attributes = { class: "error", role: "alert", id: `${this.name}-error` };
    const message = element("p", attributes, this.inPageWords(mistake.message));
    control?.setAttribute("aria-invalid", "true");
    control?.setAttribute("aria-describedby", message.id);
    const isMentioned = (each) => message.textContent.includes(`“${labelOf(each)}”`);
    for (const options of this.form.querySelectorAll("details")) {
      options.open ||= options.contains(control ?? null) || controlsIn(options).some(isMentioned);
    }
    (control?.closest("label, fieldset") ?? this.#button.parentElement).after(message);
    message.scrollIntoView({ block: "nearest" });
  }

  inPageWords(message) {
    return inPageWords(message, this.form);
  }

  /** The service's warnings, as elements. */
  warnings(notes = []) {
    return notes.map(({ message }) => paragraph("warning", this.inPageWords(message)));
  }

  #stop() {
    this.#running?.abort();
    this.result.removeAttribute("aria-busy");
    for (const message of this.form.querySelectorAll(".error, .working")) message.remove();
    for (const control of this.form.querySelectorAll("[aria-invalid]")) {
      control.removeAttribute("aria-invalid");
      control.removeAttribute("aria-describedby");
    }
  }

  #show(elements) {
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
