package org.jperftest.analysis.page;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Repeats;
import org.jperftest.analysis.text.Text;
import org.jperftest.connect.Failure;
import org.jperftest.result.BandwidthDetail;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;

/** The points of one line in a chart. It is empty if the runs do not record them. */
record Curve(List<Double> x, List<Double> y) {
    private static final int STEPS_PER_NINE = 10;
    private static final int MOST_NINES = 7;

    private Curve() {
        this(new ArrayList<>(), new ArrayList<>());
    }

    /**
     * Microseconds against the number of nines, so that 2 is the 99th percentile. Histograms are
     * merged, since percentiles cannot be averaged; without any, the printed ones must do.
     */
    static Curve percentiles(Repeats repeats) {
        var merged = new Histogram(3);
        repeats.entries().forEach(entry -> addHistogram(merged, entry));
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
        List<Measurement> timed =
                repeats.details().stream()
                        .filter(
                                run ->
                                        run.bandwidth() != null
                                                && run.bandwidth().intervalGigabitsPerSecond()
                                                        != null)
                        .sorted(Comparator.comparingDouble(Measurement::gigabitsPerSecond))
                        .toList();
        var curve = new Curve();
        BandwidthDetail median = timed.isEmpty() ? null : timed.get(timed.size() / 2).bandwidth();
        if (median != null) {
            for (Double gigabits : median.intervalGigabitsPerSecond()) {
                curve.add((curve.x.size() + 0.5) * median.intervalSeconds(), gigabits);
            }
        }
        return curve;
    }

    private static void addHistogram(Histogram merged, Repeats.Entry entry) {
        Measurement detail = entry.point().detail();
        Latency latency = detail == null ? null : detail.latencyNanos();
        if (latency == null || latency.histogram() == null) {
            return;
        }
        try {
            var encoded = ByteBuffer.wrap(Base64.getDecoder().decode(latency.histogram()));
            merged.add(Histogram.decodeFromCompressedByteBuffer(encoded, 0));
        } catch (DataFormatException | RuntimeException e) {
            throw Failure.broken(
                    Text.plain(entry.run().file() + " has a histogram that cannot be decoded."),
                    "repeat the run, or remove the file.");
        }
    }

    private void add(double atX, double atY) {
        x.add(atX);
        y.add(atY);
    }
}
