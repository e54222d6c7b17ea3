package org.jperftest.cluster.result;

import org.jperftest.result.Latency;
import org.jspecify.annotations.Nullable;

/** The latency of all probes on a rail together, without and with the pattern's load. */
public record Probe(
        String test,
        int rail,
        double perSecond,
        @Nullable Latency idleNanos,
        @Nullable Latency loadedNanos) {}
