package org.jperftest.spec;

import java.time.Duration;
import java.util.List;

/**
 * How long the loops run, and what they do meanwhile.
 *
 * @param messages on each queue pair; {@link Long#MAX_VALUE} if a time sets the length
 * @param duration of -D, its margins included; zero without it
 * @param leastMessages what a run without -n and -D must reach, so that each limit has its figure
 * @param judgesMargins whether limits, intervals or a count of losses look at the margins
 * @param messagesPerSecond a rate limit or a schedule, or 0. So is {@code bytesPerSecond}
 * @param rawSamples how many latency samples are kept one by one
 * @param cpus the processors that the threads are pinned to in turn; empty for no pinning
 * @param compareThreads how many more compare bodies for each of those
 */
public record RunOptions(
        long messages,
        Duration duration,
        Duration margin,
        boolean endless,
        long leastMessages,
        boolean judgesMargins,
        Duration timeout,
        double messagesPerSecond,
        double bytesPerSecond,
        int burst,
        long gapNanos,
        long receiveDelayNanos,
        int rawSamples,
        List<Integer> cpus,
        int compareThreads,
        boolean cpuLoad,
        boolean samplesIntervals) {
    static RunOptions of(Settings test, Plan.PeerTraits peer) {
        // Stock's count takes a fast link only milliseconds, so it holds only where it must.
        boolean counted =
                !test.isTimed()
                        && (test.has(Flags.ITERATIONS)
                                || test.kind().isLatency()
                                || !peer.tradesCounts());
        boolean keepsEach = test.get(Flags.SORTED_SAMPLES) || test.get(Flags.UNSORTED_SAMPLES);
        double limit =
                test.get(Flags.RATE_LIMIT_TYPE).equals("SW") ? test.get(Flags.RATE_LIMIT) : 0;
        String unit = test.get(Flags.RATE_UNITS);
        return new RunOptions(
                counted ? test.get(Flags.ITERATIONS) : Long.MAX_VALUE,
                test.get(Flags.DURATION),
                test.get(Flags.MARGIN),
                test.get(Flags.INFINITE),
                test.limits().stream()
                        .mapToLong(each -> each.figure().fewestSamples())
                        .reduce(1, Math::max),
                !test.limits().isEmpty()
                        || test.samplesIntervals()
                        || !test.get(Flags.CONNECTION).isReliable(),
                test.get(Flags.TIMEOUT),
                unit.equals("p") ? limit : test.get(Flags.RATE),
                unit.equals("p") ? 0 : limit * (unit.equals("g") ? 1e9 / Byte.SIZE : 1 << 20),
                test.get(Flags.BURST),
                test.get(Flags.LATENCY_GAP) * 1000L,
                test.get(Flags.RECEIVE_DELAY),
                keepsEach ? test.get(Flags.ITERATIONS).intValue() : 0,
                test.get(Flags.CPUS),
                test.get(Flags.COMPARE_THREADS),
                test.get(Flags.CPU_LOAD),
                test.samplesIntervals());
    }

    /** Whether a count of messages sets the length. */
    public boolean isCounted() {
        return messages != Long.MAX_VALUE;
    }

    /** The messages per second that this end may post, or 0 if nothing paces it. */
    public double pace(int messageBytes) {
        return messagesPerSecond + bytesPerSecond / messageBytes;
    }
}
