package org.jperftest.cli;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import org.jperftest.report.PercentileLadder;
import org.jperftest.result.Depths;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Setup;

/**
 * The lines on stderr that show what perftest's table has no place for: the pools and the latency.
 */
final class Summary {
    private Summary() {}

    /** For the last row; with --percentiles, the ladder of each size. */
    static List<String> of(Setup setup, List<Measurement> rows) {
        Plan plan = setup.plan();
        boolean percentiles = setup.settings().get(Flags.PERCENTILES);
        var lines = new ArrayList<String>();
        if (rows.isEmpty()) {
            return lines;
        }
        Measurement last = rows.getLast();
        if (last.depths() != null) {
            lines.add(pools(plan, last.messageBytes(), last.depths()));
        }
        if (!plan.kind().isLatency() && last.latencyNanos() != null) {
            lines.add(postToCompletion(last.latencyNanos()));
        }
        if (percentiles) {
            for (Measurement row : plan.run().endless() ? List.of(last) : rows) {
                if (row.latencyNanos() != null) {
                    if (rows.size() > 1) {
                        lines.add("At " + row.messageBytes() + " bytes:");
                    }
                    lines.addAll(PercentileLadder.lines(row.latencyNanos()));
                }
            }
        }
        if (percentiles && last.latencyNanos() == null) {
            lines.add("This end has no samples for --percentiles: the end that posts takes them.");
        }
        return lines;
    }

    private static String pools(Plan plan, long messageBytes, Depths depths) {
        if (!plan.validates()) {
            return "Pools: none. Without validation, all messages share one buffer on each end, as"
                    + " in perftest.";
        }
        Plan client = plan.client() ? plan : plan.peer();
        return "Pools: %s buffers of %s bytes on the client, %s on the server."
                .formatted(buffers(client, depths), messageBytes, buffers(client.peer(), depths));
    }

    private static long buffers(Plan end, Depths depths) {
        long rings =
                end.queues().sharedReceives() ? end.queues().threads() : end.queues().queuePairs();
        int spare = end.kind().fetches() ? requireNonNullElse(depths.spareSlots(), 0) : 0;
        long outgoing =
                (long) end.queues().queuePairs()
                        * (depths.txDepth()
                                + spare
                                + (end.leads() ? requireNonNullElse(depths.batchSlots(), 0) : 0));
        return (end.posts() ? outgoing : 0) + (end.isTarget() ? rings * depths.rxDepth() : 0);
    }

    private static String postToCompletion(Latency latency) {
        return "Latency from post to completion, in us: "
                + (latency.supports(50) ? "p50 %.2f, ".formatted(latency.p50() / 1e3) : "")
                + (latency.supports(99) ? "p99 %.2f, ".formatted(latency.p99() / 1e3) : "")
                + "max %.2f (%d samples).".formatted(latency.max() / 1e3, latency.samples());
    }
}
