// A user's table, and how the service reads it. The page never looks at the table's cells.

import { call, Mistake } from "./api.js";
import { noteDecimalMark } from "./csv.js";
import { askAboutPoints } from "./decimal-mark.js";
import { element, fill, fromTemplate } from "./dom.js";
import { controlsIn, reset, valuesIn } from "./fields.js";
import { preview, sizeOf } from "./preview.js";
import { TableInput } from "./table-input.js";

const PAUSE_IN_TYPING = 400; // ms
// A correction leaves these as true as they were. Any other answer may be about a row that has moved, or a cell that
// has been mended.
const HOW_IT_IS_WRITTEN = ["sheet", "encoding", "delimiter", "decimal", "header"];
const RENUMBERS_ROWS = ["sheet", "header", "lines"];

/**
 * Fills the view's `.source` element, whose `data-label` and `data-placeholder` word the text box.
 * `onReplace()` hears when a table gives way to another, and `onRead(reading, isEdited)` of each reading, or of null
 * while there is none. Both return the inputs that they cleared, in words.
 * `always` holds reading options that are not the user's to set.
 */
export class Source {
  #view;
  #hooks;
  #always;
  #input;
  #options;
  #status;
  #preview = element("details", { class: "preview", hidden: true });
  #readingFields; // the names of the fields that say how to read the table
  #optionsInUse;
  #reading = null; // a promise
  #readingControl;
  #pause;
  #isEdited = false; // since it was last read

  constructor(view, { onReplace = () => [], onRead = () => [], always = {} } = {}) {
    this.#view = view;
    this.#hooks = { onReplace, onRead };
    this.#always = always;
    const holder = this.#addControls();
    this.#readingFields = new Set(controlsIn(this.#options).map(({ name }) => name));
    this.#optionsInUse = this.#optionsNow();
    this.#input = new TableInput(holder, {
      onData: (change) => this.#dataChanged(change),
      ask: (question) => (question ? view.ask(question) : view.dropQuestion()),
    });
    this.#options.addEventListener("input", ({ target }) => this.#optionSet(target.name));
    view.onChange(() => this.#optionsNow() !== this.#optionsInUse && this.#readSoon());
  }

  get name() {
    const menu = this.#options.querySelector("select[name=sheet]");
    return this.#input.name + (menu.value ? ` (${menu.value})` : "");
  }

  useFile(file) {
    this.#input.useFile(file);
  }

  /** Load text of the page's own, and then call `then()`. The user's table gives way only if they agree. */
  useExample(text, then) {
    const use = () => {
      this.#input.useText(text);
      then();
    };
    if (this.#input.isEmpty || this.#input.holdsText(text)) return use();
    const remedies = [
      { description: "Keep my table", act: () => this.#view.dropQuestion() },
      { description: "Replace it with the example", act: use },
    ];
    this.#view.ask(new Mistake(`The example would replace ${this.#input.name}.`, "csv", { remedies }));
  }

  /** Returns `reading`, the service's description of the table, and `table`, the fields that send it in a request. */
  async read() {
    clearTimeout(this.#pause);
    await this.#input.check();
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
    return holder;
  }

  /** A mended workbook can't be told from another of the same name, so of its options only the sheet stays. */
  #dataChanged({ isFirst, isCorrection, keepsLines, isNamesake }) {
    const view = this.#view;
    view.clear();
    this.#isEdited = true;
    const outlasts = (field) => (isCorrection ? HOW_IT_IS_WRITTEN.includes(field) : isNamesake && field === "sheet");
    view.tellCleared(view.answers.withdraw((fields) => !Object.keys(fields).every(outlasts)));
    if (!isCorrection && !isNamesake) this.#offerSheets({ sheets: [] });
    const lapses = ({ name }) => (isCorrection ? name === "lines" && !keepsLines : !outlasts(name));
    view.tellCleared(reset(controlsIn(this.#options).filter(lapses)));
    if (!isCorrection && !isFirst) view.tellCleared(this.#hooks.onReplace());
    this.#options.hidden = this.#input.isEmpty;
    this.#options.querySelector(".for-files").hidden = !this.#input.fileName;
    this.#readSoon(this.#input.fileName ? 0 : PAUSE_IN_TYPING);
  }

  #optionSet(name) {
    if (!RENUMBERS_ROWS.includes(name)) return;
    const view = this.#view;
    const lapses = (field) => !HOW_IT_IS_WRITTEN.includes(field);
    view.clear();
    view.tellCleared(view.answers.withdraw((fields) => Object.keys(fields).some(lapses)));
    if (name === "sheet") view.tellCleared([...reset([view.fields.lines]), ...this.#hooks.onReplace()]);
  }

  #withAnswers(options) {
    return this.#view.answers.over(options, (field) => this.#readingFields.has(field));
  }

  /** The reading options as one text, which tells whether they have changed. */
  #optionsNow() {
    return JSON.stringify([controlsIn(this.#options).map(({ value }) => value), this.#withAnswers({})]);
  }

  #readSoon(delay = PAUSE_IN_TYPING) {
    clearTimeout(this.#pause);
    this.#readingControl?.abort();
    this.#reading = null;
    this.#optionsInUse = this.#optionsNow();
    this.#view.clear();
    this.#hooks.onRead(null);
    this.#preview.hidden = true;
    this.#showStatus(this.#input.fileName ?? "");
    if (!this.#input.isEmpty) this.#pause = setTimeout(() => this.#readAndReport(), delay);
  }

  async #readAndReport() {
    try {
      await this.read();
    } catch (mistake) {
      if (mistake.name !== "AbortError") this.#view.report(mistake, () => this.#readAndReport());
    }
  }

  #showStatus(text, isReading = false) {
    this.#status.textContent = text;
    this.#status.classList.toggle("reading", isReading);
  }

  async #readNow(signal) {
    this.#showStatus(`Reading ${this.#input.name}…`, true);
    try {
      const table = { ...this.#withAnswers(valuesIn(this.#options)), ...this.#always, ...(await this.#input.fields()) };
      const readWith = (options) => call({ path: "v1/regression/columns", body: { ...table, ...options } }, signal);
      const reading = await readWith({});
      if (!table.decimal) await askAboutPoints(reading, readWith);
      signal.throwIfAborted();
      this.#describe(reading);
      return { reading, table };
    } catch (error) {
      signal.throwIfAborted();
      this.#showStatus(this.#input.fileName ?? "");
      this.#reading = null; // so that the button tries again
      for (const { fields = {} } of error.remedies ?? []) {
        for (const field of Object.keys(fields)) this.#readingFields.add(field);
      }
      throw error;
    }
  }

  #describe(reading) {
    noteDecimalMark(reading.decimal);
    this.#offerSheets(reading);
    this.#optionsInUse = this.#optionsNow();
    this.#showStatus(`${this.#input.fileName ? `${this.#input.fileName}: ` : ""}${sizeOf(reading)}.`);
    const content = element("div", { class: "stack" }, preview(reading));
    fill(this.#preview, [element("summary", {}, `How ${this.name} was read`), content]);
    this.#preview.hidden = false;
    this.#preview.open = true;
    this.#view.tellCleared(this.#hooks.onRead(reading, this.#isEdited));
    this.#isEdited = false;
    this.#view.redraw();
  }

  /** Until a workbook has been read its sheets are not known, and one can only be typed. */
  #offerSheets({ sheets, sheet }) {
    const [menu, typed] = this.#options.querySelectorAll("[name=sheet]");
    fill(menu, sheets.length > 1 ? sheets.map((name) => new Option(name, name, false, name === sheet)) : []);
    typed.value = "";
    menu.closest("label").hidden = sheets.length < 2;
    typed.closest("label").hidden = sheets.length > 0;
  }
}
