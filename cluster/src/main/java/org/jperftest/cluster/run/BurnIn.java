package org.jperftest.cluster.run;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.diagnosis.Diagnosis;
import org.jperftest.cluster.history.Series;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.result.BurnInSummary;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Grade;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.result.Suspect.Symptom;
import org.jperftest.cluster.result.SwitchTree;
import org.jspecify.annotations.Nullable;

/**
 * What a burn-in keeps of its passes. Each is judged by itself and then let go, and nothing here
 * grows with their number.
 */
final class BurnIn {
    private static final int MOST_KEPT_TESTS = 10_000;
    private static final int MOST_NOTICES = 40;

    private final Sightings sightings = new Sightings();
    private final Slowdowns slowdowns = new Slowdowns();
    private final Map<String, Noted> notices = new LinkedHashMap<>();
    private final List<PairResult> keptTests = new ArrayList<>();
    private List<Slowdowns.Loss> losses = List.of();
    private long noticesLeftOut;
    private int passes;
    private long tests;
    private double seconds;

    private record Noted(int firstPass, String when, int passes) {}

    /**
     * @param pass its own result, as if it were the whole run
     */
    void add(ClusterResult pass, Instant start, double took, boolean whole) {
        // Without its retests a pass cannot tell a slow node from a full uplink, or from noise.
        List<Suspect> found =
                pass.suspects().stream()
                        .filter(suspect -> whole || passes == 0 || !Sightings.isOfDegree(suspect))
                        .toList();
        if (found.size() < pass.suspects().size()) {
            notices.put(
                    "The last pass was cut short before its retests, so its slow tests make no"
                            + " suspect.",
                    new Noted(passes, Text.time(start), 1));
        }
        sightings.add(
                passes,
                new Suspect.Period(
                        start.toString(), start.plusMillis(Math.round(took * 1e3)).toString()),
                found);
        for (String notice : pass.notices()) {
            if (notices.size() < MOST_NOTICES || notices.containsKey(notice)) {
                notices.merge(
                        notice,
                        new Noted(passes, Text.time(start), 1),
                        (old, _) -> new Noted(old.firstPass(), old.when(), old.passes() + 1));
            } else {
                noticesLeftOut++;
            }
        }
        tests += pass.pairs().size() + pass.retests().size() + pass.otherTests().size();
        seconds += took;
        if (whole) {
            passes++;
            slowdowns.add(start.toString(), pass);
            losses = slowdowns.losses();
        }
    }

    /**
     * Keeps the tests that went wrong in a pass that is about to be let go. Damage has room of its
     * own.
     */
    void keepTroubles(ClusterResult pass) {
        Stream.of(pass.pairs(), pass.retests(), pass.otherTests())
                .flatMap(List::stream)
                .filter(
                        test ->
                                requireNonNullElse(test.grade(), Grade.UNJUDGED)
                                                .compareTo(Grade.GOOD)
                                        < 0)
                .filter(
                        test ->
                                keptTests.size()
                                        < (test.grade() == Grade.DAMAGED ? 2 : 1) * MOST_KEPT_TESTS)
                .forEach(keptTests::add);
    }

    List<PairResult> earlierTroubles() {
        return keptTests;
    }

    BurnInSummary summary() {
        return new BurnInSummary(
                passes, tests, seconds, losses.stream().map(Slowdowns.Loss::figures).toList());
    }

    List<String> notices() {
        var all = new ArrayList<String>();
        notices.forEach(
                (text, noted) ->
                        all.add(
                                noted.passes() >= passes
                                        ? text
                                        : "In pass %d, from %s%s: %s"
                                                .formatted(
                                                        noted.firstPass() + 1,
                                                        noted.when(),
                                                        noted.passes() > 1
                                                                ? ", and in "
                                                                        + (noted.passes() - 1)
                                                                        + " more"
                                                                : "",
                                                        text)));
        if (noticesLeftOut > 0) {
            all.add("Later passes had " + Text.count(noticesLeftOut, "more note") + ".");
        }
        return all;
    }

    /**
     * Those of the passes, and what slowed by more than the tolerance without standing out in any.
     *
     * @param tolerance NaN where speed is not judged
     */
    List<Suspect> suspects(double tolerance, @Nullable SwitchTree tree) {
        var suspects = new ArrayList<>(sightings.suspects(passes));
        Set<String> named =
                suspects.stream().flatMap(suspect -> suspect.nodes().stream()).collect(toSet());
        for (Slowdowns.Loss loss : losses) {
            double ratio = loss.figures().after() / loss.figures().before();
            boolean beyond =
                    !Double.isNaN(tolerance)
                            && (loss.series().latency()
                                    ? ratio > Diagnosis.LATENCY_FACTOR
                                    : ratio < 1 - tolerance);
            List<String> nodes =
                    loss.nodes().isEmpty() && tree != null
                            ? tree.nodesBelow(loss.series().owner())
                            : loss.nodes();
            if (beyond && named.addAll(nodes)) {
                suspects.add(suspect(loss, nodes));
            }
        }
        suspects.sort(comparing(Suspect::symptom));
        return suspects;
    }

    private static Suspect suspect(Slowdowns.Loss loss, List<String> nodes) {
        Series series = loss.series();
        Kind kind =
                switch (series.scope()) {
                    case FABRIC -> Kind.GROUP;
                    case SWITCH, UPLINKS -> Kind.SWITCH;
                    case NODE, PORT -> Kind.NODE;
                };
        return new Suspect(
                kind,
                nodes.stream().sorted(HostList.IN_NUMERIC_ORDER).toList(),
                kind == Kind.SWITCH ? List.of(series.owner()) : null,
                series.latency() ? Symptom.LATENCY : Symptom.SLOW,
                kind == Kind.GROUP ? null : series.way(),
                series.test(),
                null,
                series.device().isEmpty() ? List.of() : List.of(series.device()),
                List.of(),
                series.subject() + " got slower during the burn-in",
                "in %s, %s.".formatted(series.test(), loss.figures().change()),
                List.of(),
                List.of(),
                null);
    }
}
