// Where a user's table comes from: a text box, or a file. Neither ever displaces the other by accident.

import { Mistake } from "./api.js";
import { counted } from "./format.js";

// A browser takes seconds, or minutes, to select more text than this in a box.
const MOST_LINES_IN_BOX = 1000;
const MOST_CHARACTERS_IN_BOX = 100_000;

/**
 * Runs the controls in `holder`. `ask(mistake)` puts a question to the user.
 * `onData(change)` hears whenever the table changes: whether it `isFirst`, `isCorrection` of the earlier one,
 * `keepsLines` in their number, and `isNamesake` of the earlier file.
 */
export class TableInput {
  #box;
  #picker;
  #remove;
  #placeholder;
  #onData;
  #file = null;
  #bytes = null; // a promise of the file's contents, as they were when it was chosen
  #text = "";

  constructor(holder, { onData, ask }) {
    this.#box = holder.querySelector("textarea");
    this.#picker = holder.querySelector("[type=file]");
    this.#remove = holder.querySelector(".remove");
    this.#placeholder = this.#box.placeholder;
    this.#onData = onData;
    whenFileChosen(this.#picker, (file) => this.useFile(file));
    this.#remove.addEventListener("click", () => this.useText(this.#box.value));
    this.#box.addEventListener("paste", (event) => this.#keepLongPasteOut(event));
    this.#box.addEventListener("input", (event) => {
      event.stopPropagation(); // what is typed may leave the table as it is
      this.#boxChanged(ask);
    });
  }

  get isEmpty() {
    return !this.#file && !this.#text.trim();
  }

  get fileName() {
    return this.#file?.name;
  }

  /** What to call the table in a sentence. */
  get name() {
    return this.fileName ?? "the pasted table";
  }

  holdsText(text) {
    return !this.#file && this.#text === text;
  }

  /** A file of the same name may be the last one, mended, or another table. Its contents tell which. */
  async useFile(file) {
    const bytes = file.arrayBuffer().catch(() => null);
    const isNamesake = file.name === this.fileName;
    const versions = isNamesake ? await Promise.all([this.#bytes, bytes]) : [];
    this.#bytes = bytes;
    this.#set(file, "", { ...changeBetween(...versions.map(asText)), isNamesake });
  }

  useText(text) {
    this.#set(null, text, changeBetween(this.#text, text));
  }

  /** Throws a Mistake unless there is just one table, and it is as it was when it was given. */
  async check() {
    if (this.isEmpty) throw new Mistake("Paste some cells, or choose a file.", "csv");
    if (this.#isOutsideBox() && this.#box.value.trim()) throw this.#whichTable();
    if (!this.#file) return;
    // Chromium refuses to read a file that has been saved since it was chosen, and others give its new contents.
    const [name, ...versions] = await Promise.all([this.name, this.#bytes, this.#file.arrayBuffer().catch(() => null)]);
    if (areSame(...versions)) return;
    const remedies = [{ description: "Choose it again", act: () => this.#picker.click() }];
    throw new Mistake(`${name} has changed since it was chosen, or can't be opened.`, "csv", { remedies });
  }

  /** The fields that send the table in a request. */
  async fields() {
    const file = this.#file;
    return file ? { file: new File([await this.#bytes], file.name) } : { csv: this.#text };
  }

  #isOutsideBox() {
    return Boolean(this.#file) || isLong(this.#text);
  }

  #set(file, text, change) {
    const isFirst = this.isEmpty;
    [this.#file, this.#text] = [file, text];
    const isOutside = this.#isOutsideBox();
    const inBox = isOutside ? "" : text;
    if (this.#box.value !== inBox) this.#box.value = inBox;
    const inUse = file ? file.name : `A paste of ${counted(lineCount(text), "line")}, too long to edit here,`;
    this.#box.placeholder = isOutside ? `${inUse} is in use. Paste another table to replace it.` : this.#placeholder;
    this.#box.wrap = isOutside ? "soft" : "off";
    this.#remove.hidden = !isOutside;
    this.#onData({ ...change, isFirst });
  }

  #boxChanged(ask) {
    const text = this.#box.value;
    if (!this.#isOutsideBox() || lineCount(text) > 1) this.useText(text);
    else ask(text.trim() ? this.#whichTable() : null);
  }

  #whichTable() {
    const keep = () => {
      this.#box.value = "";
      this.#box.dispatchEvent(new Event("input"));
    };
    const remedies = [
      { description: `Keep ${this.name}`, act: keep },
      { description: "Use the text in the box", act: () => this.useText(this.#box.value) },
    ];
    return new Mistake(`The box has text in it, but ${this.name} is in use.`, "csv", { remedies });
  }

  #keepLongPasteOut(event) {
    const { value, selectionStart, selectionEnd } = this.#box;
    const pasted = event.clipboardData.getData("text/plain").replaceAll("\r\n", "\n");
    const text = value.slice(0, selectionStart) + pasted + value.slice(selectionEnd);
    if (!isLong(text)) return;
    event.preventDefault();
    this.useText(text);
  }
}

export function whenFileChosen(input, use) {
  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = ""; // so that the same file can be chosen again once it is mended
    if (file) use(file);
  });
}

function lineCount(text) {
  return text.trim().split("\n").length;
}

function isLong(text) {
  return text.length > MOST_CHARACTERS_IN_BOX || lineCount(text) > MOST_LINES_IN_BOX;
}

function areSame(earlier, now) {
  if (!earlier || earlier.byteLength !== now?.byteLength) return false;
  const [a, b] = [new Uint8Array(earlier), new Uint8Array(now)];
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return true;
}

/** Only to compare two files, so any encoding will do. The bytes of a workbook or the like say nothing of its rows. */
function asText(bytes) {
  const text = new TextDecoder("latin1").decode(bytes ?? undefined);
  return text.includes("\0") ? "" : text;
}

function changeBetween(before = "", after = "") {
  return { isCorrection: isCorrection(before, after), keepsLines: lineCount(before) === lineCount(after) };
}

/** Whether the text was edited by a key or two, or still has most of its lines. */
function isCorrection(before, after) {
  if (!before.trim() || !after.trim()) return false;
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  if (2 * (head + tail) >= Math.max(before.length, after.length)) return true;

  return mostlyAlike(...[before, after].map((text) => text.split("\n").filter(Boolean)));
}

/** Whether two lists, of a table's lines or of its columns' names, have most of their items in common. */
export function mostlyAlike(earlier, now) {
  const known = new Set(earlier);
  return 2 * now.filter((item) => known.has(item)).length > Math.max(earlier.length, now.length);
}
