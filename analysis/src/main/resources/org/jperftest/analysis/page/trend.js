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

function trendChart({name, unit, remark, sentences, values, level, outliers, marks}, noun, [from, to]) {
  const margin = (to - from) / 60 || 1;
  const xAxis = dateAxis(from - margin, to + margin,
                         marks.map(mark => ({...mark, colour: mark.worse ? WORSE_MARK : BETTER_MARK})));
  const figure = chart(name, remark, [
    {...values, label: noun, series: VALUES, style: 0, dots: true},
    {...level, label: "level", series: LEVEL, style: 0, dots: false},
    {...outliers, label: "outlier", series: OUTLIERS, style: 0, dots: true},
  ], xAxis, levelAxis(unit));
  figure.append(...sentences.map(sentence => el("p.change", sentence)));
  return figure;
}

function drawTrend({title, version, scope, noun, verdict, worseNow, notes, charts}) {
  const ends = charts.flatMap(({values, outliers}) => [values.x, outliers.x].flatMap(x => [x[0], x.at(-1)]))
      .filter(time => time !== undefined);
  const span = [Math.min(...ends), Math.max(...ends)];
  drawPage(title, `${scope} jperftest ${version}`,
      verdictBox([verdict], worseNow.map(sentence => el("p.statement", sentence))),
      notes.map(note => el("p.notice", note)),
      Object.entries(GROUPS).map(([group, heading]) => {
        const members = charts.filter(one => one.group === group);
        return members.length > 0
            && el("section", el("h2", heading), el("div.charts.broad", members.map(one => trendChart(one, noun, span))));
      }),
      el("footer", `A point is the geometric mean of one ${noun}. Shaded are the changes, red for the worse and green`
          + " for the better. They are found by circular binary segmentation with a permutation test. Dates are in UTC."));
}

drawTrend(pageData());
