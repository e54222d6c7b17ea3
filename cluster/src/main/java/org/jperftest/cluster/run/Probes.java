package org.jperftest.cluster.run;

import static java.util.stream.Collectors.groupingBy;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.plan.NodeState;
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

    static Probe of(
            TestSpec probe,
            int rail,
            List<PairTest> idle,
            List<PairTest> loaded,
            List<NodeState> nodes) {
        Predicate<PairTest> own =
                sample -> sample.flow().test().equals(probe) && sample.flow().rail() == rail;
        Map<Integer, List<PairTest>> idleOf =
                idle.stream()
                        .filter(own)
                        .collect(
                                groupingBy(
                                        sample -> sample.flow().from(),
                                        TreeMap::new,
                                        Collectors.toList()));
        Map<Integer, List<PairTest>> loadedOf =
                loaded.stream().filter(own).collect(groupingBy(sample -> sample.flow().from()));
        var senders = new ArrayList<Probe.Sender>();
        idleOf.forEach(
                (node, samples) ->
                        senders.add(
                                new Probe.Sender(
                                        nodes.get(node).name(),
                                        merged(samples),
                                        merged(loadedOf.getOrDefault(node, List.of())))));
        return new Probe(
                probe.kind().tool(),
                rail,
                probe.settings().get(Flags.RATE),
                merged(idle.stream().filter(own).toList()),
                merged(loaded.stream().filter(own).toList()),
                senders);
    }

    private static @Nullable Latency merged(List<PairTest> samples) {
        var all = new Histogram(3);
        long max = 0;
        for (PairTest sample : samples) {
            PairResult figures = sample.result();
            if (figures.completed()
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
