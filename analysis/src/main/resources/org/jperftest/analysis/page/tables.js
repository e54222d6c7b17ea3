// The configurations side by side: their figures, and their set-ups.

const MOST_ORIGINS_UNFOLDED = 4;
const HEADINGS = {bandwidth: "Average", peak: "Peak", rate: "Rate", mean: "Mean", allocation: "Allocation",
                  max: "Max latency"};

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
        : [figures[metric].text, figures[metric].change && el("small", changeText(figures[metric].change))]),
  };
}

function changeText({text, verdict, tone, interval}) {
  const words = el("span", `${text} `, el(toned("span.verdict", tone), verdict));
  words.title = interval;
  return words;
}

function changeCell(section, row) {
  if (!row.change) {
    const isReference = section.rows.some(other => other.change?.against === row.series && other.bytes === row.bytes);
    return isReference && el("small", "reference");
  }
  const cell = el("span", changeText(row.change), el("small", row.change.interval));
  cell.title = `Against ${section.series[row.change.against].label}`;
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
    {heading: rows.every(row => row.headline === "p50") ? "Change in p50" : "Change",
     numeric: true, cell: row => changeCell(section, row)},
    ...others,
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
  const details = folded(all.length > 1 ? "What the set-ups share" : "Set-up", all.length === 1,
      pairs(Object.fromEntries(shared.map(name => [name, all.find(setup => name in setup)[name]]))));
  const value = (series, name) => all[series][name] ?? "–";
  const indices = all.map((_, series) => series);
  // The longer of the two lists runs down the page.
  const differences = differing.length >= all.length
      ? table([{heading: "What differs", cell: name => name},
               ...indices.map(series => ({heading: seriesName(section, series), cell: name => value(series, name)}))], differing)
      : table([{heading: "What differs", cell: series => seriesName(section, series)},
               ...differing.map(name => ({heading: name, cell: series => value(series, name)}))], indices);
  return el("div.setups", differing.length > 0 && differences, origins(section), details);
}

function origins(section) {
  const blocks = section.series.map(({origin, counters}, series) => Object.keys(origin).length > 0 && el("div.origin",
      el("b", seriesName(section, series)), pairs(origin, "dl.wide"),
      Object.keys(counters).length > 0 && folded("Port counters that moved", false, pairs(counters))));
  return blocks.some(Boolean) && folded("When, where and how", section.series.length <= MOST_ORIGINS_UNFOLDED, blocks);
}
