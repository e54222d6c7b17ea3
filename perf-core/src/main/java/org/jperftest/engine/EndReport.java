package org.jperftest.engine;

import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jperftest.result.Depths;
import org.jperftest.result.JvmActivity;
import org.jperftest.result.Latency;
import org.jperftest.result.Tally;
import org.jspecify.annotations.Nullable;

/**
 * What one end saw of one run.
 *
 * @param posted this end's own requests
 * @param arrived the peer's messages, timed here; only facing stock, or on UC and UD
 * @param counts what this end checked or counted, for each queue pair: snapshots, or after {@link
 *     #since} those of one run
 * @param stalls how often receives or credits ran out
 * @param stopped whether the run may have ended before its limit
 */
public record EndReport(
        Throughput posted,
        Throughput arrived,
        @Nullable Latency latency,
        List<Tally> counts,
        long stalls,
        long bouncedBytes,
        Depths depths,
        JvmActivity jvm,
        @Nullable Double cpuPercent,
        boolean stopped) {
    public EndReport {
        // A peer's report comes as JSON, which can leave anything out.
        List.of(posted, arrived, depths, jvm).forEach(Objects::requireNonNull);
        counts = List.copyOf(counts);
    }

    /** The same with only what was counted after these snapshots. */
    public EndReport since(List<Tally> earlier) {
        List<Tally> run =
                IntStream.range(0, counts.size())
                        .mapToObj(i -> counts.get(i).since(earlier.get(i)))
                        .toList();
        return new EndReport(
                posted,
                arrived,
                latency,
                run,
                stalls,
                bouncedBytes,
                depths,
                jvm,
                cpuPercent,
                stopped);
    }
}
