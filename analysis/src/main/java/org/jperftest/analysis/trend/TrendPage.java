package org.jperftest.analysis.trend;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import org.jperftest.analysis.conclusion.Assessment;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.text.Text;
import org.jperftest.cli.Cli;
import org.jspecify.annotations.Nullable;

/** All that a trend's page shows, as its script reads it. Times are in seconds since 1970. */
record TrendPage(
        String title,
        String version,
        String scope,
        String noun,
        Assessment conclusion,
        List<String> worseNow,
        List<Panel> panels) {

    /** Where a figure belongs on the page, from the top down. */
    enum Group {
        WORSE,
        CHANGED,
        STEADY
    }

    /**
     * One figure, with a chart for each of its sizes. The page shows one at a time.
     *
     * @param first the index of the chart that it starts with: that of the largest change
     */
    record Panel(Group group, String name, List<String> sentences, int first, List<Chart> charts) {}

    /**
     * One figure at one size.
     *
     * @param level what was fitted to the values, without the outliers
     */
    record Chart(
            long bytes,
            String unit,
            String remark,
            Line values,
            Line level,
            Line outliers,
            List<Mark> marks) {}

    record Line(List<Double> x, List<Double> y) {}

    record Mark(double from, double to, Tone tone) {}

    static TrendPage of(String title, @Nullable Trend trend, Assessment conclusion) {
        if (trend == null) {
            return new TrendPage(
                    title, Cli.version(), "", "night", conclusion, List.of(), List.of());
        }
        List<Panel> panels =
                trend.figures().stream()
                        .collect(
                                groupingBy(
                                        figure -> List.of(group(figure), figure.history().family()),
                                        LinkedHashMap::new,
                                        toList()))
                        .values()
                        .stream()
                        .map(sizes -> panel(sizes, trend))
                        .sorted(Comparator.comparing(Panel::group))
                        .toList();
        return new TrendPage(
                title,
                Cli.version(),
                trend.scope(),
                trend.per().noun(),
                conclusion,
                trend.sentences(Figure::failsTheGate),
                panels);
    }

    private static Group group(Figure figure) {
        return figure.failsTheGate()
                ? Group.WORSE
                : figure.changes().isEmpty() ? Group.STEADY : Group.CHANGED;
    }

    private static Panel panel(List<Figure> sizes, Trend trend) {
        Figure most =
                Collections.max(
                        sizes,
                        comparingDouble(
                                figure ->
                                        figure.changes().stream()
                                                .mapToDouble(move -> Math.abs(move.change()))
                                                .sum()));
        return new Panel(
                group(most),
                (sizes.size() == 1 ? most.history().name() : most.history().family()),
                Event.sentences(sizes, trend.figures()),
                sizes.indexOf(most),
                sizes.stream().map(TrendPage::chart).toList());
    }

    private static Chart chart(Figure figure) {
        History history = figure.history();
        double[] times = times(figure);
        var values = new Line(new ArrayList<>(), new ArrayList<>());
        var level = new Line(new ArrayList<>(), new ArrayList<>());
        var outliers = new Line(new ArrayList<>(), new ArrayList<>());
        for (int night = 0; night < times.length; night++) {
            double fitted = figure.course().fitted().get(night);
            add(
                    Double.isNaN(fitted) ? outliers : values,
                    times[night],
                    history.value(history.samples().get(night).log()));
            if (!Double.isNaN(fitted) && figure.hasEnoughNights()) {
                add(level, times[night], history.value(fitted));
            }
        }
        String remark =
                figure.hasEnoughNights()
                        ? "noise " + Text.percent(figure.course().noise()).replace('+', '±')
                        : "too short to judge";
        return new Chart(
                history.bytes(),
                history.metric().unit(),
                remark
                        + (history.gated() ? "" : ", not gated")
                        + (figure.current() ? "" : ", no longer measured"),
                values,
                level,
                outliers,
                figure.changes().stream()
                        .map(
                                move ->
                                        new Mark(
                                                times[move.from()],
                                                times[move.to()],
                                                figure.isWorse(move) ? Tone.BAD : Tone.GOOD))
                        .toList());
    }

    /** Runs from one log can share a date, and a chart needs its points apart. */
    private static double[] times(Figure figure) {
        var times = new double[figure.history().samples().size()];
        for (int night = 0; night < times.length; night++) {
            double time = (double) figure.date(night).getEpochSecond();
            times[night] = night == 0 ? time : Math.max(time, times[night - 1] + 1);
        }
        return times;
    }

    private static void add(Line line, double time, double value) {
        line.x.add(time);
        line.y.add(BigDecimal.valueOf(value).round(new MathContext(5)).doubleValue());
    }
}
