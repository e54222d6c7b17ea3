package org.jperftest.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jperftest.result.Measurement;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/**
 * Puts what the tool itself measured beside JMH's score, as secondary results. Unlike the score,
 * they leave out the report that ends each run. JMH makes the instance, so the benchmarks reach it
 * through static fields.
 */
public final class OwnFigures implements InternalProfiler {
    private static final List<Measurement> RUNS = new ArrayList<>();
    private static boolean software;

    static synchronized void add(Measurement run) {
        RUNS.add(run);
    }

    /** Whether either end was a software device, which the local device's name may not show. */
    static synchronized void ranOnSoftware(boolean either) {
        software = either;
    }

    @Override
    public String getDescription() {
        return "The figures of jperftest's own loops";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        drain();
    }

    @Override
    public List<ScalarResult> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        return drain();
    }

    private static synchronized List<ScalarResult> drain() {
        var results = new ArrayList<ScalarResult>();
        if (!RUNS.isEmpty()) {
            results.add(mean("loop.alloc", "B/op", OwnFigures::allocatedPerMessage));
            if (RUNS.getFirst().bandwidth() != null) {
                results.add(mean("loop.bandwidth", "Gb/s", Measurement::gigabitsPerSecond));
            } else {
                results.add(
                        mean("loop.p50", "ns", run -> requireNonNull(run.latencyNanos()).p50()));
                results.add(
                        mean("loop.p99", "ns", run -> requireNonNull(run.latencyNanos()).p99()));
            }
        }
        if (software) {
            results.add(new ScalarResult("software", 1, "flag", AggregationPolicy.MAX));
        }
        RUNS.clear();
        software = false;
        return results;
    }

    private static double allocatedPerMessage(Measurement run) {
        return Stream.of(run.jvm(), run.remoteJvm())
                        .mapToDouble(end -> end == null ? 0 : end.allocatedBytes())
                        .sum()
                / run.messages();
    }

    private static ScalarResult mean(
            String label, String unit, ToDoubleFunction<Measurement> figure) {
        double mean = RUNS.stream().mapToDouble(figure).average().orElseThrow();
        return new ScalarResult(label, mean, unit, AggregationPolicy.AVG);
    }
}
