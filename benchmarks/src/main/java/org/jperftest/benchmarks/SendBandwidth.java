package org.jperftest.benchmarks;

import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.openjdk.jmh.annotations.Benchmark;

/** The loop of {@code send-bw}. */
public class SendBandwidth extends Bandwidth {
    @Override
    Settings tool() {
        return tool(TestKind.SEND_BW);
    }

    @Benchmark
    public void send() {
        runBatch();
    }
}
