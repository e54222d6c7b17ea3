package org.jperftest.cli;

import static java.util.Objects.requireNonNullElse;
import static org.jperftest.spec.Flags.INFINITE;
import static org.jperftest.spec.Flags.PERCENTILES;
import static org.jperftest.spec.Flags.QUEUE_PAIRS;
import static org.jperftest.spec.Flags.SHARED_RECEIVES;
import static org.jperftest.spec.Flags.THREADS;

import java.util.ArrayList;
import java.util.List;
import org.jperftest.report.PercentileLadder;
import org.jperftest.result.Depths;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.spec.Plan;

/**
 * The lines on stderr that show what perftest's table has no place for: the pools and the latency.
 */
final class Summary {
    private Summary() {}

    /** For the last row; with --percentiles, the ladder of each size. */
    static List<String> of(Plan plan, List<Measurement> rows) {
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
        if (plan.get(PERCENTILES)) {
            for (Measurement row : plan.get(INFINITE) ? List.of(last) : rows) {
                if (row.latencyNanos() != null) {
                    lines.addAll(
                            rows.size() > 1
                                    ? List.of("At " + row.messageBytes() + " bytes:")
                                    : List.of());
                    lines.addAll(PercentileLadder.lines(row.latencyNanos()));
                }
            }
        }
        if (plan.get(PERCENTILES) && last.latencyNanos() == null) {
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
        return "Pools: "
                + buffers(client, depths)
                + " buffers of "
                + messageBytes
                + " bytes on the client, "
                + buffers(client.peer(), depths)
                + " on the server.";
    }

    private static long buffers(Plan end, Depths depths) {
        long rings = end.get(end.get(SHARED_RECEIVES) ? THREADS : QUEUE_PAIRS);
        return (end.posts()
                        ? (long) end.get(QUEUE_PAIRS)
                                * (depths.txDepth()
                                        + (end.kind().fetches()
                                                ? requireNonNullElse(depths.spareSlots(), 0)
                                                : 0))
                        : 0)
                + (end.isTarget() ? rings * depths.rxDepth() : 0);
    }

    private static String postToCompletion(Latency latency) {
        return "Latency from post to completion, in us: "
                + (latency.supports(50) ? "p50 %.2f, ".formatted(latency.p50() / 1e3) : "")
                + (latency.supports(99) ? "p99 %.2f, ".formatted(latency.p99() / 1e3) : "")
                + "max %.2f (%d samples).".formatted(latency.max() / 1e3, latency.samples());
    }
}
