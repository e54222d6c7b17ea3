package org.jperftest.benchmarks;

import java.util.List;
import java.util.SplittableRandom;
import org.jperftest.engine.Samples;
import org.jperftest.result.Latency;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Recording one latency sample. */
@SuppressWarnings("NullAway.Init") // open sets the field.
public class HistogramRecord extends Suite {
    private static final int VALUES = 1024;

    private final long[] nanos = new SplittableRandom(1).longs(VALUES, 1_500, 4_000).toArray();
    private Samples samples;
    private long recorded;

    @Override
    void open(BenchmarkParams params) {
        samples = Samples.empty();
    }

    @Benchmark
    public void record() {
        samples.record(nanos[(int) (recorded++ & (VALUES - 1))]);
    }

    @Override
    void verify() {
        Latency latency = Samples.summarize(List.of(samples));
        if (latency == null || latency.samples() != recorded) {
            throw new IllegalStateException("The histogram lost some of " + recorded + " samples");
        }
    }
}
