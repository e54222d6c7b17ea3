// The matrix of pairs. A large cluster is drawn in blocks, and a click on a block zooms in.

const MOST_CELLS = 64;
const BLOCKS = 32; // As many as the default rounds, so that nearly every block has a pair.
const SIDE = 740;
const UNTESTED = "#f3f5f8";
const FAILED = "#1b2430";
const DAMAGED = "#8e24c9";

/** The colours from best to worst, each with the test that a ratio to the median must pass. */
function bands(series, tolerancePercent) {
  const limit = 1 - tolerancePercent / 100;
  const percent = ratio => `${Math.round(100 * ratio)}%`;
  return series.summary.unit === "us"
    ? [{colour: "#1f6fd0", label: "under half the median", holds: ratio => ratio < 0.5},
       {colour: "#a9cdf0", label: "near the median", holds: ratio => ratio <= 1.5},
       {colour: "#dbe6d2", label: "over 1.5 times", holds: ratio => ratio <= 2},
       {colour: "#f0a030", label: "over twice", holds: ratio => ratio <= 4},
       {colour: "#d12f2f", label: "over 4 times", holds: () => true}]
    : [{colour: "#1f6fd0", label: `over ${percent(1 / limit)} of the median`, holds: ratio => ratio > 1 / limit},
       {colour: "#a9cdf0", label: "near the median", holds: ratio => ratio >= limit},
       {colour: "#f0a030", label: `under ${percent(limit)}`, holds: ratio => ratio >= 0.75 * limit},
       {colour: "#d12f2f", label: `under ${percent(0.75 * limit)}`, holds: () => true}];
}

/** Greater is worse, and damage is worst. An abandoned test says nothing. */
function badness(series, pair) {
  if (pair.value === null) {
    return {damage: Infinity, abandoned: -Infinity}[pair.problem?.kind] ?? Number.MAX_VALUE;
  }
  return series.summary.unit === "us" ? pair.value : -pair.value;
}

function pairColour(series, scale, pair) {
  if (pair.value === null) {
    return {damage: DAMAGED, abandoned: UNTESTED}[pair.problem?.kind] ?? FAILED;
  }
  return scale.find(band => band.holds(pair.value / series.summary.median)).colour;
}

class HeatMap {
  /** `describe` puts a pair into words, and `choose` takes the pair that was clicked. */
  constructor(page, describe, choose) {
    this.page = page;
    this.canvas = el("canvas");
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute("aria-label", "Senders down, receivers across. The table of nodes has the same figures.");
    this.pointer = el("div.remark.pointer");
    this.legend = el("div.scale");
    this.zoomOut = el("button.action.zoom-out", "Zoom out");
    this.zoomOut.onclick = () => { this.views.pop(); this.draw(); };
    this.element = el("figure", this.pointer, this.canvas, this.legend);
    this.views = [{row: 0, column: 0, span: page.nodes.length}];
    this.canvas.onmousemove = event => {
      const cell = this.cellAt(event);
      this.pointer.textContent = cell ? this.cellText(cell, describe) : this.hint();
    };
    this.canvas.onmouseleave = () => { this.pointer.textContent = this.hint(); };
    this.canvas.onclick = event => {
      const cell = this.cellAt(event);
      if (cell?.worst) {
        this.chosen = cell.worst;
        choose(cell.worst);
      }
      if (cell && this.step > 1) {
        this.zoomTo(cell.row, cell.column, this.step);
      }
      this.draw();
    };
  }

  show(series) {
    this.series = series;
    this.scale = bands(series, this.page.tolerancePercent);
    this.legend.replaceChildren(...[...this.scale, {colour: FAILED, label: "failed"},
      {colour: DAMAGED, label: "damaged"}, {colour: UNTESTED, label: "not tested"}].map(({colour, label}) => {
      const mark = el("i");
      mark.style.background = colour;
      return el("span", mark, label);
    }));
    this.chosen = null;
    this.draw();
  }

  /** Shows a pair among its neighbours. */
  reveal(pair) {
    this.views.length = 1;
    if (this.page.nodes.length > MOST_CELLS) {
      this.zoomTo(pair.from, pair.to, 1);
    }
    this.chosen = pair;
    this.draw();
  }

  zoomTo(row, column, block) {
    const span = Math.max(block, BLOCKS);
    const around = first => Math.max(0, Math.min(first - Math.floor((span - block) / 2), this.page.nodes.length - span));
    this.views.push({row: around(row), column: around(column), span});
  }

  hint() {
    return this.step > 1
      ? `Each block is ${this.step} by ${this.step} nodes, in the colour of its worst pair. Click to zoom in.`
      : "Click a pair for its details.";
  }

  draw() {
    const view = this.views.at(-1);
    this.step = view.span <= MOST_CELLS ? 1 : Math.ceil(view.span / BLOCKS);
    this.cells = Math.ceil(view.span / this.step);
    this.worst = new Map();
    for (const pair of this.series.pairs) {
      const [row, column] = [pair.from - view.row, pair.to - view.column];
      if (Math.min(row, column) >= 0 && Math.max(row, column) < view.span) {
        const key = Math.floor(row / this.step) * this.cells + Math.floor(column / this.step);
        const known = this.worst.get(key);
        if (!known || badness(this.series, pair) > badness(this.series, known)) {
          this.worst.set(key, pair);
        }
      }
    }
    this.zoomOut.disabled = this.views.length === 1;
    this.zoomOut.hidden = this.page.nodes.length <= MOST_CELLS;
    this.pointer.textContent = this.hint();
    this.paint(view);
  }

  paint(view) {
    const density = Math.max(2, devicePixelRatio);
    this.canvas.width = this.canvas.height = SIDE * density;
    const pen = this.canvas.getContext("2d");
    pen.scale(density, density);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    const longest = this.page.nodes.reduce((most, node) => (node.name.length > most.length ? node.name : most), "");
    this.margin = Math.min(150, pen.measureText(longest).width) + 26;
    this.size = (SIDE - this.margin) / this.cells;
    const at = index => this.margin + index * this.size;
    for (let key = 0; key < this.cells ** 2; key++) {
      const [x, y] = [at(key % this.cells), at(Math.floor(key / this.cells))];
      const pair = this.worst.get(key);
      pen.fillStyle = pair ? pairColour(this.series, this.scale, pair) : UNTESTED;
      pen.fillRect(x, y, this.size - 1, this.size - 1);
      if (pair && pair.value !== null && this.size >= 38) {
        pen.fillStyle = [this.scale[0], this.scale.at(-1)].some(band => band.colour === pen.fillStyle) ? "white" : FAILED;
        pen.textAlign = "center";
        pen.fillText(digits(pair.value), x + this.size / 2, y + this.size / 2);
      }
      if (pair && pair === this.chosen) {
        pen.lineWidth = 2;
        pen.strokeRect(x + 0.5, y + 0.5, this.size - 2, this.size - 2);
      }
    }
    this.label(pen, view.row, "right", (text, along) => pen.fillText(text, this.margin - 5, along, this.margin - 24));
    pen.fillText("to →", this.margin - 5, 10);
    pen.textAlign = "left";
    pen.fillText("from ↓", 0, this.margin - 10);
    pen.rotate(-Math.PI / 2);
    this.label(pen, view.column, "left", (text, along) => pen.fillText(text, 5 - this.margin, along, this.margin - 24));
  }

  /** Names as many cells as there is room for, a suspect's before any other. */
  label(pen, first, align, write) {
    const room = Math.ceil(13 / this.size);
    const suspectIn = cell => this.nodesIn(first, cell).find(node => node.suspect);
    const cells = [...Array(this.cells).keys()];
    const taken = [];
    pen.textAlign = align;
    for (const cell of [...cells.filter(suspectIn), ...cells]) {
      if (taken.every(other => Math.abs(other - cell) >= room)) {
        taken.push(cell);
        pen.fillStyle = suspectIn(cell) ? "#c01818" : "#566170";
        write((suspectIn(cell) ?? this.nodesIn(first, cell)[0]).name, this.margin + (cell + 0.5) * this.size);
      }
    }
    pen.fillStyle = "#566170";
  }

  nodesIn(first, cell) {
    return this.page.nodes.slice(first + cell * this.step, first + (cell + 1) * this.step);
  }

  cellAt(event) {
    const box = this.canvas.getBoundingClientRect();
    const index = offset => Math.floor((offset * SIDE / box.width - this.margin) / this.size);
    const [row, column] = [index(event.clientY - box.top), index(event.clientX - box.left)];
    const view = this.views.at(-1);
    return Math.min(row, column) >= 0 && Math.max(row, column) < this.cells
      ? {row: view.row + row * this.step, column: view.column + column * this.step, worst: this.worst.get(row * this.cells + column)}
      : null;
  }

  cellText(cell, describe) {
    if (cell.worst) {
      return (this.step > 1 ? "The worst here: " : "") + describe(cell.worst);
    }
    return this.step > 1 ? "No pair here was tested."
      : `${this.page.nodes[cell.row].name} to ${this.page.nodes[cell.column].name}: not tested`;
  }
}
