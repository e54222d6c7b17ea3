// The tree of switches. The line that leads to a switch is its uplink, and is red if a suspect names it.

function switchItem({name, uplink, problems, nodes, badPorts, below}) {
  return el(problems.length > 0 ? "li.bad" : "li",
    el("div.switch", el("b", name), nodes && el("span.hosts", nodes), uplink.map(line => el("span.remark", line))),
    problems.map(problem => el("p.problem", problem)),
    badPorts.map(port => el("p.problem", `Suspect: ${port}`)),
    below.length > 0 && (below.length > 16 && !below.some(hasTrouble)
      ? folded(`${below.length} switches`, false, el("ul", below.map(switchItem)))
      : el("ul", below.map(switchItem))));
}

function hasTrouble({problems, badPorts, below}) {
  return problems.length > 0 || badPorts.length > 0 || below.some(hasTrouble);
}

function switchTree(tops) {
  return tops.length > 0 && el("section.tree", el("h2", "Switches"), el("ul", tops.map(switchItem)));
}
