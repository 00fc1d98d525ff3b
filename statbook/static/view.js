// What the four tools share: a form whose fields come and go, work under way, and errors beside their field.

import { Mistake } from "./api.js";
import { element } from "./dom.js";

export class View {
  #running;

  /** `answer(signal)` returns the elements of the result. */
  constructor(name, answer) {
    this.section = document.getElementById(`${name}-view`);
    this.form = this.section.querySelector("form");
    this.fields = this.form.elements;
    this.result = this.section.querySelector(".result");
    this.submit = () => this.work(async (signal) => this.show(await answer(signal), signal));
    this.form.addEventListener("change", () => this.#showFieldsThatApply());
    this.form.addEventListener("submit", async (event) => {
      event.preventDefault();
      if ((await this.submit()) && this.result.offsetLeft === this.form.offsetLeft) this.result.scrollIntoView();
    });
    this.#showFieldsThatApply();
  }

  /** The field's text, or "" while it does not apply. */
  text(name) {
    return this.fields[name].closest("[hidden]:not(section)") ? "" : this.fields[name].value.trim();
  }

  /** The fields that are filled in, as numbers. */
  numbers(...names) {
    return Object.fromEntries(names.filter((name) => this.text(name)).map((name) => [name, parseNumber(this.text(name), name)]));
  }

  /** Run `task` in place of any earlier one. Returns whether it succeeded. */
  async work(task) {
    this.#running?.abort();
    const { signal } = (this.#running = new AbortController());
    this.#clearMessages();
    this.result.setAttribute("aria-busy", "true");
    this.form.append(element("p", { class: "hint working", role: "status" }, "Working…"));
    let mistake;
    try {
      await task(signal);
    } catch (error) {
      mistake = error;
    }
    if (signal.aborted) return false;
    this.#clearMessages();
    if (mistake) this.#report(mistake);
    return !mistake;
  }

  show(elements, signal) {
    if (signal?.aborted) return;
    for (const link of this.result.querySelectorAll("a[href^='blob:']")) URL.revokeObjectURL(link.href);
    this.result.replaceChildren(...elements);
  }

  #showFieldsThatApply() {
    for (const label of this.form.querySelectorAll("[data-when]")) {
      const [name, ...values] = label.dataset.when.split(" ");
      label.hidden = !values.includes(this.fields[name].value);
    }
  }

  #clearMessages() {
    this.result.removeAttribute("aria-busy");
    for (const message of this.form.querySelectorAll(".error, .working")) message.remove();
    for (const field of this.form.querySelectorAll("[aria-invalid]")) {
      field.removeAttribute("aria-invalid");
      field.removeAttribute("aria-describedby");
    }
  }

  #report(mistake) {
    this.show([]); // an earlier result must not pass for the answer to this input
    const concerns = (field) => field.name === mistake.field || field.dataset.fields?.split(" ").includes(mistake.field);
    const field = [...this.fields].find((each) => concerns(each) && !each.closest("[hidden]:not(section)"));
    const message = element("p", { class: "error", role: "alert", id: `${this.section.id}-error` }, mistake.message);
    field?.setAttribute("aria-invalid", "true");
    field?.setAttribute("aria-describedby", message.id);
    (field?.closest("label, fieldset") ?? this.form.querySelector(".primary")).after(message);
  }
}

export const NUMBER = /^[-+−]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** A number as people type it (5%, −2, ∞), as the API takes it in a query. */
export function spelled(text, field) {
  if (field.startsWith("df") && /^(inf|infinity|∞)$/i.test(text)) return "inf";
  const number = text.replace("−", "-").replace(/^([\d.]+) ?%$/, "$1e-2");
  if (!NUMBER.test(number)) throw new Mistake(`“${text.slice(0, 80)}” is not a number. Write it like 0.05.`, field);
  return text.endsWith("%") ? String(Number(number)) : number;
}

export function parseNumber(text, field) {
  const number = spelled(text, field);
  return number === "inf" ? 1e30 : Number(number);
}
