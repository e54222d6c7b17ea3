package org.jperftest.cluster.internal.run;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;
import org.jperftest.cluster.internal.plan.Figures;
import org.jperftest.cluster.internal.plan.Sample;
import org.jperftest.cluster.internal.plan.Workload;
import org.jperftest.cluster.internal.result.Percentiles;
import org.jperftest.cluster.internal.result.Probe;
import org.jperftest.connect.PeerTrouble;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Settings;
import org.jperftest.result.Latency;
import org.jspecify.annotations.Nullable;

/** Adds the histograms of many probes, since percentiles cannot be averaged. */
final class Probes {
    private Probes() {}

    static Probe of(Workload probe, int rail, List<Sample> idle, List<Sample> loaded) {
        return new Probe(
                probe.kind().tool(),
                rail,
                new Settings(probe.kind(), probe.flags()).get(Flags.RATE),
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
            throw PeerTrouble.garbled("a histogram that cannot be read");
        }
    }
}
