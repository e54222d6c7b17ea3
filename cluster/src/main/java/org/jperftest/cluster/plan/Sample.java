package org.jperftest.cluster.plan;

import static java.util.Objects.requireNonNullElse;

/** A test and what came of it. */
public record Sample(Flow flow, Figures figures) {
    /** What a test is judged by: Gb/s, or the median latency in nanoseconds. NaN if it failed. */
    public double value() {
        if (!figures.completed()) {
            return Double.NaN;
        }
        if (flow.workload().kind().isLatency()) {
            return figures.latencyNanos() == null ? Double.NaN : figures.latencyNanos().p50();
        }
        return requireNonNullElse(figures.gigabitsPerSecond(), Double.NaN);
    }
}
