package org.jperftest.cluster.run;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Probe;
import org.jperftest.result.Failure;
import org.jperftest.result.Latency;
import org.jperftest.spec.Flags;
import org.jspecify.annotations.Nullable;

/** Adds the histograms of many probes, since percentiles cannot be averaged. */
final class Probes {
    private Probes() {}

    static Probe of(TestSpec probe, int rail, List<PairTest> idle, List<PairTest> loaded) {
        return new Probe(
                probe.kind().tool(),
                rail,
                probe.settings().get(Flags.RATE),
                merged(probe, rail, idle),
                merged(probe, rail, loaded));
    }

    private static @Nullable Latency merged(TestSpec probe, int rail, List<PairTest> samples) {
        var all = new Histogram(3);
        long max = 0;
        for (PairTest sample : samples) {
            PairResult figures = sample.result();
            if (sample.flow().test().equals(probe)
                    && sample.flow().rail() == rail
                    && figures.completed()
                    && figures.latencyNanos() != null
                    && figures.latencyNanos().histogram() != null) {
                all.add(decode(figures.latencyNanos().histogram()));
                max = Math.max(max, figures.latencyNanos().max());
            }
        }
        if (all.getTotalCount() == 0) {
            return null;
        }
        return Latency.of(
                all,
                Math.min(all.getMinValue(), max),
                max,
                all.getMean(),
                all.getStdDeviation(),
                null);
    }

    private static Histogram decode(String encoded) {
        try {
            return Histogram.decodeFromCompressedByteBuffer(
                    ByteBuffer.wrap(Base64.getDecoder().decode(encoded)), 0);
        } catch (DataFormatException | IllegalArgumentException e) {
            throw Failure.garbled("a histogram that cannot be read");
        }
    }
}
