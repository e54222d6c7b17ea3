package org.jperftest.spec;

import static org.jperftest.spec.Flags.BIDIRECTIONAL;
import static org.jperftest.spec.Flags.CPUS;
import static org.jperftest.spec.Flags.CPU_LOAD;
import static org.jperftest.spec.Flags.ITERATIONS;
import static org.jperftest.spec.Flags.RECEIVE_DELAY;
import static org.jperftest.spec.Flags.SORTED_SAMPLES;
import static org.jperftest.spec.Flags.TIMEOUT;
import static org.jperftest.spec.Flags.UNSORTED_SAMPLES;
import static org.jperftest.spec.Flags.VALIDATE;

import java.time.Duration;
import java.util.List;
import org.jperftest.result.Level;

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
