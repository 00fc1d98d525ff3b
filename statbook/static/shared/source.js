// A user's table: pasted, chosen or dropped. The service reads it; the page never looks at its cells.

import { call, Mistake } from "./api.js";
import { noteDecimalMark } from "./csv.js";
import { element, fill, fromTemplate } from "./dom.js";
import { offer, reset, valuesIn } from "./fields.js";
import { preview, sizeOf } from "./preview.js";

const PAUSE_IN_TYPING = 400; // ms

/**
 * Fills the view's `.source` element, whose `data-label` and `data-placeholder` word the text box.
 * `onReplace()` hears of other data, as opposed to a correction, and `onRead(reading)` of each reading, or of null
 * while there is none. `always` holds reading options that are not the user's to set.
 */
export class Source {
  #view;
  #hooks;
  #always;
  #options;
  #status;
  #preview = element("details", { class: "preview", hidden: true });
  #file = null;
  #text = "";
  #reading = null; // a promise
  #readingControl;
  #pause;

  constructor(view, { onReplace = () => {}, onRead = () => {}, always = {} } = {}) {
    this.#view = view;
    this.#hooks = { onReplace, onRead };
    this.#always = always;
    this.#addControls();
    const { csv } = view.fields;
    csv.addEventListener("input", () => this.#textChanged());
    whenFileChosen(view.form.querySelector(".source [type=file]"), (file) => this.useFile(file));
    this.#options.addEventListener("input", ({ target }) => {
      if (target.name === "sheet") onReplace();
      this.#readSoon();
    });
  }

  get name() {
    if (!this.#file) return "the pasted table";
    const menu = this.#options.querySelector("select[name=sheet]");
    return menu.length > 1 ? `${this.#file.name} (${menu.value})` : this.#file.name;
  }

  useFile(file) {
    this.#view.fields.csv.value = "";
    this.#replace(file, "");
    this.#readSoon(0);
  }

  useText(text) {
    this.#view.fields.csv.value = text;
    this.#replace(null, text);
    this.#readSoon(0);
  }

  /** Returns `reading`, the service's description of the table, and `table`, the fields that send it in a request. */
  read() {
    clearTimeout(this.#pause);
    this.#reading ??= this.#readNow((this.#readingControl = new AbortController()).signal);
    return this.#reading;
  }

  #addControls() {
    const holder = this.#view.form.querySelector(".source");
    holder.append(fromTemplate("source"));
    holder.querySelector("label").prepend(holder.dataset.label);
    holder.querySelector("textarea").placeholder = holder.dataset.placeholder;
    for (const name of Object.keys(this.#always)) this.#view.fields[name].closest("label").remove();
    this.#options = holder.querySelector(".reading-options");
    this.#status = holder.querySelector("[role=status]");
    this.#view.form.append(fromTemplate("privacy"));
    this.#view.result.parentElement.prepend(this.#preview);
  }

  #textChanged() {
    const text = this.#view.fields.csv.value;
    if (isCorrection(this.#text, text)) this.#text = text;
    else this.#replace(null, text);
    this.#readSoon();
  }

  /** How one table was to be read says nothing of another. */
  #replace(file, text) {
    if (this.#file || this.#text.trim()) this.#hooks.onReplace();
    this.#file = file;
    this.#text = text;
    reset(this.#options);
    this.#offerSheets([]);
    this.#options.hidden = !file && !text.trim();
    this.#options.querySelector(".for-files").hidden = !file;
  }

  #readSoon(delay = PAUSE_IN_TYPING) {
    clearTimeout(this.#pause);
    this.#readingControl?.abort();
    this.#reading = null;
    this.#view.clear();
    this.#hooks.onRead(null);
    this.#preview.hidden = true;
    this.#status.textContent = this.#file?.name ?? "";
    if (!this.#options.hidden) this.#pause = setTimeout(() => this.#readAndReport(), delay);
  }

  async #readAndReport() {
    const reading = this.read();
    const { signal } = this.#readingControl;
    await reading.catch((mistake) => signal.aborted || this.#view.report(mistake));
  }

  async #readNow(signal) {
    try {
      const table = await this.#tableFields();
      const reading = await call({ path: "v1/regression/columns", body: table }, signal);
      signal.throwIfAborted();
      this.#describe(reading);
      this.#hooks.onRead(reading);
      return { reading, table: reading.header ? table : { ...table, header: false } };
    } catch (error) {
      if (!signal.aborted) this.#reading = null; // so that the button tries again
      throw error;
    }
  }

  async #tableFields() {
    if (this.#options.hidden) throw new Mistake("Paste some cells, or choose a file.", "csv");
    const options = { ...valuesIn(this.#options), ...this.#always };
    return this.#file ? { ...options, file: await inMemory(this.#file) } : { ...options, csv: this.#text };
  }

  #describe(reading) {
    noteDecimalMark(reading.decimal);
    this.#offerSheets(reading.sheets);
    this.#status.textContent = `${this.#file ? `${this.#file.name}: ` : ""}${sizeOf(reading)}.`;
    const content = element("div", { class: "stack" }, this.#view.warnings(reading.warnings), preview(reading));
    fill(this.#preview, [element("summary", {}, `How ${this.name} was read`), content]);
    this.#preview.hidden = false;
    this.#preview.open = true;
  }

  /** Until a workbook has been read its sheets are not known, and one can only be typed. */
  #offerSheets(sheets) {
    const [menu, typed] = this.#options.querySelectorAll("[name=sheet]");
    offer(menu, sheets.map((name) => new Option(name, name)));
    if (sheets.includes(typed.value.trim())) menu.value = typed.value.trim();
    typed.value = "";
    menu.closest("label").hidden = sheets.length < 2;
    typed.closest("label").hidden = sheets.length > 0;
  }
}

export function whenFileChosen(input, use) {
  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = ""; // so that the same file can be chosen again once it is mended
    if (file) use(file);
  });
}

/** A copy, because a browser won't send a file that has been saved again since it was chosen. */
async function inMemory(file) {
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Mistake(`${file.name} has changed or can't be opened. Choose it again.`, "csv");
  });
  return new File([bytes], file.name);
}

/** Whether most lines are as they were. */
function isCorrection(before, after) {
  const [earlier, lines] = [before, after].map((text) => text.trim().split("\n"));
  const known = new Set(earlier);
  return 2 * lines.filter((line) => line && known.has(line)).length > Math.max(earlier.length, lines.length);
}
