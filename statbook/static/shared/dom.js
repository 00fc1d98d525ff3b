// Building elements. Text is only ever appended as text.

/** A function among the attributes listens to that event. Attributes and children that are false are left out. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (isPresent(value)) node.setAttribute(name, value === true ? "" : value);
  }
  fill(node, children);
  return node;
}

/** Replace the node's children by those of a nested list. */
export function fill(node, children) {
  node.replaceChildren(...children.flat(Infinity).filter(isPresent));
}

function isPresent(value) {
  return value !== false && value !== undefined && value !== null;
}

export function paragraph(className, ...children) {
  return element("p", { class: className }, children);
}

export function button(label, click, attributes = {}) {
  return element("button", { type: "button", click, ...attributes }, label);
}

export function buttonRow(...children) {
  return element("div", { class: "buttons" }, children);
}

/** Content that is one click away. */
export function disclosure(summary, ...children) {
  return element("details", {}, element("summary", {}, summary), element("div", { class: "stack" }, children));
}

/** A copy of the `<template>` with this id. */
export function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

/** The rows of a table that have a cell for each column: its last row of headings, and its body. */
export function fullRows(table) {
  return [[...table.tHead.rows].at(-1), ...table.tBodies[0].rows];
}

/** The lines of text in a table's cell. */
export function linesOf(cell) {
  return [...cell.childNodes].map((node) => node.textContent).filter(Boolean);
}

/** Hand `content` to the browser as a download. */
export function save(fileName, content, type) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  element("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
