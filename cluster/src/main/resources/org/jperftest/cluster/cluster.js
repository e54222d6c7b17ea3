/* include /org/jperftest/cluster/heat-map.js */
/* include /org/jperftest/cluster/switch-tree.js */

// The verdict, each grade and each order come with the data. This script only shows them.

document.head.append(el("style", `/* include /org/jperftest/cluster/cluster.css */`));

const FIRST_SUSPECTS = 10;
const FIRST_NODES = 16;
const FIRST_SENDERS = 64;
const page = pageData();
const gradeNames = Object.keys(page.grades);
const rankOf = new Map(page.nodes.map((node, rank) => [node.name, rank]));

const panel = el("div.panel");
const nodeTable = el("div.nodes");
const map = new HeatMap(page, pair => `${route(pair)}: ${figure(pair)}`, showPair);
const seriesChoice = el("select", page.series.map(series => el("option", series.label)));

/** Rows stay arrays until their series is shown, as a large cluster has half a million. */
function unpacked(series) {
  const unpack = ([from, to, grade, value, percent, checked, p99, max, problem, flowLabel]) =>
    ({from, to, grade: gradeNames[grade], value, percent, checked, p99, max, problem, flowLabel});
  return {...series, pairs: series.pairs.map(unpack), retests: series.retests.map(unpack)};
}

function route(pair) {
  return `${page.nodes[pair.from].name} to ${page.nodes[pair.to].name}`;
}

function withUnit({value, percent}) {
  return `${digits(value)}\u00a0${unitText(map.series.unit)}${Number.isFinite(percent) ? ` (${percent}%)` : ""}`;
}

function figure(pair) {
  return pair.value === null ? page.grades[pair.grade].label : withUnit(pair);
}

function nanosText(nanos) {
  return Number.isFinite(nanos) && latencyText(nanos / 1000);
}

function button(selector, text, action) {
  const element = el(`button.${selector}`, text);
  element.onclick = action;
  return element;
}

function copyable({label, text}) {
  const code = el("code", text);
  // navigator.clipboard is missing where a page is served over plain HTTP.
  const copy = button("action.copy", "Copy", () => {
    getSelection().selectAllChildren(code);
    copy.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl-C";
  });
  return el("div.copyable", el("span", label), text ? [code, copy] : "none");
}

/** Hides all but the first few of some elements behind a button. Paper has them all. */
function firstOf(elements, few, noun) {
  const later = elements.slice(few);
  later.forEach(element => element.classList.add("later"));
  const more = el("p.more", button("link", `Show all ${count(elements.length, noun)}`, () => {
    later.forEach(element => element.classList.remove("later"));
    more.remove();
  }));
  return later.length > 0 && more;
}

function nodeLink(rank, series) {
  return button("link", page.nodes[rank].name, () => {
    if (series !== undefined) {
      showSeries(series);
    }
    showNode(rank);
    revealPanel();
  });
}

function revealPanel() {
  panel.scrollTop = 0;
  panel.scrollIntoView({block: "nearest"});
}

function showPair(pair) {
  const between = (list, from, to) => list.filter(other => other.from === from && other.to === to).map(figure).join(", ");
  const latency = map.series.unit === "us";
  const facts = {
    [latency ? "Median latency" : "Bandwidth"]: figure(pair),
    [latency ? "p99" : "p99, post to completion"]: nanosText(pair.p99),
    [latency ? "Maximum" : "Maximum, post to completion"]: nanosText(pair.max),
    "Flow label": pair.flowLabel,
    "Messages checked": pair.checked,
    "Other tests of this pair": between(map.series.pairs.filter(other => other !== pair), pair.from, pair.to),
    "Retests": between(map.series.retests, pair.from, pair.to),
    "The other direction": between(map.series.pairs, pair.to, pair.from),
  };
  panel.replaceChildren(el("div",
      el("h3", nodeLink(pair.from), " to ", nodeLink(pair.to)),
      pair.problem && el("p.notice", pair.problem),
      pairs(Object.fromEntries(Object.entries(facts).filter(([, value]) => value)))));
  revealPanel();
}

function pairTable(list) {
  return table([
    {heading: "Pair", cell: pair => button("link", route(pair), () => { map.reveal(pair); showPair(pair); })},
    {heading: "Of the expected", numeric: true, cell: figure},
  ], list);
}

function showNode(rank) {
  const node = page.nodes[rank];
  const own = list => list.filter(pair => pair.from === rank || pair.to === rank);
  const [tests, retests] = [own(map.series.pairs), own(map.series.retests)];
  map.frame(rank);
  panel.replaceChildren(el("div",
      el("h3", node.name),
      node.problems.map(problem => el("p.notice", problem)),
      tests.length > 0 && [el("h4", `Its pairs in ${map.series.label}, worst first`), pairTable(tests)],
      retests.length > 0 && [el("h4", "Retests"), pairTable(retests)],
      Object.keys(node.facts).length > 0 && [el("h4", "Its inventory and counters"), pairs(node.facts)]));
}

function showNodeTable(limit) {
  const rows = map.series.nodes;
  const [sending, receiving] = map.series.unit === "us" ? ["Posting", "Answering"] : ["Sending", "Receiving"];
  nodeTable.replaceChildren(el("div", table([
    {heading: "Node", cell: row => [nodeLink(row.rank), " ", row.grade && el("span.verdict.bad", row.grade === "MISSING" ? "missing" : "suspect")]},
    {heading: `${sending}, median`, numeric: true, cell: row => row.sending && withUnit(row.sending)},
    {heading: `${receiving}, median`, numeric: true, cell: row => row.receiving && withUnit(row.receiving)},
    {heading: "Pairs", numeric: true, cell: row => String(row.pairs)},
    {heading: "Bad", numeric: true, cell: row => row.bad > 0 && String(row.bad)},
  ], rows.slice(0, limit)), rows.length > limit && el("p.more", button("link", `Show all ${count(rows.length, "node")}`, () => showNodeTable(Infinity)))));
}

function showSeries(index) {
  seriesChoice.selectedIndex = index;
  map.show(unpacked(page.series[index]));
  panel.replaceChildren(el("p.remark", "Choose a pair or a node to see its details here."));
  showNodeTable(FIRST_NODES);
}

function suspectBox(suspect) {
  return el("div.suspect",
      el("h3", suspect.headline),
      suspect.evidence.map(line => el("p", line)),
      suspect.commands.map(copyable),
      el("p.remark", "Details: ", suspect.ranks.slice(0, FIRST_NODES).map(rank => [nodeLink(rank, suspect.series), " "]),
          suspect.ranks.length > FIRST_NODES && "…"));
}

function verdict() {
  const suspects = page.suspects.map(suspectBox);
  return verdictBox([{tone: page.tone, text: page.headline}],
      page.coverage.map(line => el("p.coverage", line)),
      el("pre", page.figures.join("\n")),
      page.notices.map(notice => el("p.notice", notice)),
      el("div.lists", page.hostLists.map(copyable)),
      suspects, firstOf(suspects, FIRST_SUSPECTS, "suspect"));
}

function senderSection({title, lines, senders}) {
  const list = table([
    {heading: "Sender", cell: sender => nodeLink(sender.rank)},
    {heading: "Gb/s", numeric: true, cell: sender => sender.share && digits(sender.share.gigabitsPerSecond)},
    {heading: "Share", numeric: true, cell: sender => sender.share && `${(100 * sender.share.share).toFixed(1)}%`},
    {heading: "Median latency, idle", numeric: true, cell: sender => nanosText(sender.idle?.p50)},
    {heading: "Median under load", numeric: true, cell: sender => nanosText(sender.loaded?.p50)},
    {heading: "p99 under load", numeric: true, cell: sender => nanosText(sender.loaded?.p99)},
  ], senders);
  return el("section.senders", el("h2", title), lines.length > 0 && el("pre", lines.join("\n")),
      list && [list, firstOf([...list.querySelectorAll("tbody tr")], FIRST_SENDERS, "sender")]);
}

function nodeSearch() {
  const names = el("datalist", page.nodes.map(node => el("option", node.name)));
  names.id = "node-names";
  const input = el("input");
  const answer = el("span.answer");
  input.placeholder = "name";
  input.setAttribute("list", names.id);
  input.oninput = () => {
    const name = input.value.trim();
    answer.textContent = rankOf.has(name) || !name ? "" : " No such node";
    if (rankOf.has(name)) {
      showNode(rankOf.get(name));
    } else {
      map.frame(null);
      panel.replaceChildren();
    }
  };
  input.onkeydown = event => event.key === "Enter" && revealPanel();
  return el("label.find", "Find a node ", input, names, answer);
}

seriesChoice.onchange = () => showSeries(seriesChoice.selectedIndex);
drawPage(page.title, `${timeText(Date.parse(page.startedAt) / 1000)} UTC`,
    verdict(),
    page.series.length > 0 && [
      el("section.pairs", el("h2", "Pairs"),
          el("div.controls", el("label", "Test ", seriesChoice), nodeSearch(), map.zoomOut),
          el("div.map", map.element, panel)),
      switchTree(page.tree),
    page.senders.map(senderSection),
      el("section", el("h2", "Nodes, worst first"), nodeTable)],
    el("section.inventory", el("h2", "Inventory"),
        page.differences.length > 0 ? page.differences.map(text => el("p", text)) : el("p", "All nodes that reported are alike.")),
    el("footer", `${page.command} (jperftest ${page.version})`));
if (page.series.length > 0) {
  showSeries(page.suspects[0]?.series ?? 0);
}
