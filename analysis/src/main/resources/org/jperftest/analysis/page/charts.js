// The charts. A line is {label, series, style, x, y}. With `dots` it is only points, and with `broken` it has a gap at each null.

const CHART_HEIGHT = 270;
const AXIS = {
  stroke: "#566170",
  font: "12px system-ui, sans-serif",
  labelFont: "12px system-ui, sans-serif",
  labelSize: 20,
  grid: {stroke: "#e9edf2", width: 1},
  ticks: {show: false},
};

/** Sizes are drawn as their logarithms, so that ticks fall on powers of two. */
const SIZE_AXIS = {
  label: "Message size",
  text: log => sizeText(Math.round(2 ** log)),
  range: (_, min, max) => (min === max ? [min - 1.5, max + 1.5] : [min - 0.3, max + 0.3]),
  ticks: {incrs: [1, 2, 4, 5, 10], space: 48},
  points: true,
};

const PERCENTILE_AXIS = {
  label: "Percentile",
  text: nines => `${Number((100 - 100 * 10 ** -nines).toFixed(Math.max(0, Math.ceil(nines) - 1)))}%`,
  range: (_, min, max) => [0, Math.max(max, 1)],
  ticks: {incrs: [1, 2], space: 55},
};

const TIME_AXIS = {
  label: "Time",
  text: seconds => (seconds > 0 && seconds < 0.1 ? `${digits(seconds * 1000)} ms` : `${digits(seconds)} s`),
  range: (_, min, max) => [0, max + min],
  ticks: {space: 70},
};

const MARK_COLOURS = {BAD: "#d12f2f", GOOD: "#12936a"};
const DAY = 86400;
const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200,
                    ...[1, 2, 4, 7, 14, 28, 56, 91, 182, 364, 728, 1820].map(days => days * DAY)];

/** Seconds since 1970. A mark is {from, to, tone}, and is shaded behind the lines. */
function dateAxis(from, to, marks) {
  const [start, end] = to - from > 5 * DAY ? [0, 10] : to - from > DAY ? [5, 16] : [11, 19];
  return {
    label: to - from > 5 * DAY ? undefined : "Time (UTC)",
    text: seconds => timeText(seconds).slice(start, end),
    range: () => [from, to],
    ticks: {incrs: TIME_STEPS, space: 85},
    marks,
  };
}

const BANDWIDTH_AXIS = {unit: "Gb/s", scale: {range: (_, min, max) => [0, max * 1.08 || 1]}};

const LATENCY_AXIS = {
  text: latencyText,
  scale: {distr: 3, range: (_, min, max) => [min / 1.5, max * 1.5]},
  ticks: {splits: (_, axis, min, max) => logTicks(min, max), filter: (_, ticks) => ticks,
          values: (_, ticks) => ticks.map(latencyText)},
};

function logTicks(min, max) {
  const steps = max / min > 1000 ? [1] : max / min > 8 ? [1, 2, 5] : [1, 1.5, 2, 3, 5, 7];
  const ticks = [];
  for (let power = Math.floor(Math.log10(min)); 10 ** power <= max; power++) {
    ticks.push(...steps.map(step => step * 10 ** power));
  }
  return ticks.filter(tick => tick >= min && tick <= max);
}

function dashes(line) {
  return DASHES[(line.style + Math.floor(line.series / COLOURS.length)) % DASHES.length];
}

/** The index of the line's point nearest to x, or -1 if x lies beyond the line. */
function nearest(line, x) {
  const slack = (line.x[1] - line.x[0] || 0) / 2;
  if (x < line.x[0] - slack || x > line.x.at(-1) + slack) return -1;
  return line.x.reduce((best, at, i) => (Math.abs(at - x) < Math.abs(line.x[best] - x) ? i : best), 0);
}

function showValues(plot, tip, lines, xAxis, yAxis) {
  tip.hidden = plot.cursor.idx == null;
  if (tip.hidden) return;
  const x = plot.data[0][plot.cursor.idx];
  tip.replaceChildren(el("b", xAxis.text(x)), ...lines.flatMap((line, i) => {
    const y = line.y[nearest(line, x)];
    if (y == null || !plot.series[i + 1].show) return [];
    return el("div", swatch(line.series), el("b", `${yAxis.text?.(y) ?? `${digits(y)} ${yAxis.unit}`} `), line.label);
  }));
  tip.classList.toggle("left", plot.cursor.left > plot.over.clientWidth / 2);
}

/** At least three pixels wide, so that a second in a day is seen. */
function drawMarks(plot, marks) {
  for (const mark of marks) {
    const [left, right] = [mark.from, mark.to].map(x => plot.valToPos(x, "x", true));
    const width = Math.max(right - left, 3 * devicePixelRatio);
    // A drift can span the chart, and would drown its points.
    plot.ctx.fillStyle = MARK_COLOURS[mark.tone] + (width > plot.bbox.width / 4 ? "18" : "40");
    plot.ctx.fillRect((left + right - width) / 2, plot.bbox.top, width, plot.bbox.height);
  }
}

function plotOptions(lines, xAxis, yAxis, tip) {
  return {
    width: 400,
    height: CHART_HEIGHT,
    padding: [8, xAxis.marks ? 36 : 26, 0, 0],
    legend: {show: false},
    cursor: {y: false, drag: {x: false}},
    scales: {x: {time: false, range: xAxis.range}, y: yAxis.scale},
    axes: [
      {...AXIS, size: 26, label: xAxis.label, values: (_, ticks) => ticks.map(xAxis.text), ...xAxis.ticks},
      {...AXIS, size: (_, texts) => 12 + 7 * Math.max(6, ...(texts ?? []).map(text => text.length)),
       label: yAxis.unit, values: (_, ticks) => tickTexts(ticks), ...yAxis.ticks},
    ],
    series: [{}, ...lines.map(line => ({
      stroke: colour(line.series),
      dash: dashes(line).map(length => length * devicePixelRatio),
      width: line.dots ? 0 : line.x.length > 500 ? 1.25 : 2,
      spanGaps: !line.broken,
      points: {show: Boolean(line.dots ?? (xAxis.points || line.x.length < 5)), size: line.x.length > 1 ? 5 : 9,
               fill: colour(line.series)},
    }))],
    hooks: {
      drawAxes: [plot => drawMarks(plot, xAxis.marks ?? [])],
      setCursor: [plot => showValues(plot, tip, lines, xAxis, yAxis)],
    },
  };
}

function legendEntry(plot, line, index) {
  const button = el("button", swatch(line.series, dashes(line).length > 0), line.label);
  button.ariaPressed = "true";
  button.onclick = () => {
    const show = !plot.series[index].show;
    plot.setSeries(index, {show});
    button.ariaPressed = String(show);
  };
  return button;
}

/** A figure with a chart, or nothing if no line has a point. */
function chart(title, remark, allLines, xAxis, yAxis) {
  const lines = allLines.filter(line => line.x.length > 0);
  if (lines.length === 0) return null;
  const frame = el("div.plot");
  const tip = el("div.tip");
  tip.hidden = true;
  const data = uPlot.join(lines.map(line => [line.x, line.y]));
  const plot = new uPlot(plotOptions(lines, xAxis, yAxis, tip), data, frame);
  plot.over.append(tip);
  new ResizeObserver(() => {
    if (frame.isConnected) plot.setSize({width: frame.clientWidth, height: CHART_HEIGHT});
    else plot.destroy();
  }).observe(frame);
  return el("figure", el("figcaption", el("b", title), el("span.remark", remark)), frame,
            el("div.legend", lines.map((line, i) => legendEntry(plot, line, i + 1))));
}

function againstSize(section, metric) {
  return section.series.map(({label}, series) => {
    const rows = section.rows.filter(row => row.series === series && row.bytes > 0 && row.figures[metric]);
    return {label, series, style: 0, x: rows.map(row => Math.log2(row.bytes)),
            y: rows.map(row => row.figures[metric].value)};
  });
}

function curves(section, rows, name) {
  const sizes = unique(rows.map(row => row.bytes));
  return rows.map(row => ({
    label: section.series[row.series].label + (sizes.length > 1 ? `, ${sizeText(row.bytes)}` : ""),
    series: row.series,
    style: sizes.indexOf(row.bytes),
    ...row[name],
  }));
}
