// A plot of a few lines, as SVG text, for answers that come as numbers alone. It looks like the service's plots.

const [WIDTH, HEIGHT] = [420, 310];
const [LEFT, RIGHT, TOP, BOTTOM] = [52, 404, 48, 270];
const [MAIN, ACCENT, FAINT, GRID] = ["#0072b2", "#d55e00", "#555", "#e8e8e8"];
const MOST_TICKS = 7;

/**
 * The axes `x` and `y` are `{ label, least, most, format?, isWhole? }`. Each of `lines` and `dashed` is a list of
 * points `[x, y]`, and `marked` are points to draw as dots.
 */
export function chart({ title, remark, x, y, lines, dashed = [], marked = [] }) {
  const across = (value) => LEFT + ((RIGHT - LEFT) * (value - x.least)) / (x.most - x.least);
  const up = (value) => BOTTOM - ((BOTTOM - TOP) * (value - y.least)) / (y.most - y.least);
  const path = (style) => (points) =>
    shape("polyline", { points: points.map(([a, b]) => `${across(a)},${up(b)}`).join(" "), fill: "none", ...style });
  const text = (content, attributes) => shape("text", { "text-anchor": "middle", ...attributes }, content);
  const heading = { x: 8, "text-anchor": "start" };
  const svg = shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "font-family": "DejaVu Sans, Helvetica, Arial", "font-size": 9 },
    shape("rect", { width: WIDTH, height: HEIGHT, fill: "#fff" }),
    text(title, { ...heading, y: 18, "font-size": 11.5 }),
    text(remark, { ...heading, y: 32, fill: FAINT }),
    ticksOf(y).map(([at, label]) => [
      path({ stroke: GRID })([[x.least, at], [x.most, at]]),
      text(label, { x: LEFT - 5, y: up(at) + 3, "text-anchor": "end" }),
    ]),
    ticksOf(x).map(([at, label]) => text(label, { x: across(at), y: BOTTOM + 14 })),
    path({ stroke: "#000", "stroke-width": 0.8 })([[x.least, y.most], [x.least, y.least], [x.most, y.least]]),
    text(x.label, { x: (LEFT + RIGHT) / 2, y: BOTTOM + 30 }),
    text(y.label, { transform: `translate(15 ${(TOP + BOTTOM) / 2}) rotate(-90)` }),
    dashed.map(path({ stroke: FAINT, "stroke-dasharray": "4 3" })),
    lines.map(path({ stroke: MAIN, "stroke-width": 1.6 })),
    marked.map(([a, b]) => shape("circle", { cx: across(a), cy: up(b), r: 3, fill: ACCENT })),
  );
  return new XMLSerializer().serializeToString(svg);
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity));
  return node;
}

/** Round values along an axis, each with its label. The step is 1, 2 or 5 times a power of ten. */
function ticksOf({ least, most, format = String, isWhole }) {
  const shortest = Math.max((most - least) / (MOST_TICKS - 1), isWhole ? 1 : 0);
  const decade = 10 ** Math.floor(Math.log10(shortest));
  const step = decade * [1, 2, 5, 10].find((times) => times * decade >= shortest);
  const first = Math.ceil(least / step);
  const ticks = Array.from({ length: MOST_TICKS }, (_, at) => Number(((first + at) * step).toPrecision(12)));
  return ticks.filter((tick) => tick <= most).map((tick) => [tick, format(tick).replace("-", "−")]);
}
