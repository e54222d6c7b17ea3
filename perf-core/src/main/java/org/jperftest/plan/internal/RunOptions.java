package org.jperftest.plan.internal;

import static org.jperftest.plan.Flags.BIDIRECTIONAL;
import static org.jperftest.plan.Flags.CPUS;
import static org.jperftest.plan.Flags.CPU_LOAD;
import static org.jperftest.plan.Flags.ITERATIONS;
import static org.jperftest.plan.Flags.RECEIVE_DELAY;
import static org.jperftest.plan.Flags.SORTED_SAMPLES;
import static org.jperftest.plan.Flags.TIMEOUT;
import static org.jperftest.plan.Flags.UNSORTED_SAMPLES;
import static org.jperftest.plan.Flags.VALIDATE;

import java.time.Duration;
import java.util.List;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Plan;
import org.jperftest.pool.Level;

/**
 * What the loops do while they run.
 *
 * @param rawSamples how many latency samples are kept one by one
 * @param cpus the processors that the threads are pinned to in turn; empty for no pinning
 */
public record RunOptions(
        Level validation,
        boolean bidirectional,
        long iterations,
        Duration timeout,
        long receiveDelayNanos,
        int rawSamples,
        List<Integer> cpus,
        boolean cpuLoad,
        boolean samplesIntervals,
        int burst,
        long gapNanos) {
    public static RunOptions of(Plan plan) {
        boolean keepsEach = plan.get(SORTED_SAMPLES) || plan.get(UNSORTED_SAMPLES);
        return new RunOptions(
                plan.get(VALIDATE),
                plan.get(BIDIRECTIONAL),
                plan.get(ITERATIONS),
                plan.get(TIMEOUT),
                plan.get(RECEIVE_DELAY),
                keepsEach ? plan.get(ITERATIONS).intValue() : 0,
                plan.get(CPUS),
                plan.get(CPU_LOAD),
                plan.settings().samplesIntervals(),
                plan.get(Flags.BURST),
                plan.get(Flags.LATENCY_GAP) * 1000L);
    }
}
