// The matrix of pairs. A large cluster is drawn in blocks, and a click on a block zooms in.

const MOST_CELLS = 64;
const BLOCKS = 32; // As many as the default rounds, so that nearly every block has a pair.
const STRIP = 9; // The room between the names and the cells, where a node's own grade is drawn.
const BAND = 16; // The room at the edges for the names of the leaves.
const INK = "#1b2430";

/** Names that fit: without what all of them share, and then without their beginning. */
function shortened(names, fits) {
  if (names.every(fits)) {
    return names;
  }
  const words = names.map(name => name.split(/(?=[._-])/));
  const shared = at => words.every(own => own.length > 1 && own.at(at) === words[0].at(at));
  let [before, after] = ["", ""];
  for (; shared(0); before = "…") {
    words.forEach(own => own.shift());
  }
  for (; shared(-1); after = "…") {
    words.forEach(own => own.pop());
  }
  return words.map(own => {
    let rest = own.join("").replace(/^[._-]/, "");
    let text = before + rest + after;
    while (!fits(text) && rest.length > 1) {
      rest = rest.slice(1);
      text = `…${rest}${after}`;
    }
    return text;
  });
}

class HeatMap {
  /** `describe` puts a pair into words, and `choose` takes the pair that was clicked. */
  constructor(page, describe, choose) {
    this.page = page;
    this.canvas = el("canvas");
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute("aria-label", "Senders down, receivers across. The table of nodes has the same figures.");
    this.pointer = el("div.remark.pointer");
    this.zoomOut = el("button.action.zoom-out", "Zoom out");
    this.zoomOut.onclick = () => { this.views.pop(); this.draw(); };
    this.element = el("figure", this.canvas, this.pointer, el("div.scale", Object.values(page.grades).map(({colour, label}) => {
      const mark = el("i");
      mark.style.background = colour;
      return el("span", mark, label);
    })));
    this.views = [{row: 0, column: 0, span: page.nodes.length}];
    this.canvas.onmousemove = event => {
      const cell = this.cellAt(event);
      this.pointer.textContent = cell ? this.cellText(cell, describe) : this.hint();
    };
    this.canvas.onmouseleave = () => { this.pointer.textContent = this.hint(); };
    this.canvas.onclick = event => {
      const cell = this.cellAt(event);
      if (cell && this.step > 1) {
        this.zoomTo(cell.row, cell.column, this.step);
      } else if (cell?.worst) {
        this.chosen = cell.worst;
        choose(cell.worst);
      }
      this.draw();
    };
    // The canvas is painted at the size at which it is shown, so that its text never shrinks.
    new ResizeObserver(() => this.canvas.clientWidth > 0 && this.canvas.clientWidth !== this.side && this.draw()).observe(this.canvas);
  }

  show(series) {
    this.series = series;
    this.nodeGrades = new Map(series.nodes.filter(row => row.grade).map(row => [row.rank, row.grade]));
    this.chosen = this.found = null;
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

  /** Frames a node's row and column, or with null none. */
  frame(rank) {
    this.views.length = 1;
    this.found = rank;
    this.chosen = null;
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
      : "Senders down, receivers across. Click a pair for its details.";
  }

  draw() {
    const view = this.views.at(-1);
    this.step = view.span <= MOST_CELLS ? 1 : Math.ceil(view.span / BLOCKS);
    this.cells = Math.ceil(view.span / this.step);
    this.worst = new Map();
    for (const pair of this.series.pairs) { // They come worst first.
      const [row, column] = [pair.from - view.row, pair.to - view.column];
      const key = Math.floor(row / this.step) * this.cells + Math.floor(column / this.step);
      if (Math.min(row, column) >= 0 && Math.max(row, column) < view.span && !this.worst.has(key)) {
        this.worst.set(key, pair);
      }
    }
    this.zoomOut.disabled = this.views.length === 1;
    this.zoomOut.hidden = this.page.nodes.length <= MOST_CELLS;
    this.pointer.textContent = this.hint();
    this.paint(view);
  }

  paint(view) {
    const density = Math.max(2, devicePixelRatio);
    const resized = this.side !== this.canvas.clientWidth;
    this.side = this.canvas.clientWidth;
    this.canvas.width = this.canvas.height = this.side * density;
    const pen = this.canvas.getContext("2d");
    pen.scale(density, density);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    if (resized) {
      const width = text => pen.measureText(text).width;
      this.labels = shortened(this.page.nodes.map(node => node.name), text => width(text) <= this.side / 5);
      this.margin = Math.ceil(Math.max(...this.labels.map(width))) + STRIP + 4 + (this.page.tree.length > 0 ? BAND : 0);
    }
    this.size = (this.side - this.margin) / this.cells;
    const [rows, columns] = [view.row, view.column].map(first => Array.from({length: this.cells}, (_, cell) => this.nodeFor(first, cell)));
    rows.forEach((from, row) => columns.forEach((to, column) => this.paintCell(pen, row, column, from, to)));
    this.paintAxis(pen, rows, (across, along, wide, long) => [across, along, wide, long], (text, along) => {
      pen.textAlign = "right";
      pen.fillText(text, this.margin - STRIP - 2, along);
    });
    this.paintAxis(pen, columns, (across, along, wide, long) => [along, across, long, wide], (text, along) => {
      pen.save();
      pen.rotate(-Math.PI / 2);
      pen.textAlign = "left";
      pen.fillText(text, STRIP + 2 - this.margin, along);
      pen.restore();
    });
    this.paintLeaves(pen, view.row, view.span, true);
    this.paintLeaves(pen, view.column, view.span, false);
  }

  /** Draws the borders between the leaves of one axis, and their names at its edge. */
  paintLeaves(pen, start, span, rows) {
    const at = rank => this.margin + Math.max(0, Math.min(span, rank - start)) / this.step * this.size;
    const box = (across, along, wide, long) => (rows ? [across, along, wide, long] : [along, across, long, wide]);
    for (const {name, first, count, suspect} of this.series.leaves) {
      const [from, to] = [at(first), at(first + count)];
      if (to <= from) {
        continue;
      }
      pen.fillStyle = suspect ? "#c01818" : "#e3e8ee";
      pen.fillRect(...box(0, from, BAND - 2, Math.max(to - from - 1, 1)));
      if (to - from >= 8) { // Closer borders would hide the cells.
        pen.fillStyle = INK;
        [from, to].forEach(edge => pen.fillRect(...box(0, edge - 1, this.side, 1)));
      }
      const [text] = shortened([name], text => pen.measureText(text).width <= to - from - 4);
      if (to - from >= 20) {
        pen.save();
        pen.fillStyle = suspect ? "white" : INK;
        pen.textAlign = "center";
        pen.rotate(rows ? -Math.PI / 2 : 0);
        pen.fillText(text, (rows ? -1 : 1) * (from + to) / 2, BAND / 2 - 1);
        pen.restore();
      }
    }
  }

  paintCell(pen, row, column, from, to) {
    const [x, y] = [column, row].map(index => this.margin + index * this.size);
    const pair = this.worst.get(row * this.cells + column);
    const grade = this.page.grades[pair?.grade ?? (this.step === 1 && this.isMissing(from, to) ? "MISSING" : "UNTESTED")];
    pen.fillStyle = grade.colour;
    pen.fillRect(x, y, this.size - 1, this.size - 1);
    if (pair && pair.value !== null && this.size >= 40) {
      pen.fillStyle = grade.dark ? "white" : INK;
      pen.textAlign = "center";
      pen.fillText(digits(pair.value), x + this.size / 2, y + this.size / 2);
    }
    if (pair && pair === this.chosen) {
      pen.lineWidth = 2;
      pen.strokeRect(x + 0.5, y + 0.5, this.size - 2, this.size - 2);
    }
  }

  isMissing(...ranks) {
    return ranks.some(rank => this.nodeGrades.get(rank) === "MISSING");
  }

  /** Marks the nodes that have a grade or were looked for, and names as many as fit, those first. */
  paintAxis(pen, ranks, box, write) {
    const room = Math.ceil(13 / this.size);
    const named = [];
    for (const cell of [...ranks.keys()].sort((a, b) => this.urgency(ranks[b]) - this.urgency(ranks[a]))) {
      const [rank, along] = [ranks[cell], this.margin + cell * this.size];
      if (this.nodeGrades.has(rank)) {
        pen.fillStyle = this.page.grades[this.nodeGrades.get(rank)].colour;
        pen.fillRect(...box(this.margin - STRIP + 1, along, STRIP - 3, this.size - 1));
      }
      if (rank === this.found) {
        pen.lineWidth = 2;
        pen.strokeRect(...box(this.margin - 1, along - 0.5, this.side - this.margin, this.size));
      }
      if (named.every(other => Math.abs(other - cell) >= room)) {
        named.push(cell);
        pen.fillStyle = this.nodeGrades.has(rank) ? "#c01818" : rank === this.found ? INK : "#566170";
        write(this.labels[rank], along + this.size / 2);
      }
    }
  }

  urgency(rank) {
    return rank === this.found ? 2 : Number(this.nodeGrades.has(rank));
  }

  /** The node that stands for a row or column of blocks. */
  nodeFor(first, cell) {
    let best = first + cell * this.step;
    for (let rank = best, end = Math.min(best + this.step, this.page.nodes.length); rank < end; rank++) {
      best = this.urgency(rank) > this.urgency(best) ? rank : best;
    }
    return best;
  }

  cellAt(event) {
    const box = this.canvas.getBoundingClientRect();
    const index = offset => Math.floor((offset - this.margin) / this.size);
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
