// The Target menu. A target that the user chose stays. One that the page guessed may change until it is fitted.

const SHORTEST_SERIES = 10;

export class TargetMenu {
  #menu;
  #guess = "";
  #shownGuess = "";
  #isChosen = false;
  #isFitted = false;

  constructor(menu) {
    this.#menu = menu;
    menu.addEventListener("input", () => (this.#isChosen = true));
  }

  /** The column that would be guessed, unless the user has made a choice. */
  get guess() {
    return this.#isUsers() ? "" : this.#guess;
  }

  /** Empty the menu of a guess, before its options change. */
  dropGuess() {
    this.#isChosen = this.#isUsers() && this.#menu.value !== "";
    if (!this.#isChosen) this.#menu.value = "";
    this.#shownGuess = "";
  }

  /** Fix the guess while its column is there, or with `isFitted` false let it go. */
  keepGuess(isFitted) {
    this.#isFitted = isFitted;
  }

  guessFrom(columns) {
    this.#isChosen = this.#menu.value !== "";
    this.#isFitted &&= columns.some(({ name }) => name === this.#guess);
    if (!this.#isFitted) this.#guess = likelyTarget(columns);
  }

  /** A method that needs no target gets no new guess, which would only take a column away from it. */
  show(isNeeded) {
    this.#menu.options[0].text = isNeeded ? "Choose a column" : "None";
    if (!this.#isUsers()) this.#menu.value = this.#shownGuess = isNeeded || this.#isFitted ? this.#guess : "";
  }

  #isUsers() {
    return this.#isChosen || this.#menu.value !== this.#shownGuess;
  }
}

/**
 * The last column of numbers. But a long series of numbered names (nm900, nm902, …) is a spectrum or the like, and
 * the target is then the one other column of numbers. Returns "" if there is no good guess.
 */
function likelyTarget(columns) {
  const numeric = columns.filter(({ kind, used }) => (kind === "number" && used) || kind === "mixed");
  const names = numeric.filter(({ doubtful }) => !doubtful).map(({ name }) => name);
  const families = Map.groupBy(names, (name) => name.replace(/\d+([.,]\d+)?/g, "#"));
  const others = [...families.values()].filter((family) => family.length < SHORTEST_SERIES).flat();
  if (others.length === names.length) return names.at(-1) ?? "";
  return others.length === 1 ? others[0] : "";
}
