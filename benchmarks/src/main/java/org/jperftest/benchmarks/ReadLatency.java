package org.jperftest.benchmarks;

import org.jperftest.api.TestSpec;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** The loop of {@code read-lat}. The score includes the check between two reads. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameter.
public class ReadLatency extends EndToEnd {
    @Param("64")
    public String size;

    @Override
    TestSpec tool() {
        return TestSpec.readLatency().size(bytes(size));
    }

    @Benchmark
    public void read() {
        runBatch();
    }
}
