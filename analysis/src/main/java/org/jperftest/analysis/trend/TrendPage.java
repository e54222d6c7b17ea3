package org.jperftest.analysis.trend;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jperftest.analysis.page.internal.Statement;
import org.jperftest.analysis.text.Text;
import org.jperftest.cli.Cli;

/** All that a trend's page shows, as its script reads it. Times are in seconds since 1970. */
record TrendPage(
        String title,
        String version,
        String scope,
        String noun,
        Statement verdict,
        List<String> worseNow,
        List<String> notes,
        List<Chart> charts) {

    /** Where a figure belongs on the page, from the top down. */
    enum Group {
        WORSE,
        CHANGED,
        STEADY
    }

    /**
     * One figure.
     *
     * @param level what was fitted to the values, without the outliers
     */
    record Chart(
            Group group,
            String name,
            String unit,
            String remark,
            List<String> sentences,
            Line values,
            Line level,
            Line outliers,
            List<Mark> marks) {}

    record Line(List<Double> x, List<Double> y) {}

    record Mark(double from, double to, boolean worse) {}

    static TrendPage of(String title, Trend trend, List<String> notes) {
        return new TrendPage(
                title,
                Cli.version(),
                trend.scope(),
                trend.per().noun(),
                trend.conclusion(),
                trend.sentences(Figure::failsTheGate),
                notes,
                trend.figures().stream()
                        .map(TrendPage::chart)
                        .sorted(Comparator.comparing(Chart::group))
                        .toList());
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
                figure.failsTheGate()
                        ? Group.WORSE
                        : figure.changes().isEmpty() ? Group.STEADY : Group.CHANGED,
                history.name(),
                history.metric().unit(),
                remark
                        + (history.gated() ? "" : ", not gated")
                        + (figure.current() ? "" : ", no longer measured"),
                figure.sentences(),
                values,
                level,
                outliers,
                figure.changes().stream()
                        .map(
                                move ->
                                        new Mark(
                                                times[move.from()],
                                                times[move.to()],
                                                figure.isWorse(move)))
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
