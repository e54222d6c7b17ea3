// What went wrong: losses, failed runs, and timelines with their outages.

const MOST_OUTAGES_LISTED = 20;

function lossesTable(losses) {
  return table([
    {heading: "Path", cell: loss => loss.path && el("span.text", loss.path)},
    {heading: "Test", cell: loss => el("span.text", loss.test)},
    {heading: "Size", numeric: true, cell: loss => sizeText(loss.bytes)},
    {heading: "Figure", cell: loss => `${loss.metric} ${unitText(loss.unit)}`},
    {heading: "Reference", numeric: true, cell: loss => loss.before},
    {heading: "Now", numeric: true, cell: loss => loss.after},
    {heading: "Change", numeric: true, cell: loss => el("b", loss.change)},
    {heading: "95% interval", numeric: true, cell: loss => loss.interval},
    {heading: "Verdict", cell: loss => el(toned("span.verdict", loss.tone), loss.verdict)},
  ], losses);
}

function countsTable(counts) {
  const column = name => ({heading: name[0].toUpperCase() + name.slice(1), numeric: true,
                           cell: ({seen}) => seen[name]?.toLocaleString("en")});
  return table([
    {heading: "Size", cell: ({bytes}) => sizeText(bytes)},
    {heading: "Queue pair", cell: ({queuePair}) => queuePair},
    {heading: "Validation", cell: ({seen}) => seen.level},
    {heading: "Bytes compared", numeric: true, cell: ({compared}) => compared},
    ...["checked", "lost", "duplicated", "reordered", "corrupt"].map(column),
    {heading: "First bad message", cell: ({seen}) => seen.firstBad},
  ], counts);
}

function failureElement({tone, heading, sentence, words, origin, counts, counters, setup}) {
  return el(toned("section.failure", tone), el("h2", heading), el("p", sentence), words && el("pre", words),
      countsTable(counts),
      el("div.setups", pairs(origin, "dl.wide"),
         counters && folded("Port counters that moved", true, pairs(counters) || el("small", "None.")),
         pairs(setup) && folded("Set-up", false, pairs(setup))));
}

function outagesTable({outages, outageCount}) {
  const length = ({from, to}) => to - from;
  const listed = [...outages].sort((a, b) => length(b) - length(a)).slice(0, MOST_OUTAGES_LISTED)
      .sort((a, b) => a.from - b.from);
  return [
    table([
      {heading: "Outage from (UTC)", cell: ({from}) => timeText(from)},
      {heading: "To", cell: ({to}) => timeText(to)},
      {heading: "Length", numeric: true, cell: outage => `${length(outage).toFixed(1)} s`},
    ], listed),
    listed.length < outageCount && el("small", `The longest ${listed.length} of ${outageCount}.`),
  ];
}

function timelineElement(timeline) {
  const {name, from, to, summary, charts, outages, counters} = timeline;
  const xAxis = dateAxis(from, to, outages.map(outage => ({...outage, tone: "BAD"})));
  const yAxis = unit => (unit === "us" ? LATENCY_AXIS : {...BANDWIDTH_AXIS, unit});
  return el("section.timeline", el("h2", `Timeline: ${name}`), el("div.setups", pairs(summary)),
      el("div.outages", outagesTable(timeline)),
      charts.map(({title, remark, unit, x, lines}) => chart(title, remark,
          lines.map((line, series) => ({...line, x, series, style: 0, broken: true})), xAxis, yAxis(unit))),
      pairs(counters) && el("div.setups", folded("Port counters that moved", true, pairs(counters))));
}
