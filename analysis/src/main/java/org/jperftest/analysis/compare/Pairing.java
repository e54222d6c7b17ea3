package org.jperftest.analysis.compare;

import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Point;
import org.jperftest.analysis.runs.Repeats;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.Setup.Fabric;
import org.jperftest.analysis.runs.Setups;
import org.jperftest.analysis.stats.Contrast;
import org.jperftest.analysis.stats.LogSample;

/**
 * Matches the figures of two sides by test and size. A setting that varies within a side, as in a
 * sweep, must match too; one that only differs between the sides is what is being compared.
 */
final class Pairing {
    private static final Repeats NONE = new Repeats(List.of());

    final List<Pair> pairs = new ArrayList<>();
    final List<String> onlyInBaseline = new ArrayList<>();
    final List<String> onlyInCandidate = new ArrayList<>();

    Pairing(Side baseline, Side candidate) {
        for (String test : keysOfEither(baseline.tests(), candidate.tests())) {
            SortedMap<Long, Repeats> before = Repeats.bySize(baseline.runsOf(test));
            SortedMap<Long, Repeats> after = Repeats.bySize(candidate.runsOf(test));
            for (long bytes : keysOfEither(before, after)) {
                pairVariants(
                        test,
                        bytes,
                        before.getOrDefault(bytes, NONE),
                        after.getOrDefault(bytes, NONE));
            }
        }
    }

    private void pairVariants(String test, long bytes, Repeats baseline, Repeats candidate) {
        List<List<Run>> sides = List.of(baseline.runs(), candidate.runs());
        List<String> varying = Setups.varyingWithin(sides);
        Map<String, Repeats> before = byVariant(baseline, varying);
        Map<String, Repeats> after = byVariant(candidate, varying);
        for (String variant : keysOfEither(before, after)) {
            int known = pairs.size();
            pairMetrics(
                    test,
                    variant,
                    bytes,
                    before.getOrDefault(variant, NONE),
                    after.getOrDefault(variant, NONE));
            if (pairs.size() == known) {
                String name =
                        (test + " " + variant).strip()
                                + (bytes == Point.NO_SIZE ? "" : " at " + bytes + " bytes");
                noteIfPresent(onlyInBaseline, name, before.getOrDefault(variant, NONE));
                noteIfPresent(onlyInCandidate, name, after.getOrDefault(variant, NONE));
            }
        }
    }

    private void pairMetrics(
            String test, String variant, long bytes, Repeats before, Repeats after) {
        List<Run> runs = Stream.concat(before.runs().stream(), after.runs().stream()).toList();
        boolean mixed = Setups.anyOn(Fabric.SOFTWARE, runs) && Setups.anyOn(Fabric.HARDWARE, runs);
        boolean first = true;
        for (Metric metric : Metric.values()) {
            Optional<LogSample> from = before.sample(metric);
            Optional<LogSample> to = after.sample(metric);
            // The rate changes exactly as the bandwidth does, and allocation alone compares
            // nothing.
            boolean pointless = first ? metric == Metric.ALLOCATION : metric == Metric.RATE;
            if (from.isPresent() && to.isPresent() && !pointless) {
                // The first is the bandwidth or p50, or the mean if perftest's -D gave nothing
                // else.
                boolean gated = first || metric == Metric.P99 || metric.isJmhScore();
                pairs.add(
                        new Pair(
                                test,
                                variant,
                                bytes,
                                metric,
                                gated,
                                mixed,
                                new Contrast(from.get(), to.get())));
                first = false;
            }
        }
    }

    private static void noteIfPresent(List<String> unpaired, String name, Repeats repeats) {
        if (!repeats.entries().isEmpty()) {
            unpaired.add(name + " (" + repeats.headline().label() + ")");
        }
    }

    private static Map<String, Repeats> byVariant(Repeats repeats, List<String> varying) {
        return repeats.entries().stream()
                .collect(
                        groupingBy(
                                entry -> entry.run().setup().describe(varying),
                                LinkedHashMap::new,
                                collectingAndThen(toList(), Repeats::new)));
    }

    private static <K extends Comparable<K>> SortedSet<K> keysOfEither(
            Map<K, ?> one, Map<K, ?> other) {
        var keys = new TreeSet<>(one.keySet());
        keys.addAll(other.keySet());
        return keys;
    }
}
