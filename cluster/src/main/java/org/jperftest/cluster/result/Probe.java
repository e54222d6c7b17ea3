package org.jperftest.cluster.result;

import java.util.List;
import org.jperftest.result.Latency;
import org.jspecify.annotations.Nullable;

/**
 * The latency of all probes on a rail together, without and with the pattern's load.
 *
 * @param senders the same for each node that posts; absent in the files of release 0.1.0
 */
public record Probe(
        String test,
        int rail,
        double perSecond,
        @Nullable Latency idleNanos,
        @Nullable Latency loadedNanos,
        @Nullable List<Sender> senders) {

    /** One node's probe. */
    public record Sender(String node, @Nullable Latency idleNanos, @Nullable Latency loadedNanos) {}
}
