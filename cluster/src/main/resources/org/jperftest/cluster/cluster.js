/* include /org/jperftest/cluster/heat-map.js */

document.head.append(el("style", `/* include /org/jperftest/cluster/cluster.css */`));

const FIRST_SUSPECTS = 10;
const FIRST_NODES = 16;
const page = pageData();
const rankOf = new Map(page.nodes.map((node, rank) => [node.name, rank]));
page.suspects.forEach(suspect => suspect.nodes.forEach(name => { page.nodes[rankOf.get(name)].suspect = true; }));
for (const series of page.series) {
  for (const list of ["pairs", "retests"]) {
    series[list] = series[list].map(([from, to, value, checked, p99, max, problem]) => ({from, to, value, checked, p99, max, problem}));
  }
}

const panel = el("div.panel");
const nodeTable = el("div.nodes");
const map = new HeatMap(page, pair => `${route(pair)}: ${figure(pair)}`, showPair);
const seriesChoice = el("select", page.series.map(series => el("option", series.label)));

function route(pair) {
  return `${page.nodes[pair.from].name} to ${page.nodes[pair.to].name}`;
}

function withUnit(value) {
  const {unit, median} = map.series.summary;
  return `${digits(value)} ${unitText(unit)} (${Math.round(100 * value / median)}%)`;
}

function figure(pair) {
  return pair.value === null ? pair.problem?.kind ?? "no figure" : withUnit(pair.value);
}

function link(text, action) {
  const button = el("button.link", text);
  button.onclick = action;
  return button;
}

function nodeLink(rank) {
  return link(page.nodes[rank].name, () => { showNode(rank); panel.scrollIntoView({block: "nearest"}); });
}

function showPair(pair) {
  const micros = nanos => nanos !== null && `${digits(nanos / 1000)} µs`;
  const between = (list, from, to) => list.filter(other => other.from === from && other.to === to).map(figure).join(", ");
  const latency = map.series.summary.unit === "us";
  const facts = {
    [latency ? "Median latency" : "Bandwidth"]: figure(pair),
    [latency ? "p99" : "p99, post to completion"]: micros(pair.p99),
    [latency ? "Maximum" : "Maximum, post to completion"]: micros(pair.max),
    "Messages checked": pair.checked,
    "Retests": between(map.series.retests, pair.from, pair.to),
    "The other direction": between(map.series.pairs, pair.to, pair.from),
  };
  panel.replaceChildren(el("div",
      el("h3", nodeLink(pair.from), " to ", nodeLink(pair.to)),
      pair.problem && el("p.notice", pair.problem.cause),
      pairs(Object.fromEntries(Object.entries(facts).filter(([, value]) => value)))));
}

function pairTable(list) {
  return table([
    {heading: "Pair", cell: pair => link(route(pair), () => { map.reveal(pair); showPair(pair); })},
    {heading: "Of the median", numeric: true, cell: figure},
  ], list.toSorted((a, b) => Math.sign(badness(map.series, b) - badness(map.series, a)) || 0));
}

function showNode(rank) {
  const node = page.nodes[rank];
  const own = list => list.filter(pair => pair.from === rank || pair.to === rank);
  const retests = own(map.series.retests);
  panel.replaceChildren(el("div",
      el("h3", `${node.name}, rank ${rank}`),
      node.absence && el("p.notice", `It ${node.absence}.`),
      pairs(node.facts),
      retests.length > 0 && [el("h4", "Retests"), pairTable(retests)],
      el("h4", "Its pairs, worst first"), pairTable(own(map.series.pairs))));
}

function middle(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted.length === 0 ? null : (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function showNodeTable(limit) {
  const rows = page.nodes.map((node, rank) => ({node, rank, from: [], to: [], troubles: 0}));
  for (const pair of map.series.pairs) {
    for (const end of ["from", "to"]) {
      const row = rows[pair[end]];
      if (pair.value !== null) {
        row[end].push(pair.value);
      } else if (pair.problem?.kind !== "abandoned") {
        row.troubles++;
      }
    }
  }
  for (const row of rows) {
    row.medians = [middle(row.from), middle(row.to)];
    row.badness = Math.max(...row.medians.filter(value => value !== null).map(value => badness(map.series, {value})));
  }
  rows.sort((a, b) => Boolean(b.node.suspect) - Boolean(a.node.suspect) || Math.sign(b.badness - a.badness) || 0);
  const headings = map.series.summary.unit === "us" ? ["Posting", "Answering"] : ["Sending", "Receiving"];
  nodeTable.replaceChildren(el("div", table([
    {heading: "Node", cell: row => [nodeLink(row.rank), " ", row.node.suspect && el("span.verdict.bad", row.node.absence ? "missing" : "suspect")]},
    ...headings.map((heading, i) => ({heading: `${heading}, median`, numeric: true, cell: row => row.medians[i] !== null && withUnit(row.medians[i])})),
    {heading: "Pairs", numeric: true, cell: row => String(row.from.length + row.to.length)},
    {heading: "Failed or damaged", numeric: true, cell: row => row.troubles > 0 && String(row.troubles)},
  ], rows.slice(0, limit)), rows.length > limit && el("p", link(`Show all ${count(rows.length, "node")}`, () => showNodeTable(Infinity)))));
}

function showSeries(index) {
  seriesChoice.selectedIndex = index;
  map.show(page.series[index]);
  panel.replaceChildren(el("p.remark", "Choose a pair or a node to see its details here."));
  showNodeTable(FIRST_NODES);
}

function capital(text, suspect) {
  return suspect.kind === "node" ? text : text[0].toUpperCase() + text.slice(1);
}

function suspectBox(suspect) {
  return el("div.suspect",
      el("h3", capital(suspect.headline, suspect)),
      el("p", suspect.evidence[0].toUpperCase() + suspect.evidence.slice(1)),
      suspect.differences.length > 0 && el("p", `It differs from the others: ${suspect.differences.join("; ")}.`),
      suspect.repeat.length > 0 && el("pre", suspect.repeat.map(step => `${step.command}    # on ${step.node}`).join("\n")),
      el("p.remark", "Details: ", suspect.nodes.slice(0, FIRST_NODES).map(name => [nodeLink(rankOf.get(name)), " "]),
          suspect.nodes.length > FIRST_NODES && "…"));
}

function verdict() {
  const found = page.suspects.length;
  const statement = found > 0 ? {tone: "BAD", text: `${count(found, "suspect")} among ${count(page.nodes.length, "node")}`}
    : page.passed ? {tone: "GOOD", text: `No suspect among ${count(page.nodes.length, "node")}`}
    : {tone: page.partial ? "DOUBTFUL" : "BAD", text: page.partial ? "No suspect so far, but the run did not finish" : "No suspect, but the cluster did not pass"};
  return verdictBox([statement],
      page.notices.map(notice => el("p.notice", notice)),
      page.suspects.slice(0, FIRST_SUSPECTS).map(suspectBox),
      found > FIRST_SUSPECTS && folded(`${found - FIRST_SUSPECTS} more`, false, page.suspects.slice(FIRST_SUSPECTS).map(suspectBox)),
      el("div.suspect", el("p", page.partial ? "Healthy so far: " : "Healthy: ", el("span.hosts", page.healthy || "none"))));
}

function nodeSearch() {
  const names = el("datalist", page.nodes.map(node => el("option", node.name)));
  names.id = "node-names";
  const input = el("input.find");
  input.placeholder = "name";
  input.setAttribute("list", names.id);
  input.oninput = () => rankOf.has(input.value) && showNode(rankOf.get(input.value));
  return el("label", "Find a node ", input, names);
}

seriesChoice.onchange = () => showSeries(seriesChoice.selectedIndex);
drawPage("jperftest cluster", `${timeText(Date.parse(page.startedAt) / 1000)} UTC`,
    verdict(),
    el("section.pairs",
        el("div.heading", el("h2", "Pairs"), el("span.remark", page.extent)),
        el("pre", page.figures.join("\n")),
        page.details.map(text => el("pre", text)),
        el("div.controls", el("label", "Test ", seriesChoice), nodeSearch(), map.zoomOut),
        el("div.map", map.element, panel)),
    el("section", el("h2", "Nodes, worst first"), nodeTable),
    el("section.inventory", el("h2", "Inventory"),
        page.differences.length > 0 ? page.differences.map(text => el("p", text)) : el("p", "All nodes that reported are alike.")),
    el("footer", `${page.command} (jperftest ${page.version})`));
showSeries(page.firstSeries);
if (page.suspects.length > 0) {
  showNode(rankOf.get(page.suspects[0].nodes[0]));
}
