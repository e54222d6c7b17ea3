// The configurations side by side: their figures, and their set-ups.

const HEADINGS = {bandwidth: "Average", peak: "Peak", rate: "Rate", mean: "Mean", allocation: "Allocation"};

/** A column is {heading, numeric, cell}. One with no content is left out. */
function table(columns, rows) {
  const filled = columns
      .map(column => ({...column, cells: rows.map(column.cell)}))
      .filter(column => column.cells.some(Boolean));
  const tag = (name, column) => (column.numeric ? `${name}.number` : name);
  return el("div.scroll", el("table",
      el("thead", el("tr", filled.map(column => el(tag("th", column), column.heading)))),
      el("tbody", rows.map((_, i) => el("tr", filled.map(column => el(tag("td", column), column.cells[i])))))));
}

function seriesName(section, series) {
  return el("span.name", section.kind !== "JMH" && swatch(series), section.series[series].label);
}

function tags({software, loopback}) {
  return (software || loopback)
      && el("small", [software && "software device", loopback && "loopback"].filter(Boolean).join(", "));
}

function bar(row, rows) {
  const fill = el("span.fill");
  const value = one => one.figures[row.headline]?.value ?? 0;
  fill.style.width = `${100 * value(row) / Math.max(...rows.map(value))}%`;
  fill.style.background = colour(row.series);
  return el("span.bar", fill);
}

function metricColumn(metric, rows) {
  const unit = rows.find(row => row.figures[metric]).figures[metric].unit;
  return {
    heading: [HEADINGS[metric] ?? metric, el("small", unitText(unit))],
    numeric: true,
    cell: ({figures, headline}) => figures[metric] && (metric === headline
        ? [el("b", figures[metric].text), el("small", figures[metric].interval)]
        : figures[metric].text),
  };
}

function changeCell(section, row) {
  if (!row.change) {
    const isReference = section.rows.some(other => other.change?.against === row.series && other.bytes === row.bytes);
    return isReference && el("small", "reference");
  }
  const {text, verdict, interval, against} = row.change;
  const cell = el("span", `${text} `, el(`span.verdict.${verdict.replace(" ", "-")}`, verdict), el("small", interval));
  cell.title = `Against ${section.series[against].label}`;
  return cell;
}

function figuresTable(section, rows) {
  const [first, ...others] = unique([...rows.map(row => row.headline), ...rows.flatMap(row => Object.keys(row.figures))])
      .map(metric => metricColumn(metric, rows));
  return table([
    {heading: "Configuration", cell: row => [seriesName(section, row.series), tags(section.series[row.series])]},
    {heading: "Size", numeric: true, cell: row => sizeText(row.bytes)},
    {heading: "Runs", numeric: true, cell: row => String(row.runs)},
    first,
    {heading: "", cell: row => section.kind !== "JMH" && rows.length > 1 && bar(row, rows)},
    ...others,
    {heading: rows.every(row => row.headline === "p50") ? "Change in p50" : "Change",
     numeric: true, cell: row => changeCell(section, row)},
    {heading: "Validation", cell: row => row.validation},
  ], rows);
}

/** A missing entry is a difference only between like runs: another tool or file has no such entry. */
function differs(name, series) {
  const isLike = (one, other) => one.test === other.test && one.setup.source === other.setup.source;
  return series.some(one => name in one.setup && series.some(other =>
    (name in other.setup ? other.setup[name] !== one.setup[name] : isLike(one, other))));
}

function absentees(section, rows) {
  const absent = section.series.filter((_, series) => !rows.some(row => row.series === series));
  return absent.length > 0 && el("small", `Only at other sizes: ${absent.map(one => one.label).join("; ")}`);
}

function setups(section) {
  const all = section.series.map(series => series.setup);
  const names = unique(all.flatMap(Object.keys));
  const differing = names.filter(name => differs(name, section.series));
  const shared = names.filter(name => !differing.includes(name));
  const details = el("details", el("summary", all.length > 1 ? "What the set-ups share" : "Set-up"),
      el("dl", shared.map(name => el("div", el("dt", name), el("dd", all.find(setup => name in setup)[name])))));
  details.open = all.length === 1;
  const columns = all.map((setup, i) => ({heading: seriesName(section, i), cell: name => setup[name] ?? "–"}));
  return el("div.setups",
      differing.length > 0 && table([{heading: "What differs", cell: name => name}, ...columns], differing),
      details);
}
