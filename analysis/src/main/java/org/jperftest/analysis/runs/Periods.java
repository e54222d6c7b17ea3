package org.jperftest.analysis.runs;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.stat.descriptive.moment.Mean;

/** Sums up the rows that one process printed for one size, as an endless run does. */
final class Periods {
    private record Period(double weight, Map<Metric, Double> values) {}

    private final List<Period> periods = new ArrayList<>();

    /**
     * Adds a row.
     *
     * @param weight its time in a bandwidth test and its samples in a latency test, or NaN if it
     *     shows neither. It then counts like an average row
     */
    void add(double weight, Map<Metric, Double> values) {
        periods.add(new Period(weight > 0 && Double.isFinite(weight) ? weight : 0, values));
    }

    int count() {
        return periods.size();
    }

    Map<Metric, Double> summary() {
        if (periods.size() == 1) {
            return periods.getFirst().values();
        }
        double usual =
                periods.stream().mapToDouble(Period::weight).filter(w -> w > 0).average().orElse(1);
        var summary = new EnumMap<Metric, Double>(Metric.class);
        for (Metric metric : Metric.values()) {
            // No bandwidth is an outage and counts. No latency is a figure that was not measured.
            List<Period> known =
                    periods.stream()
                            .filter(period -> period.values().containsKey(metric))
                            .filter(period -> metric.higherIsBetter() || value(period, metric) > 0)
                            .toList();
            double[] values = known.stream().mapToDouble(one -> value(one, metric)).toArray();
            double[] weights =
                    known.stream()
                            .mapToDouble(one -> one.weight > 0 ? one.weight : usual)
                            .toArray();
            if (values.length > 0) {
                summary.put(
                        metric,
                        metric == Metric.PEAK || metric == Metric.MAX
                                ? StatUtils.max(values)
                                : new Mean().evaluate(values, weights));
            }
        }
        return summary;
    }

    private static double value(Period period, Metric metric) {
        return period.values().getOrDefault(metric, 0.0);
    }
}
