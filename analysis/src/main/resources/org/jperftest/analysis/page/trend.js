// Puts a trend's page together.

const GROUPS = {WORSE: "Worse now", CHANGED: "Other changes", STEADY: "No change found"};
const [VALUES, OUTLIERS, LEVEL] = [0, 1, 7]; // Indices of colours.

/** Spans at least a tenth of the value, so that mere noise does not fill the chart. */
function levelAxis(unit) {
  const range = (_, min, max) => {
    const margin = Math.max((max - min) * 0.12, Math.abs(max) * 0.05) || 1;
    return [min < 0 ? min - margin : Math.max(0, min - margin), max + margin];
  };
  return {unit: unitText(unit), scale: {range}};
}

function trendChart(name, {unit, remark, values, level, outliers, marks}, noun, [from, to]) {
  const margin = (to - from) / 60 || 1;
  return chart(name, remark, [
    {...values, label: noun, series: VALUES, style: 0, dots: true},
    {...level, label: "level", series: LEVEL, style: 0, dots: false},
    {...outliers, label: "outlier", series: OUTLIERS, style: 0, dots: true},
  ], dateAxis(from - margin, to + margin, marks), levelAxis(unit));
}

function panelElement({name, sentences, first, charts}, noun, span) {
  const chooser = el("select", charts.map(({bytes}, index) => new Option(sizeText(bytes), index)));
  const body = el("div");
  chooser.value = first;
  chooser.onchange = () => body.replaceChildren(trendChart(name, charts[chooser.value], noun, span));
  chooser.onchange();
  return el("div.history", charts.length > 1 && el("label", `Of ${charts.length} sizes `, chooser), body,
            sentences.map(sentence => el("p.change", sentence)));
}

function drawTrend({title, version, scope, noun, conclusion, worseNow, panels}) {
  const ends = panels.flatMap(panel => panel.charts)
      .flatMap(({values, outliers}) => [values.x, outliers.x].flatMap(x => [x[0], x.at(-1)]))
      .filter(time => time !== undefined);
  const span = [Math.min(...ends), Math.max(...ends)];
  drawPage(title, `${scope} jperftest ${version}`,
      verdictBox(conclusion.statements, worseNow.map(sentence => el("p.statement", `Worse now: ${sentence}`))),
      conclusion.notes.map(note => el("p.notice", note)),
      Object.entries(GROUPS).map(([group, heading]) => {
        const members = panels.filter(one => one.group === group);
        return members.length > 0
            && el("section", el("h2", heading), el("div.charts.broad", members.map(one => panelElement(one, noun, span))));
      }),
      el("footer", `A point is the geometric mean of one ${noun}. Shaded are the changes, red for the worse and green`
          + " for the better. They are found by circular binary segmentation with a permutation test. Dates are in UTC."));
}

drawTrend(pageData());
