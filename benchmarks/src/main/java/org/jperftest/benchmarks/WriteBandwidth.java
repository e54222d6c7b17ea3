package org.jperftest.benchmarks;

import org.jperftest.api.TestSpec;
import org.openjdk.jmh.annotations.Benchmark;

/** The loop of {@code write-bw}. */
public class WriteBandwidth extends Bandwidth {
    @Override
    TestSpec tool() {
        return tool(TestSpec.writeBandwidth());
    }

    @Benchmark
    public void write() {
        runBatch();
    }
}
