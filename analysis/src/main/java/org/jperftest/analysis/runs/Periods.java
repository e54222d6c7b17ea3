package org.jperftest.analysis.runs;

import java.util.EnumMap;
import java.util.Map;

/** Sums up the rows that one process printed for one size, as an endless run does. */
final class Periods {
    /** One metric's values, apart by whether their rows had a weight. */
    private static final class Sums {
        double weighted;
        double weights;
        double unweighted;
        long withoutWeight;
        double max;
    }

    private final Map<Metric, Sums> sums = new EnumMap<>(Metric.class);
    private Map<Metric, Double> last = Map.of();
    private int count;
    private double weights;
    private int withWeight;

    /**
     * Adds a row.
     *
     * @param weight its time in a bandwidth test and its samples in a latency test, or NaN if it
     *     shows neither. It then counts like an average row
     */
    void add(double weight, Map<Metric, Double> values) {
        boolean known = weight > 0 && Double.isFinite(weight);
        count++;
        last = values;
        weights += known ? weight : 0;
        withWeight += known ? 1 : 0;
        values.forEach(
                (metric, value) -> {
                    // No bandwidth is an outage and counts. No latency was not measured.
                    if (metric.higherIsBetter() || value > 0) {
                        Sums sum = sums.computeIfAbsent(metric, _ -> new Sums());
                        sum.max = Math.max(sum.max, value);
                        if (known) {
                            sum.weighted += weight * value;
                            sum.weights += weight;
                        } else {
                            sum.unweighted += value;
                            sum.withoutWeight++;
                        }
                    }
                });
    }

    int count() {
        return count;
    }

    Map<Metric, Double> summary() {
        if (count == 1) {
            return last;
        }
        double usual = withWeight == 0 ? 1 : weights / withWeight;
        var summary = new EnumMap<Metric, Double>(Metric.class);
        sums.forEach(
                (metric, sum) ->
                        summary.put(
                                metric,
                                metric == Metric.PEAK || metric == Metric.MAX
                                        ? sum.max
                                        : (sum.weighted + usual * sum.unweighted)
                                                / (sum.weights
                                                        + usual * (double) sum.withoutWeight)));
        return summary;
    }
}
