// Puts a report together.

/* include tables.js */
/* include evidence.js */

const MOST_ROWS_AT_ONCE = 8;
const POOLED = "all runs together";

const SECTIONS = {
  BANDWIDTH: {
    title: "Bandwidth",
    usualSize: 65536,
    charts: (section, rows, at) => [
      sizesOf(section).length > 1
          && chart("Bandwidth against size", "", againstSize(section, "bandwidth"), SIZE_AXIS, BANDWIDTH_AXIS),
      chart("Throughput over time", `${at}the median run`, curves(section, rows, "overTime"), TIME_AXIS, BANDWIDTH_AXIS),
      chart("Latency under load", `${at}post to completion, sampled`, curves(section, rows, "percentiles"),
            PERCENTILE_AXIS, LATENCY_AXIS),
    ],
  },
  LATENCY: {
    title: "Latency",
    usualSize: 2,
    charts: (section, rows, at) => [
      chart("Latency by percentile", at + POOLED, curves(section, rows, "percentiles"), PERCENTILE_AXIS, LATENCY_AXIS),
      sizesOf(section).length > 1
          && chart("Median latency against size", "", againstSize(section, "p50"), SIZE_AXIS, LATENCY_AXIS),
    ],
  },
  JMH: {title: "JMH benchmarks", charts: () => []},
};

function sizesOf(section) {
  return unique(section.rows.map(row => row.bytes)).sort((a, b) => a - b);
}

/** Starts with all sizes if they fit, or else with the usual one among those that most series have. */
function sizeChooser(section) {
  const sizes = sizesOf(section);
  const chooser = el("select", new Option("All sizes", "all"), sizes.map(bytes => new Option(sizeText(bytes), bytes)));
  if (section.rows.length > Math.max(MOST_ROWS_AT_ONCE, section.series.length) && section.kind !== "JMH") {
    const rowsAt = bytes => section.rows.filter(row => row.bytes === bytes).length;
    const distance = bytes => Math.abs(Math.log(bytes / SECTIONS[section.kind].usualSize));
    chooser.value = sizes.sort((a, b) => rowsAt(b) - rowsAt(a) || distance(a) - distance(b))[0];
  }
  return chooser;
}

function sectionElement(section) {
  const {title, charts} = SECTIONS[section.kind];
  const chooser = sizeChooser(section);
  const body = el("div");
  chooser.onchange = () => {
    const rows = section.rows
        .filter(row => chooser.value === "all" || row.bytes === Number(chooser.value))
        .sort((a, b) => (section.kind === "JMH" ? 0 : a.bytes - b.bytes));
    const at = chooser.value === "all" ? "" : `${sizeText(Number(chooser.value))}, `;
    body.replaceChildren(figuresTable(section, rows), absentees(section, rows) || "",
                         el("div.charts", charts(section, rows, at)));
  };
  chooser.onchange();
  const choice = section.kind !== "JMH" && sizesOf(section).length > 1 && el("label", "Message size ", chooser);
  return el("section", el("div.heading", el("h2", title), choice), body, setups(section));
}

function softwareNotice(series) {
  const software = series.filter(one => one.software);
  if (software.length === 0) return null;
  const devices = unique(software.map(one => one.setup["ib-dev"] ?? one.setup.device)).join(", ");
  const which = software.length === series.length ? "These figures" : "The figures marked “software device”";
  return el("p.notice", `${which} were measured with a software device (${devices}) and say nothing about an adapter.`);
}

function drawReport({title, version, threshold, conclusion, losses, failures, timelines, sections}) {
  const series = sections.flatMap(section => section.series);
  drawPage(title, `${series.length > 0 ? `${count(series.length, "configuration")} · ` : ""}jperftest ${version}`,
      verdictBox(conclusion.statements, lossesTable(losses)),
      softwareNotice([...series, ...failures.filter(failure => failure.software)]),
      conclusion.notes.map(note => el("p.notice", note)),
      failures.map(failureElement),
      timelines.map(timelineElement),
      sections.map(sectionElement),
      series.length > 0 && el("footer",
          "A figure is the geometric mean of its runs, with its 95% interval beneath; the maximum latency is that of"
          + " all runs. A change is measured from the same configuration in the first path that has the test, or in a"
          + " single path from the one marked as the reference. Its interval is Welch’s, on logarithms, with Holm’s correction,"
          + ` and “same” means that it lies within ±${threshold} and shows no real change above 1%.`
          + " With one run the threshold alone decides."));
}

drawReport(pageData());
