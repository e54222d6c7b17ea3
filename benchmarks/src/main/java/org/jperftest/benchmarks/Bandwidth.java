package org.jperftest.benchmarks;

import java.util.concurrent.TimeUnit;
import org.jperftest.api.TestSpec;
import org.jperftest.spec.Flags;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;

/** Messages per second, with many in flight. */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters.
public abstract class Bandwidth extends EndToEnd {
    @Param({"64", "65536"})
    public String size;

    @Param("128")
    public String depth;

    @Param("0")
    public String inline;

    final TestSpec tool(TestSpec test) {
        return test.size(bytes(size))
                .txDepth(parse("depth", Flags.TX_DEPTH, depth))
                .inlineSize(parse("inline", Flags.INLINE, inline));
    }
}
