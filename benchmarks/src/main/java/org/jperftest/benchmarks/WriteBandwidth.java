package org.jperftest.benchmarks;

import org.jperftest.plan.Settings;
import org.jperftest.plan.TestKind;
import org.openjdk.jmh.annotations.Benchmark;

/** The loop of {@code write-bw}. */
public class WriteBandwidth extends Bandwidth {
    @Override
    Settings tool() {
        return tool(TestKind.WRITE_BW);
    }

    @Benchmark
    public void write() {
        runBatch();
    }
}
