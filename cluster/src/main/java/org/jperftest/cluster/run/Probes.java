package org.jperftest.cluster.run;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;
import org.jperftest.cluster.plan.Figures;
import org.jperftest.cluster.plan.Sample;
import org.jperftest.cluster.plan.Workload;
import org.jperftest.cluster.result.Percentiles;
import org.jperftest.cluster.result.Probe;
import org.jperftest.result.Failure;
import org.jperftest.result.Latency;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jspecify.annotations.Nullable;

/** Adds the histograms of many probes, since percentiles cannot be averaged. */
final class Probes {
    private Probes() {}

    static Probe of(Workload probe, int rail, List<Sample> idle, List<Sample> loaded) {
        return new Probe(
                probe.kind().tool(),
                rail,
                Settings.parse(probe.kind(), probe.flags()).get(Flags.RATE),
                merged(probe, rail, idle),
                merged(probe, rail, loaded));
    }

    private static @Nullable Percentiles merged(Workload probe, int rail, List<Sample> samples) {
        var all = new Histogram(3);
        long max = 0;
        for (Sample sample : samples) {
            Figures figures = sample.figures();
            if (sample.flow().workload().equals(probe)
                    && sample.flow().rail() == rail
                    && figures.completed()
                    && figures.histogram() != null
                    && figures.latencyNanos() != null) {
                all.add(decode(figures.histogram()));
                max = Math.max(max, figures.latencyNanos().max());
            }
        }
        if (all.getTotalCount() == 0) {
            return null;
        }
        return Percentiles.of(
                Latency.of(
                        all,
                        Math.min(all.getMinValue(), max),
                        max,
                        all.getMean(),
                        all.getStdDeviation(),
                        null));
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
