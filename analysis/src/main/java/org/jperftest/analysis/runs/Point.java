package org.jperftest.analysis.runs;

import java.util.EnumMap;
import java.util.Map;
import org.jperftest.result.Measurement;
import org.jspecify.annotations.Nullable;

/**
 * One run's figures at one message size.
 *
 * @param bytes {@link #NO_SIZE} for a benchmark that has none
 * @param values only those with a logarithm: perftest prints 0.00 for what it did not measure
 * @param detail present in our own result files
 */
public record Point(long bytes, Map<Metric, Double> values, @Nullable Measurement detail) {
    public static final long NO_SIZE = -1;

    public Point {
        var measured = new EnumMap<Metric, Double>(Metric.class);
        values.forEach(
                (metric, value) -> {
                    if (Double.isFinite(value) && value + metric.offset() > 0) {
                        measured.put(metric, value);
                    }
                });
        values = measured;
    }
}
