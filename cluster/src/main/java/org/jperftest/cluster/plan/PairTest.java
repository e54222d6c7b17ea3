package org.jperftest.cluster.plan;

import org.jperftest.cluster.result.PairResult;

/** A test and what came of it. */
public record PairTest(Flow flow, PairResult result) {
    /** What a test is judged by: Gb/s, or the median latency in microseconds. NaN if it failed. */
    public double value() {
        return result.value(flow.test().kind().isLatency());
    }
}
