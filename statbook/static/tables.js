// A table, set as the service writes it, with the row and column under the pointer marked.

import { address, call, curlPanel, Mistake } from "./api.js";
import { downloadButton, element } from "./dom.js";
import { spelled, View } from "./view.js";

const FORMATS = { plain: ["Text", "txt"], csv: ["CSV", "csv"], markdown: ["Markdown", "md"], latex: ["LaTeX", "tex"], html: ["HTML", "html"] };
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const view = new View("tables", async (signal) => {
  const name = view.text("name");
  const parameters = ["alpha", "df", "df1", "df2", "digits"].flatMap((field) => listIn(field).map((value) => [field, value]));
  const inFormat = (format) => address(`v1/tables/${name}/text`, [...parameters, ["format", format]]);
  const html = await (await call(inFormat("html"), null, signal)).text();
  const table = new DOMParser().parseFromString(html, "text/html").querySelector("table");
  followPointer(table);
  const buttons = element(
    "div",
    { class: "buttons" },
    element("button", { type: "button", click: () => print() }, "Print"),
    element("span", { class: "hint" }, "or download as"),
    Object.entries(FORMATS).map(([format, [label, ending]]) => downloadButton(label, `${name}.${ending}`, inFormat(format))),
  );
  return [buttons, element("div", { class: "sheet book" }, table), curlPanel(inFormat("plain"))];
});

function listIn(field) {
  const text = view.text(field);
  if (/(^|\s)\d+,\d+($|\s)/.test(text)) throw new Mistake("Write decimals with a point, and put spaces between values.", field);
  return text.split(/[\s,;]+/).filter(Boolean).map((word) => spelled(word, field));
}

function followPointer(table) {
  const rows = [...table.tBodies[0].rows];
  const headers = [...table.tHead.rows].at(-1);
  const mark = ({ target: cell }) => {
    for (const marked of table.querySelectorAll(".in-line, .pointed")) marked.className = "";
    if (!cell.matches("tbody td")) return;
    for (const other of [...cell.parentElement.cells, ...rows.map((row) => row.cells[cell.cellIndex])]) other.className = "in-line";
    for (const other of [cell, cell.parentElement.cells[0], headers.cells[cell.cellIndex]]) other.className = "pointed";
  };
  for (const event of ["pointerover", "pointerleave", "focusin"]) table.addEventListener(event, mark);

  rows[0].cells[1].tabIndex = 0;
  table.addEventListener("keydown", (event) => {
    const [down, right] = MOVES[event.key] ?? [];
    const next = rows[event.target.parentElement.sectionRowIndex + down]?.cells[event.target.cellIndex + right];
    if (next?.tagName !== "TD") return;
    event.preventDefault();
    next.tabIndex = 0;
    next.focus();
    event.target.removeAttribute("tabindex");
  });
}

view.fields.name.addEventListener("change", () => setTimeout(view.submit)); // once the form has hidden what does not apply
view.submit();
