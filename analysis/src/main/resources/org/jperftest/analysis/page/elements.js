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

function sizeText(bytes) {
  const units = ["B", "KiB", "MiB", "GiB"];
  const power = [3, 2, 1].find(p => bytes > 0 && bytes % 1024 ** p === 0) ?? 0;
  return bytes < 0 ? "" : `${bytes / 1024 ** power} ${units[power]}`;
}

function unitText(unit) {
  return unit === "us" ? "µs" : unit;
}
