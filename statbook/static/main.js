// The address's fragment says which tool is shown.

import "./lookup.js";
import "./regression.js";
import "./tables.js";
import "./testing.js";

function showTool() {
  const links = [...document.querySelectorAll("nav a")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    link.ariaCurrent = link === current ? "page" : null;
    document.getElementById(`${link.hash.slice(1)}-view`).hidden = link !== current;
  }
  document.title = `${current.textContent} · statbook`;
}

addEventListener("hashchange", showTool);
showTool();
