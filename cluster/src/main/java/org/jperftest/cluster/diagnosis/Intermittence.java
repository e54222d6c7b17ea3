package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.math3.distribution.HypergeometricDistribution;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.Schedule;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.result.Suspect.Way;

/**
 * Finds the nodes that are bad now and then, which a good retest would clear. A node's share of bad
 * tests is held against that of all others, by Fisher's exact test. Where that is not yet clear,
 * the node runs again, beside others, for as long as the fault keeps recurring.
 */
final class Intermittence {
    /**
     * The chance that one look at a sound cluster finds such a suspect. Each further step is
     * another look, and all of them together stay under one in a hundred.
     */
    private static final double FALSE_ALARM = 0.001;

    /** A node runs again if its bad tests have less than this chance. */
    private static final double WORTH_A_LOOK = 0.03;

    private static final int MOST_STEPS = 64;

    /** A node runs until it has been good so many times in a row for each bad test, up to three. */
    private static final int PATIENCE = 6;

    private static final int MOST_AT_ONCE = 64;
    private static final int CONTROL_PAIRS = 8;

    /**
     * What two nodes did in one step. Their ports share a host, and so count as one sample.
     *
     * @param bad the ports that fell short, stalled or failed, the worst first
     */
    private record Trial(Judged any, List<Judged> bad) {
        static Trial of(List<Judged> ports) {
            List<Judged> bad =
                    ports.stream().filter(Judged::bad).sorted(Criterion.WORST_FIRST).toList();
            return new Trial(ports.getFirst(), bad);
        }

        boolean has(int node, Way way) {
            return (way != Way.RECEIVING && any.from() == node)
                    || (way != Way.SENDING && any.to() == node);
        }
    }

    /**
     * One node in one direction.
     *
     * @param chance that of so many bad trials, if it were like the others
     */
    private record Case(int node, Way way, List<Trial> trials, List<Trial> bad, double chance) {
        Flow example() {
            return worst().sample().flow();
        }

        Judged worst() {
            return bad.stream()
                    .map(trial -> trial.bad().getFirst())
                    .min(Criterion.WORST_FIRST)
                    .orElseThrow();
        }
    }

    private final Diagnosis.Context context;
    private final KnownFaults findings;
    private final Criterion criterion;
    private final List<List<Integer>> railGroups;
    private final List<Trial> trials = new ArrayList<>();
    private final EarlierTrials.Tally earlier;
    private final Random partners = new Random(1);

    /** For each node, the further steps that it has run since its last bad one. */
    private final Map<Integer, Integer> goodInARow = new HashMap<>();

    Intermittence(
            Diagnosis.Context context,
            KnownFaults findings,
            Criterion criterion,
            List<List<Integer>> railGroups,
            EarlierTrials.Tally earlier) {
        this.earlier = earlier;
        this.context = context;
        this.findings = findings;
        this.criterion = criterion;
        this.railGroups = railGroups;
    }

    void judge(List<List<PairTest>> steps) {
        steps.forEach(this::add);
        for (int step = 0; ; step++) {
            List<Case> open =
                    convict().stream().filter(this::deservesMore).limit(MOST_AT_ONCE).toList();
            if (open.isEmpty() || step == MOST_STEPS || context.fabric().interrupted()) {
                trials.forEach(trial -> earlier.add(trial.any().pair(), !trial.bad().isEmpty()));
                earlier.passes++;
                return;
            }
            runAgain(open, step);
        }
    }

    private List<Trial> add(List<PairTest> step) {
        List<Trial> added =
                step.stream()
                        .filter(sample -> context.canRun(sample.flow()))
                        .flatMap(sample -> judge(sample).stream())
                        .collect(groupingBy(Judged::pair, LinkedHashMap::new, Collectors.toList()))
                        .values()
                        .stream()
                        .map(Trial::of)
                        .toList();
        trials.addAll(added);
        return added;
    }

    private Optional<Judged> judge(PairTest sample) {
        if (sample.result().failed() && !findings.explain(sample.flow())) {
            return Optional.of(new Judged(sample, true, 1, false));
        }
        return criterion
                .judge(sample)
                .map(test -> test.stalled() ? new Judged(sample, true, test.ratio(), true) : test);
    }

    /** Reports the cases that are clear, and returns the rest, the least likely first. */
    private List<Case> convict() {
        // Each pass of a burn-in is another look.
        double limit =
                FALSE_ALARM
                        / (Way.values().length * context.fabric().nodes().size())
                        / (earlier.passes + 1);
        while (true) {
            List<Case> cases = cases();
            if (cases.isEmpty() || cases.getFirst().chance() > limit) {
                return cases;
            }
            Finding finding = finding(cases.getFirst());
            findings.add(finding);
            trials.removeIf(
                    trial -> finding.nodes().stream().allMatch(node -> trial.has(node, Way.BOTH)));
        }
    }

    /** For each node that has a bad trial, the direction that is hardest to put down to chance. */
    private List<Case> cases() {
        var byNode = new TreeMap<Integer, List<Trial>>();
        int allBad = (int) allBad();
        for (Trial trial : trials) {
            if (!trial.bad().isEmpty()) {
                byNode.putIfAbsent(trial.any().from(), new ArrayList<>());
                byNode.putIfAbsent(trial.any().to(), new ArrayList<>());
            }
        }
        for (Trial trial : trials) {
            Optional.ofNullable(byNode.get(trial.any().from())).ifPresent(own -> own.add(trial));
            Optional.ofNullable(byNode.get(trial.any().to())).ifPresent(own -> own.add(trial));
        }
        var cases = new ArrayList<Case>();
        for (var entry : byNode.entrySet()) {
            var ways = new ArrayList<Case>();
            for (Way way : Way.values()) {
                List<Trial> own =
                        entry.getValue().stream()
                                .filter(trial -> trial.has(entry.getKey(), way))
                                .toList();
                List<Trial> bad = own.stream().filter(trial -> !trial.bad().isEmpty()).toList();
                if (!bad.isEmpty()) {
                    double chance =
                            chance(own, bad.size(), allBad, earlier.of(entry.getKey(), way));
                    ways.add(new Case(entry.getKey(), way, own, bad, chance));
                }
            }
            cases.add(Collections.min(ways, comparingDouble(Case::chance)));
        }
        cases.sort(comparingDouble(Case::chance));
        return cases;
    }

    /**
     * A small cluster has too few tests for any chance to be small. There it is enough that a node
     * had all the bad ones, and that they were far beyond the tolerance, which noise seldom is.
     */
    private boolean deservesMore(Case open) {
        Judged worst = open.worst();
        boolean gross =
                worst.stalled()
                        || worst.sample().result().failed()
                        || worst.ratio() < 1 - 2 * criterion.tolerance();
        boolean repeated = open.bad().size() > 1;
        return (gross
                        ? open.chance() < WORTH_A_LOOK || open.bad().size() == allBad()
                        : repeated && open.chance() < WORTH_A_LOOK)
                && goodInARow.getOrDefault(open.node(), 0)
                        < Math.min(3, open.bad().size()) * PATIENCE;
    }

    /** In a burn-in, a fault may also be rare in every pass, or come for a part of one and go. */
    private double chance(List<Trial> own, int bad, int allBad, EarlierTrials.Count before) {
        double inPass = atLeast(bad, own.size(), allBad, trials.size());
        if (context.options().burnIn().isZero()) {
            return inPass;
        }
        long everBad = allBad + earlier.total.bad();
        long ever = trials.size() + earlier.total.all();
        int longest = 0;
        int inARow = 0;
        for (Trial trial : own) {
            inARow = trial.bad().isEmpty() ? 0 : inARow + 1;
            longest = Math.max(longest, inARow);
        }
        return Math.min(
                inPass,
                Math.min(
                        atLeast(bad + before.bad(), own.size() + before.all(), everBad, ever),
                        own.size() * atLeast(longest, longest, everBad, ever)));
    }

    /** The chance of so many bad ones among some of all trials. */
    private static double atLeast(long bad, long some, long allBad, long all) {
        return new HypergeometricDistribution(null, (int) all, (int) allBad, (int) some)
                .upperCumulativeProbability((int) bad);
    }

    private long allBad() {
        return trials.stream().filter(trial -> !trial.bad().isEmpty()).count();
    }

    /** Each case runs with a partner that changes, and other nodes run beside them as controls. */
    private void runAgain(List<Case> open, int step) {
        Flow any = open.getFirst().example();
        var free = new ArrayList<Integer>();
        for (int node = 0; node < context.fabric().nodes().size(); node++) {
            if (context.fabric().usable(node, any.rail())
                    && findings.of(node).allMatch(found -> found.kind() == Kind.LINK)) {
                free.add(node);
            }
        }
        // Where nodes are too few for all cases at once, they take turns.
        var turn = new ArrayList<>(open);
        Collections.rotate(turn, 2 * open.size() > free.size() ? -step : 0);
        List<Case> running = turn.subList(0, Math.clamp(free.size() / 2, 1, open.size()));
        free.removeAll(running.stream().map(Case::node).collect(toSet()));
        Collections.shuffle(free, partners);
        var flows = new ArrayList<Flow>();
        for (Case each : running) {
            goodInARow.merge(each.node(), 1, Integer::sum);
            if (!free.isEmpty()) {
                Way way =
                        each.way() == Way.BOTH ? Investigation.EACH_WAY.get(step % 2) : each.way();
                flows.addAll(
                        flows(
                                Investigation.pair(each.node(), way, free.removeLast()),
                                each.example()));
            }
        }
        List<Pair> controls = Schedule.neighbours(free).stream().limit(CONTROL_PAIRS).toList();
        List<Flow> reversed =
                flows.stream()
                        .map(flow -> flow.pair().reversed().flow(flow.test(), flow.rail()))
                        .toList();
        controls.forEach(pair -> flows.addAll(flows(pair, any)));
        var added = new ArrayList<>(add(context.run(flows)));
        if (controls.isEmpty()) {
            added.addAll(add(context.run(reversed)));
        }
        for (Case each : running) {
            if (added.stream()
                    .anyMatch(
                            trial ->
                                    trial.has(each.node(), each.way()) && !trial.bad().isEmpty())) {
                goodInARow.remove(each.node());
            }
        }
    }

    /** A pair's tests on the rails that ran together with the example. */
    private List<Flow> flows(Pair pair, Flow example) {
        return railGroups.stream()
                .filter(railGroup -> railGroup.contains(example.rail()))
                .flatMap(List::stream)
                .map(rail -> pair.flow(example.test(), rail))
                .toList();
    }

    /** If it was always with the same partner, either end may be the cause. */
    private Finding finding(Case found) {
        Pair pair = found.example().pair();
        EarlierTrials.Count before = earlier.of(found.node(), found.way());
        boolean link =
                earlier.wasBadOnlyWithin(found.node(), pair)
                        && found.bad().stream()
                                .allMatch(
                                        trial ->
                                                trial.has(pair.from(), Way.BOTH)
                                                        && trial.has(pair.to(), Way.BOTH));
        List<Judged> shown =
                found.trials().stream()
                        .map(trial -> trial.bad().isEmpty() ? trial.any() : trial.bad().getFirst())
                        .toList();
        List<Trial> others =
                trials.stream().filter(trial -> !trial.has(found.node(), found.way())).toList();
        return new Finding(
                link ? Kind.LINK : Kind.NODE,
                link ? List.of(pair.from(), pair.to()) : List.of(found.node()),
                found.bad().stream()
                        .flatMap(trial -> trial.bad().stream())
                        .map(test -> test.sample().flow().rail())
                        .distinct()
                        .sorted()
                        .toList(),
                Fault.INTERMITTENT,
                link && found.way() != Way.BOTH ? Way.SENDING : found.way(),
                "%s, against %,d of %,d other pairs.%s%s"
                        .formatted(
                                Evidence.of(Fault.INTERMITTENT, shown),
                                others.stream().filter(trial -> !trial.bad().isEmpty()).count(),
                                others.size(),
                                before.bad() == 0
                                        ? ""
                                        : " In earlier passes, %,d of its %,d pairs fell short too."
                                                .formatted(before.bad(), before.all()),
                                Evidence.cause(found.worst())),
                found.example(),
                found.worst().severity());
    }
}
