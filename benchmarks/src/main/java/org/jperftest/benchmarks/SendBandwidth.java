package org.jperftest.benchmarks;

import org.jperftest.api.TestSpec;
import org.openjdk.jmh.annotations.Benchmark;

/** The loop of {@code send-bw}. */
public class SendBandwidth extends Bandwidth {
    @Override
    TestSpec tool() {
        return tool(TestSpec.sendBandwidth());
    }

    @Benchmark
    public void send() {
        runBatch();
    }
}
