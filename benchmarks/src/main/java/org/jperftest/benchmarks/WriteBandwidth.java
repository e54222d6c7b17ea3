package org.jperftest.benchmarks;

import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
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
