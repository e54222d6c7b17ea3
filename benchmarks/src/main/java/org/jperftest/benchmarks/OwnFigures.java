package org.jperftest.benchmarks;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jperftest.report.Json;
import org.jperftest.result.Failure;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.result.TestResult;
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
    /** Set by {@code jperftest bench}: a file that gets a line of JSON on each fork's two ends. */
    private static final String HOSTS_FILE = "JPERFTEST_BENCH_HOSTS";

    private static final List<Measurement> RUNS = new ArrayList<>();
    private static boolean software;

    static synchronized void add(Measurement run) {
        RUNS.add(run);
    }

    /** Whether either end was a software device, which the local device's name may not show. */
    static synchronized void ranOnSoftware(boolean either) {
        software = either;
    }

    /** Records a fork's two ends. JMH's results hold only numbers, so their facts go to a file. */
    static void ranBetween(TestResult result) {
        ranOnSoftware(result.device().software());
        String file = System.getenv(HOSTS_FILE);
        if (file == null) {
            return;
        }
        ObjectNode ends = Json.mapper().valueToTree(result);
        try {
            Files.writeString(Path.of(file), ends.retain("local", "remote") + "\n", APPEND);
        } catch (IOException e) {
            throw Failure.broken("Cannot write " + file + ".", "check the folder's free space.");
        }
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
                percentile("loop.p50", 50, Latency::p50).ifPresent(results::add);
                percentile("loop.p99", 99, Latency::p99).ifPresent(results::add);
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

    /** Of the runs that had enough samples for it. */
    private static Optional<ScalarResult> percentile(
            String label, double percent, ToLongFunction<Latency> nanos) {
        return RUNS.stream()
                .map(run -> requireNonNull(run.latencyNanos()))
                .filter(latency -> latency.supports(percent))
                .mapToLong(nanos)
                .average()
                .stream()
                .mapToObj(mean -> new ScalarResult(label, mean, "ns", AggregationPolicy.AVG))
                .findAny();
    }

    private static ScalarResult mean(
            String label, String unit, ToDoubleFunction<Measurement> figure) {
        double mean = RUNS.stream().mapToDouble(figure).average().orElseThrow();
        return new ScalarResult(label, mean, unit, AggregationPolicy.AVG);
    }
}
