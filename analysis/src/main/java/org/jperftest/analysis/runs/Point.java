package org.jperftest.analysis.runs;

import java.util.List;
import java.util.Map;
import org.jperftest.result.Measurement;

/**
 * One run's figures at one message size.
 *
 * @param bytes {@link #NO_SIZE} for a benchmark that has none
 * @param values only those with a logarithm: perftest prints 0.00 for what it did not measure
 * @param rows present in our own result files. An endless run has one for each period
 */
public record Point(long bytes, Map<Metric, Double> values, List<Measurement> rows) {

    public static final long NO_SIZE = -1;

    public Point {
        values = new MetricValues(values);
    }
}
