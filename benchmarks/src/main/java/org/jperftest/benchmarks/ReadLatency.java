package org.jperftest.benchmarks;

import java.util.Map;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/** The loop of {@code read-lat}. The score includes the check between two reads. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameter.
public class ReadLatency extends EndToEnd {
    @Param("64")
    public String size;

    @Override
    Settings tool() {
        return new Settings(TestKind.READ_LAT, Map.of()).with(Flags.SIZE, bytes(size));
    }

    @Benchmark
    public void read() {
        runBatch();
    }
}
