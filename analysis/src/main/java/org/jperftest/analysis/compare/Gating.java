package org.jperftest.analysis.compare;

import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import org.jperftest.analysis.runs.Metric;

/** Which metrics are judged, and which of those can fail a gate. */
public final class Gating {
    private static final Set<Metric> ALWAYS_GATED =
            Set.of(Metric.P99, Metric.LOOP_P50, Metric.LOOP_P99);

    private Gating() {}

    /** The metrics to judge among those measured, each with whether it is gated. */
    public static Map<Metric, Boolean> of(Set<Metric> measured) {
        var judged = new EnumMap<Metric, Boolean>(Metric.class);
        for (Metric metric : Metric.values()) {
            // The first is the bandwidth or p50, or the mean if perftest's -D gave nothing else.
            boolean first = judged.isEmpty();
            // The rate changes exactly as the bandwidth does, and allocation alone compares
            // nothing.
            boolean pointless =
                    metric == Metric.MAX || metric == (first ? Metric.ALLOCATION : Metric.RATE);
            if (measured.contains(metric) && !pointless) {
                judged.put(metric, first || metric.isJmhScore() || ALWAYS_GATED.contains(metric));
            }
        }
        return judged;
    }
}
