// What every section is built from. Strings become text nodes, and never markup.

const figures = JSON.parse(document.getElementById("figures").textContent);
const FONT = "12px system-ui, sans-serif";

const number = (value) => value.toLocaleString("en-US");
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** A share that is not all or nothing never reads as 100% or 0%. */
function percent(part, whole = 1) {
  const share = whole ? (100 * part) / whole : 0;
  if (share > 0 && share < 0.05) return "<0.1%";
  return share >= 99.95 && share < 100 ? ">99.9%" : `${share.toFixed(1)}%`;
}

/** An element. Children may be nested in arrays, and those that are false or null are left out. */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(Infinity).filter((child) => child || child === ""));
  return element;
}

/** Users' text, in its own language and direction. */
const quoted = (text, className = "") => make("bdi", { className, lang: figures.language ?? "" }, String(text));
const token = (text) => quoted(text.replaceAll("\n", "↵").replaceAll("\t", "⇥"), "token");

/** Our own words, in which backticks mark the names of options. */
const prose = (text) => text.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part));
const note = (text) => make("p", {}, prose(text));

const section = (id, title, ...children) => make("section", { id }, make("h2", {}, title), children);
const panel = (id, title, ...children) => make("div", { id }, make("h3", {}, title), children);
const row = (...panels) => make("div", { className: "row" }, panels);

function headline(...pairs) {
  const entry = ([name, value]) => make("div", {}, make("dt", {}, prose(name)), make("dd", {}, value));
  return make("dl", {}, pairs.filter(Boolean).map(entry));
}

/** A heading that starts with # is that of a column of numbers. */
function table(headings, rows) {
  if (!rows.length) return note("None.");
  const cell = (tag) => (content, at) => make(tag, { className: headings[at][0] === "#" ? "number" : "" }, content);
  const head = make("tr", {}, headings.map((it) => it.replace("#", "")).map(cell("th")));
  const body = rows.map((cells) => make("tr", {}, cells.map(cell("td"))));
  return make("div", { className: "scroll" }, make("table", {}, make("thead", {}, head), make("tbody", {}, body)));
}

/** A box for a uPlot, which is drawn once the box has a width, and follows it. */
function plot(height, options, data) {
  const box = make("div", { className: "plot" });
  let drawn;
  const fit = () => {
    const size = { width: box.clientWidth, height };
    if (!size.width || size.width === drawn?.width) return;
    if (drawn) drawn.setSize(size);
    else drawn = new uPlot({ ...options, ...size }, data, box);
  };
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(box);
  return box;
}

/** One series. `x` and `y` each have a label and values, and may have more for uPlot. */
function chart(x, y, { series, hooks } = {}) {
  const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });
  const tick = (it, value) => {
    const isNamed = value != null && (!it.log || Number.isInteger(Math.log10(value)));
    return isNamed ? compact.format(value) + (it.unit ?? "") : "";
  };
  const wholeSteps = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].flatMap((power) => [1, 2, 5].map((it) => it * 10 ** power));
  const axis = (it, size) => ({
    label: it.label, labelFont: FONT, labelSize: 18, font: FONT, size, stroke: () => colour("faint"),
    grid: { stroke: () => colour("line"), width: 1, filter: (_, ticks) => ticks.map((at) => (tick(it, at) ? at : null)) },
    ticks: { show: false },
    filter: (_, ticks) => ticks,
    values: (_, ticks) => ticks.map((value) => tick(it, value)),
    ...(it.whole && { incrs: wholeSteps }),
  });
  const scale = (it) => ({ time: false, distr: it.log ? 3 : 1, ...(it.range && { range: it.range }) });
  const legend = (it) => ({ label: it.label, value: (_, value) => (value == null ? "–" : (it.format ?? number)(value)) });
  const options = {
    scales: { x: scale(x), y: scale(y) },
    axes: [axis(x, 26), axis(y, 44)],
    series: [legend(x), { ...legend(y), stroke: () => colour("blue"), width: 2, ...series }],
    cursor: { y: false, drag: { x: false } },
    hooks,
  };
  return plot(220, options, [x.values, y.values]);
}
