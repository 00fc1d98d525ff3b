// Marks the row and column of a table's cell under the pointer, or reached with the arrow keys.

import { fullRows } from "../shared/dom.js";

const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export function followPointer(table) {
  for (const name of ["pointerover", "pointerleave", "focusin"]) {
    table.addEventListener(name, ({ target }) => mark(table, target));
  }
  table.addEventListener("keydown", (event) => move(table, event));
  table.querySelector("tbody td").tabIndex = 0;
}

function mark(table, cell) {
  for (const marked of table.querySelectorAll(".in-line, .pointed")) marked.className = "";
  if (!cell.matches("tbody td")) return;
  const row = [...cell.parentElement.cells];
  const [heading, ...column] = fullRows(table).map(({ cells }) => cells[cell.cellIndex]);
  for (const other of [...row, ...column]) other.className = "in-line";
  for (const other of [cell, row[0], heading]) other.className = "pointed";
}

function move(table, event) {
  if (!(event.key in MOVES)) return;
  const [down, right] = MOVES[event.key];
  const cell = event.target;
  const next = table.tBodies[0].rows[cell.parentElement.sectionRowIndex + down]?.cells[cell.cellIndex + right];
  if (next?.tagName !== "TD") return;
  event.preventDefault();
  next.tabIndex = 0;
  next.focus();
  cell.removeAttribute("tabindex");
}
