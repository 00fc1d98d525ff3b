// The address's fragment says which tool is shown, and a dropped file goes to that tool.

import { lookup } from "./book/lookup.js";
import { tables } from "./book/tables.js";
import { power } from "./planning/power.js";
import { sequential } from "./planning/sequential.js";
import { predict } from "./regression/predict.js";
import { regression } from "./regression/regression.js";
import { joinTables, splitWideTables } from "./shared/printing.js";
import { testing } from "./testing/testing.js";

// A tool may have `open(inputs)`, for the inputs in the address, and `useFile(file)`.
const TOOLS = { tables, lookup, power, sequential, testing, regression, predict };

function currentName() {
  const [name] = location.hash.slice(1).split("?");
  return Object.hasOwn(TOOLS, name) ? name : "tables";
}

function showTool() {
  const current = currentName();
  for (const link of document.querySelectorAll("nav a")) {
    const isCurrent = link.hash === `#${current}`;
    link.ariaCurrent = isCurrent ? "page" : null;
    document.getElementById(`${link.hash.slice(1)}-view`).hidden = !isCurrent;
    if (isCurrent) document.title = `${link.textContent} · statbook`;
  }
  TOOLS[current].open?.(new URLSearchParams(location.hash.split("?")[1]));
}

function followDrag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type !== "drop") return;
  if (!TOOLS[currentName()].useFile) location.hash = "regression";
  TOOLS[currentName()].useFile(event.dataTransfer.files[0]);
}

for (const name of ["dragover", "dragleave", "drop"]) addEventListener(name, followDrag);
addEventListener("beforeprint", splitWideTables);
addEventListener("afterprint", joinTables);
addEventListener("hashchange", showTool);
showTool();
