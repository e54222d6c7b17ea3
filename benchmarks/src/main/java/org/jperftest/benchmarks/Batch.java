package org.jperftest.benchmarks;

import java.lang.reflect.Field;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import org.jperftest.result.Failure;
import org.jperftest.result.Measurement;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/**
 * The messages in one run. Each run ends with a report over the side channel, so it must be long;
 * but a message takes 30 ns on one device and 10 ms on another, so no constant will do. The count
 * follows the measured rate, and JMH is told of it as the operations per invocation.
 */
final class Batch {
    /** Many short runs let the JIT see the loops' beginnings and ends. */
    private static final double WARMUP_SECONDS = 0.005;

    private static final double SHORTEST_SECONDS = 0.1;

    /** A little more than an iteration, so that one run fills it. */
    private static final double ITERATIONS_PER_RUN = 1.15;

    /** The share of the newest run in the estimate of the rate. */
    private static final double WEIGHT = 0.2;

    private final BenchmarkParams params;
    private final boolean setByUser;
    private double secondsPerMessage;

    Batch(BenchmarkParams params) {
        if (params.getThreads() != 1) {
            throw Failure.usage("An end-to-end benchmark has one thread.", "leave -t out.");
        }
        this.params = params;
        setByUser = params.getOpsPerInvocation() != 1;
    }

    int messages() {
        return params.getOpsPerInvocation();
    }

    /** Finds a first rate, by runs that grow until one is long enough to tell. */
    void calibrate(LongFunction<Measurement> tool) {
        Measurement run = tool.apply(16);
        while (run.seconds() < WARMUP_SECONDS) {
            run = tool.apply(4 * run.messages());
        }
        secondsPerMessage = run.seconds() / run.messages();
    }

    void learn(Measurement run) {
        secondsPerMessage += WEIGHT * (run.seconds() / run.messages() - secondsPerMessage);
    }

    void fit(IterationParams iteration) {
        if (setByUser) {
            return;
        }
        double length = iteration.getTime().convertTo(TimeUnit.NANOSECONDS) / 1e9;
        double seconds =
                iteration.getType() == IterationType.WARMUP
                        ? WARMUP_SECONDS
                        : Math.max(SHORTEST_SECONDS, length * ITERATIONS_PER_RUN);
        tellJmh(Math.clamp(Math.round(seconds / secondsPerMessage), 1, Integer.MAX_VALUE));
    }

    /** JMH reads this field anew for each iteration, and has no setter for it. */
    private void tellJmh(int messages) {
        try {
            Class<?> owner = Class.forName("org.openjdk.jmh.infra.BenchmarkParamsL2");
            Field field = owner.getDeclaredField("opsPerInvocation");
            field.setAccessible(true);
            field.setInt(params, messages);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This JMH keeps its operations per invocation elsewhere", e);
        }
    }
}
