package org.jperftest.analysis.compare;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Repeats;
import org.jperftest.analysis.runs.RunSetup;
import org.jperftest.analysis.runs.Setups;

/**
 * The figures of two sides, matched by test and size. A setting that varies within a side, as in a
 * sweep, must match too; one that only differs between the sides is what is being compared.
 *
 * @param onlyInBaseline the names of gated figures that have no partner
 */
record Pairing(List<Pair> pairs, List<String> onlyInBaseline, List<String> onlyInCandidate) {
    private static final Repeats NONE = new Repeats(List.of());

    static Pairing of(Side baseline, Side candidate) {
        var pairing = new Pairing(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (String test : keysOfEither(baseline.tests(), candidate.tests())) {
            SortedMap<Long, Repeats> before = Repeats.bySize(baseline.runsOf(test));
            SortedMap<Long, Repeats> after = Repeats.bySize(candidate.runsOf(test));
            for (long bytes : keysOfEither(before, after)) {
                pairing.pairVariants(
                        test,
                        bytes,
                        before.getOrDefault(bytes, NONE),
                        after.getOrDefault(bytes, NONE));
            }
        }
        return pairing;
    }

    int unpaired() {
        return onlyInBaseline.size() + onlyInCandidate.size();
    }

    private void pairVariants(String test, long bytes, Repeats baseline, Repeats candidate) {
        List<String> varying = Setups.varyingWithin(List.of(baseline.runs(), candidate.runs()));
        Map<String, Repeats> before = baseline.splitBy(varying);
        Map<String, Repeats> after = candidate.splitBy(varying);
        var paired = new HashSet<String>();
        after.forEach(
                (variant, repeats) -> {
                    String partner =
                            before.containsKey(variant)
                                    ? variant
                                    : onOtherHosts(repeats, before, varying);
                    paired.add(partner);
                    pair(
                            new Subject(test, variant, bytes),
                            before.getOrDefault(partner, NONE),
                            repeats);
                });
        before.forEach(
                (variant, repeats) -> {
                    if (!paired.contains(variant)) {
                        pair(new Subject(test, variant, bytes), repeats, NONE);
                    }
                });
    }

    /**
     * The one variant of the baseline that differs only in its hosts, so that a known good pair can
     * be the baseline for a whole fleet. If there is none, a name that no variant has.
     */
    private static String onOtherHosts(
            Repeats repeats, Map<String, Repeats> baseline, List<String> varying) {
        List<String> options =
                varying.stream().filter(name -> !RunSetup.HOSTS.contains(name)).toList();
        String wanted = repeats.first().setup().describe(options);
        List<String> alike =
                baseline.entrySet().stream()
                        .filter(
                                one ->
                                        one.getValue()
                                                .first()
                                                .setup()
                                                .describe(options)
                                                .equals(wanted))
                        .map(Map.Entry::getKey)
                        .toList();
        return alike.size() == 1 ? alike.getFirst() : RunSetup.UNSET;
    }

    private void pair(Subject subject, Repeats before, Repeats after) {
        pairs.addAll(Pair.all(subject, before, after));
        noteUnpaired(onlyInBaseline, subject, before, after);
        noteUnpaired(onlyInCandidate, subject, after, before);
    }

    private static void noteUnpaired(
            List<String> unpaired, Subject subject, Repeats has, Repeats lacks) {
        Set<Metric> theirs = lacks.metrics();
        List<String> labels =
                Gating.of(has.metrics()).entrySet().stream()
                        .filter(gated -> gated.getValue() && !theirs.contains(gated.getKey()))
                        .map(gated -> gated.getKey().label())
                        .toList();
        if (!labels.isEmpty()) {
            unpaired.add(subject.name() + " (" + String.join(", ", labels) + ")");
        }
    }

    private static <K extends Comparable<K>> SortedSet<K> keysOfEither(
            Map<K, ?> one, Map<K, ?> other) {
        var keys = new TreeSet<>(one.keySet());
        keys.addAll(other.keySet());
        return keys;
    }
}
