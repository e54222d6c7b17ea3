package org.jperftest.cluster.diagnosis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.UplinkLoad;
import org.jperftest.cluster.topology.Siblings;

/**
 * Judges the paths and the uplinks of each rail. That comes before the nodes, which are then held
 * only to what the switches leave them.
 */
final class SwitchChecks {
    final List<UplinkLoad> loads = new ArrayList<>();
    private final Diagnosis.Context context;
    private final KnownFaults findings;

    SwitchChecks(Diagnosis.Context context, KnownFaults findings) {
        this.context = context;
        this.findings = findings;
    }

    /**
     * @param bisection by level, the steps between its branches
     */
    void judge(
            List<List<Integer>> railGroups,
            List<List<PairTest>> rounds,
            Map<Integer, List<List<PairTest>>> bisection) {
        TestSpec test = context.options().bandwidthTest().orElse(null);
        if (test == null || (bisection.isEmpty() && context.options().paths() == 1)) {
            return;
        }
        Map<Integer, List<PairTest>> byRail =
                rounds.stream()
                        .flatMap(List::stream)
                        .filter(
                                sample ->
                                        sample.flow().test().equals(test)
                                                && context.canRun(sample.flow()))
                        .collect(groupingBy(sample -> sample.flow().rail()));
        var rates = new LinkedHashMap<Integer, PortRates>();
        var checks = new HashMap<Integer, List<UplinkCheck>>();
        for (List<Integer> railGroup : railGroups) {
            for (int rail : railGroup) {
                var own =
                        new PortRates(
                                context.topology(),
                                byRail.getOrDefault(rail, List.of()),
                                context.options().tolerance());
                if (own.usual > 0) {
                    rates.put(rail, own);
                    var levels = new ArrayList<UplinkCheck>();
                    Siblings.of(
                                    context.topology(),
                                    rail,
                                    node -> context.fabric().usable(node, rail))
                            .forEach(
                                    (level, siblings) ->
                                            levels.add(
                                                    new UplinkCheck(
                                                            context,
                                                            findings,
                                                            siblings,
                                                            railGroup,
                                                            own,
                                                            bisection.getOrDefault(
                                                                    level, List.of()))));
                    checks.put(rail, levels);
                }
            }
        }
        rounds.forEach(context.uplinks()::note);
        bisection.values().forEach(steps -> steps.forEach(context.uplinks()::note));
        rates.forEach(
                (rail, own) -> {
                    List<UplinkCheck> levels = requireNonNull(checks.get(rail));
                    if (!SharedCores.leaveSpeedUnjudged(
                            context.options(), context.fabric().nodes(), rail)) {
                        new PathCheck(
                                        context,
                                        test,
                                        rail,
                                        own,
                                        byRail.getOrDefault(rail, List.of()))
                                .judge()
                                .ifPresentOrElse(
                                        path -> addPath(path, levels),
                                        () -> levels.forEach(UplinkCheck::judge));
                    }
                    levels.forEach(level -> loads.addAll(level.loads()));
                });
    }

    private void addPath(Finding path, List<UplinkCheck> levels) {
        findings.add(path);
        if (!levels.isEmpty()) {
            context.notices()
                    .accept(
                            "A bad path lowers the uplinks' totals by chance, so on its rail they"
                                    + " were not judged.");
        }
    }
}
