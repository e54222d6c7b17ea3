package org.jperftest.analysis.page;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.HdrHistogram.Histogram;
import org.jperftest.analysis.runs.Histograms;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Point;
import org.jperftest.analysis.runs.Repeats;
import org.jperftest.analysis.text.Text;
import org.jperftest.result.BandwidthDetail;
import org.jperftest.result.Failure;
import org.jperftest.result.Measurement;

/** The points of one line in a chart. It is empty if the runs do not record them. */
record Curve(List<Double> x, List<Double> y) {
    private static final int STEPS_PER_NINE = 10;
    private static final int MOST_NINES = 7;
    private static final int MOST_POINTS = 1000;

    private Curve() {
        this(new ArrayList<>(), new ArrayList<>());
    }

    /**
     * Microseconds against the number of nines, so that 2 is the 99th percentile. Histograms are
     * merged, since percentiles cannot be averaged; without any, the printed ones must do.
     */
    static Curve percentiles(Repeats repeats) {
        var merged = new Histogram(3);
        repeats.entries().forEach(entry -> merged.add(histogram(entry)));
        var curve = new Curve();
        if (merged.getTotalCount() == 0) {
            for (var known :
                    List.of(
                            Map.entry(Metric.P50, Math.log10(2)),
                            Map.entry(Metric.P99, 2.0),
                            Map.entry(Metric.P999, 3.0))) {
                repeats.sample(known.getKey())
                        .ifPresent(sample -> curve.add(known.getValue(), sample.typical()));
            }
            return curve;
        }
        double mostNines = Math.min(Math.log10((double) merged.getTotalCount()), MOST_NINES);
        for (int step = 0; step <= Math.ceil(mostNines * STEPS_PER_NINE); step++) {
            double nines = (double) step / STEPS_PER_NINE;
            long nanos = merged.getValueAtPercentile(100 * (1 - Math.pow(10, -nines)));
            curve.add(nines, Math.max(nanos, 1) / 1e3);
        }
        return curve;
    }

    /** Gb/s against seconds, of the run with the median bandwidth: an average would hide stalls. */
    static Curve overTime(Repeats repeats) {
        List<Point> timed =
                repeats.entries().stream()
                        .map(Repeats.Entry::point)
                        .filter(
                                point ->
                                        point.rows().stream()
                                                .anyMatch(row -> row.bandwidth() != null))
                        .sorted(
                                Comparator.comparingDouble(
                                        point ->
                                                point.values().getOrDefault(Metric.BANDWIDTH, 0.0)))
                        .toList();
        var curve = new Curve();
        double seconds = 0;
        for (Measurement row :
                timed.isEmpty() ? List.<Measurement>of() : timed.get(timed.size() / 2).rows()) {
            BandwidthDetail detail = row.bandwidth();
            if (detail != null && detail.intervalGigabitsPerSecond() != null) {
                for (Double gigabits : detail.intervalGigabitsPerSecond()) {
                    curve.add(seconds + detail.intervalSeconds() / 2, gigabits);
                    seconds += detail.intervalSeconds();
                }
            }
        }
        return curve.x.size() > MOST_POINTS ? curve.extremes() : curve;
    }

    /** The lowest and the highest point of each stretch, which draw the same picture. */
    private Curve extremes() {
        var kept = new Curve();
        int stretch = Math.ceilDiv(2 * x.size(), MOST_POINTS);
        for (int from = 0; from < x.size(); from += stretch) {
            List<Double> values = y.subList(from, Math.min(from + stretch, y.size()));
            int low = values.indexOf(Collections.min(values));
            int high = values.indexOf(Collections.max(values));
            for (int index : new TreeSet<>(List.of(low, high))) {
                kept.add(x.get(from + index), values.get(index));
            }
        }
        return kept;
    }

    private static Histogram histogram(Repeats.Entry entry) {
        Optional<Histogram> merged = Histograms.merge(entry.point().rows());
        if (merged.isEmpty()) {
            throw Failure.broken(
                    Text.plain(entry.run().file() + " has a histogram that cannot be decoded."),
                    "repeat the run, or remove the file.");
        }
        return merged.get();
    }

    private void add(double atX, double atY) {
        x.add(atX);
        y.add(atY);
    }
}
