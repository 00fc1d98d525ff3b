// The Tables tool.

import { call, urlOf } from "../shared/api.js";
import { serviceCsvDownload } from "../shared/csv.js";
import { curlPanel } from "../shared/curl.js";
import { button, buttonRow, element } from "../shared/dom.js";
import { View } from "../shared/view.js";
import { CatalogueForm, parameterControl } from "./catalogue-form.js";
import { followPointer } from "./pointer.js";

const FORMATS = [
  { format: "plain", label: "Text", ending: "txt" },
  { format: "markdown", label: "Markdown", ending: "md" },
  { format: "latex", label: "LaTeX", ending: "tex" },
  { format: "html", label: "HTML", ending: "html" },
];

const view = new View("tables", answer);
export const tables = new CatalogueForm(view, { list: "tables", menu: view.fields.name, usual: "t", controlsFor });

function controlsFor({ parameters, digits }) {
  const decimals = { name: "digits", label: "Decimals", default: [digits] };
  return [...parameters, decimals].map((each) => parameterControl(each, { placeholder: abridged(each.default) }));
}

function abridged(values) {
  return (values.length > 6 ? [...values.slice(0, 3), "…", ...values.slice(-2)] : values).join(" ");
}

async function answer(signal) {
  const { name } = await tables.chosen(signal);
  const query = tables.query("name");
  tables.keepInAddress();
  const inFormat = (format) => ({ path: `v1/tables/${name}/text`, query: [...query, ["format", format]] });
  const [html, csv] = await Promise.all(["html", "csv"].map((format) => call(inFormat(format), signal)));
  const table = new DOMParser().parseFromString(html, "text/html").querySelector("table");
  followPointer(table);
  // A note is as wide as the screen, even under a table that is wider.
  for (const note of table.querySelectorAll("tfoot td")) note.append(element("div", {}, ...note.childNodes));
  const link = ({ format, label, ending }) =>
    element("a", { class: "button", href: urlOf(inFormat(format)), download: `${name}.${ending}` }, label);
  return [
    buttonRow(button("Print", () => print()), serviceCsvDownload(name, csv), FORMATS.map(link)),
    element("div", { class: "sheet book" }, table),
    curlPanel(inFormat("plain")),
  ];
}
