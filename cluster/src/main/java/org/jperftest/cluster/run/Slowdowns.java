package org.jperftest.cluster.run;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jperftest.analysis.trend.Course;
import org.jperftest.cluster.history.FigureHistory;
import org.jperftest.cluster.history.Series;
import org.jperftest.cluster.result.BurnInSummary;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Quantiles;
import org.jperftest.cluster.result.TestSummary;

/** What got slower over the passes of a burn-in, by the method of {@code trend}. */
final class Slowdowns {
    /** Beyond this, neighbouring passes are averaged, so that memory stays flat. */
    private static final int MOST_POINTS = 64;

    private static final double THRESHOLD = 0.03;

    /** A figure that stands worse, and the nodes of its ports. */
    record Loss(Series series, List<String> nodes, BurnInSummary.Slower figures) {}

    private final FigureHistory history = new FigureHistory();
    private final List<String> starts = new ArrayList<>();
    private final List<Integer> weights = new ArrayList<>();

    void add(String start, ClusterResult pass) {
        history.add(pass);
        starts.add(start);
        weights.add(1);
        if (weights.size() > MOST_POINTS) {
            int lightest =
                    IntStream.range(0, MOST_POINTS)
                            .boxed()
                            .min(comparingInt(at -> weights.get(at) + weights.get(at + 1)))
                            .orElseThrow();
            history.merge(lightest, weights.get(lightest), weights.get(lightest + 1));
            weights.set(lightest, weights.get(lightest) + weights.remove(/* index */ lightest + 1));
            starts.remove(lightest + 1);
        }
    }

    List<Loss> losses() {
        var moves = new HashMap<Series, Course.Move>();
        List<FigureHistory.Changed> changed =
                history.changed(
                        THRESHOLD,
                        (series, course) -> {
                            Optional<Course.Move> loss = course.loss(!series.latency(), THRESHOLD);
                            loss.ifPresent(move -> moves.put(series, move));
                            return loss.isPresent();
                        });
        return changed.stream()
                .map(each -> loss(each, requireNonNull(moves.get(each.series()))))
                .toList();
    }

    private Loss loss(FigureHistory.Changed changed, Course.Move move) {
        double[] logs = changed.logs();
        int[] known =
                IntStream.range(0, logs.length).filter(at -> Double.isFinite(logs[at])).toArray();
        double now =
                Math.exp(
                        Quantiles.median(
                                Arrays.stream(
                                                known,
                                                Math.min(move.to(), known.length - 1),
                                                known.length)
                                        .mapToDouble(at -> logs[at])));
        Series series = changed.series();
        return new Loss(
                series,
                changed.ports().stream()
                        .filter(port -> port.scope() == Series.Scope.PORT)
                        .map(Series::owner)
                        .distinct()
                        .toList(),
                new BurnInSummary.Slower(
                        series.name(),
                        series.latency() ? TestSummary.MICROSECONDS : TestSummary.GIGABITS,
                        now / (1 + move.change()),
                        now,
                        starts.get(known[move.drift() ? move.from() : move.from() + 1]),
                        move.drift()));
    }
}
