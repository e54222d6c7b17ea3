// Elements, colours and numbers.

const COLOURS = ["#1f6fd0", "#e0700d", "#12936a", "#c23a6b", "#7a55c7",
                 "#8a6a2b", "#0e9bb5", "#5f6b7a", "#9a9a00", "#d12f2f"];
const DASHES = [[], [7, 4], [2, 3], [10, 3, 2, 3]];
const MOST_DETAILS_UNFOLDED = 10;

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

/** The ticks of an axis in one notation: 5M fits where 5000000 does not, and 500000 is then 500k. */
function tickTexts(ticks) {
  const prefixed = ticks.some(tick => Math.abs(tick) >= 1e5);
  return ticks.map(tick => {
    const [suffix, scale] = [["G", 1e9], ["M", 1e6], ["k", 1e3]].find(([, size]) => prefixed && Math.abs(tick) >= size) ?? ["", 1];
    return digits(tick / scale) + suffix;
  });
}

/** A time in microseconds, in the unit that suits it. */
function latencyText(micros) {
  const [unit, scale] = [["s", 1e6], ["ms", 1e3], ["µs", 1]].find(([, size]) => micros >= size * 0.9999) ?? ["ns", 1e-3];
  return `${digits(micros / scale)} ${unit}`;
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

/** The class that gives a tone its colour, or nothing. */
function toned(selector, tone) {
  return tone ? `${selector}.${tone.toLowerCase()}` : selector;
}

/** What a page opens with: its statements, the gravest first, and what they rest on. */
function verdictBox(statements, ...evidence) {
  const list = lines => el("ul", lines.map(line => el("li", line)));
  return el(toned("section.outcome", statements[0].tone), statements.map(({tone, text, details = []}) => [
    el(toned("p.statement", tone), text),
    details.length > 0 && list(details.slice(0, MOST_DETAILS_UNFOLDED)),
    details.length > MOST_DETAILS_UNFOLDED
        && folded(`${details.length - MOST_DETAILS_UNFOLDED} more`, false, list(details.slice(MOST_DETAILS_UNFOLDED))),
  ]), evidence);
}

function drawPage(title, remark, ...content) {
  document.title = title;
  document.body.append(el("main", el("header", el("h1", title), el("span.remark", remark)), content));
}

function pageData() {
  return JSON.parse(document.getElementById("data").textContent);
}
