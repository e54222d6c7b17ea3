package org.jperftest.engine;

import java.util.List;
import java.util.Objects;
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
 * @param lapTallies the same as {@code tallies}, for the unmeasured laps before the run
 * @param tallies what this end checked or counted: one per queue pair, or none
 * @param stalls how often receives or credits ran out
 * @param stopped whether the run may have ended before its limit
 */
public record EndReport(
        Throughput posted,
        Throughput arrived,
        @Nullable Latency latency,
        List<Tally> lapTallies,
        List<Tally> tallies,
        long stalls,
        long bouncedBytes,
        Depths depths,
        JvmActivity jvm,
        @Nullable Double cpuPercent,
        boolean stopped) {
    public EndReport {
        // A peer's report comes as JSON, which can leave anything out.
        List.of(posted, arrived, depths, jvm).forEach(Objects::requireNonNull);
        lapTallies = List.copyOf(lapTallies);
        tallies = List.copyOf(tallies);
    }
}
