// Elements, colours and numbers.

const COLOURS = ["#1f6fd0", "#e0700d", "#12936a", "#c23a6b", "#7a55c7",
                 "#8a6a2b", "#0e9bb5", "#5f6b7a", "#9a9a00", "#d12f2f"];
const DASHES = [[], [7, 4], [2, 3], [10, 3, 2, 3]];

/** Makes "tag.class". Strings become text nodes, which is what keeps a label from being markup. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

function colour(series) {
  return COLOURS[series % COLOURS.length];
}

function swatch(series, dashed) {
  const mark = el(dashed ? "span.swatch.dashed" : "span.swatch");
  mark.style.color = colour(series);
  return mark;
}

function unique(values) {
  return [...new Set(values)];
}

function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

function digits(value) {
  return String(Number(value.toPrecision(4)));
}

/** For an axis, where 5M fits and 5000000 does not. */
function shortNumber(value) {
  const [suffix, scale] = [["G", 1e9], ["M", 1e6]].find(([, size]) => Math.abs(value) >= size) ?? ["", 1];
  return digits(value / scale) + suffix;
}

function sizeText(bytes) {
  const units = ["B", "KiB", "MiB", "GiB"];
  const power = [3, 2, 1].find(p => bytes > 0 && bytes % 1024 ** p === 0) ?? 0;
  return bytes < 0 ? "" : `${bytes / 1024 ** power} ${units[power]}`;
}

function unitText(unit) {
  return unit === "us" ? "µs" : unit;
}

/** A column is {heading, numeric, cell}. One with no content is left out. */
function table(columns, rows) {
  const filled = columns
      .map(column => ({...column, cells: rows.map(column.cell)}))
      .filter(column => column.cells.some(Boolean));
  const tag = (name, column) => (column.numeric ? `${name}.number` : name);
  return rows.length > 0 && el("div.scroll", el("table",
      el("thead", el("tr", filled.map(column => el(tag("th", column), column.heading)))),
      el("tbody", rows.map((_, i) => el("tr", filled.map(column => el(tag("td", column), column.cells[i])))))));
}

/** An object's names and values, in columns, or with the class "wide" one beneath the other. */
function pairs(values, style = "dl") {
  const entries = Object.entries(values);
  return entries.length > 0 && el(style, entries.map(([name, value]) =>
    el("div", el("dt", name), el("dd", typeof value === "number" ? value.toLocaleString("en") : value))));
}

function folded(summary, open, ...content) {
  const details = el("details", el("summary", summary), content);
  details.open = open;
  return details;
}

/** Such as "2027-01-04 02:00:00", in UTC. */
function timeText(seconds) {
  return new Date(seconds * 1000).toISOString().slice(0, 19).replace("T", " ");
}

/** What a page opens with: its statements, the gravest first, and what they rest on. */
function verdictBox(statements, ...evidence) {
  return el(`section.outcome.${statements[0].tone.toLowerCase()}`,
      statements.map(({tone, text}) => el(`p.statement.${tone.toLowerCase()}`, text)), evidence);
}

function drawPage(title, remark, ...content) {
  document.title = title;
  document.body.append(el("main", el("header", el("h1", title), el("span.remark", remark)), content));
}

function pageData() {
  return JSON.parse(document.getElementById("data").textContent);
}
