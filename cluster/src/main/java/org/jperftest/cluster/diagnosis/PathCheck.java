package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.PathChoice;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Quantiles;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.result.Suspect.Way;
import org.jperftest.cluster.topology.Branch;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.result.Problem;

/**
 * Finds the bad paths of one rail. A path is bad if its pair does well on another, so nothing here
 * depends on how fast the nodes are.
 */
final class PathCheck {
    /** Without --paths, it takes so many tests that fell far short to look at paths at all. */
    private static final int WORTH_A_LOOK = 3;

    /** The chance that bad paths all over the fabric seem to lie at the leaves that are named. */
    private static final double BY_CHANCE = 0.05;

    private static final int BATCHES = 3;
    private static final int MOST_AT_ONCE = 32;

    /** The connections after which a pair that met no bad path is let go, and the most for any. */
    private static final int PATIENCE = 12;

    private static final int MOST_CONNECTIONS = 24;

    private final Diagnosis.Context context;
    private final Topology topology;
    private final TestSpec test;
    private final int rail;
    private final PortRates rates;
    private final PathChoice choice;
    private final boolean asked;
    private final List<PairTest> across;
    private final Map<Pair, PairTest> bestOfPair = new HashMap<>();
    private final Map<Pair, Double> medianOfPair = new HashMap<>();
    private final Map<Integer, Double> bestSent = new HashMap<>();
    private final Map<Integer, Double> bestReceived = new HashMap<>();

    /** A pair on a bad path and on a good one. */
    private record Proof(PairTest bad, PairTest good) {}

    /**
     * @param samples the rounds' of one bandwidth test on the rail
     */
    PathCheck(
            Diagnosis.Context context,
            TestSpec test,
            int rail,
            PortRates rates,
            List<PairTest> samples) {
        this.context = context;
        this.test = test;
        this.rail = rail;
        this.rates = rates;
        topology = context.topology();
        choice = PathChoice.of(context.options(), context.fabric().nodes(), rail);
        asked = context.options().paths() > 1;
        across =
                samples.stream()
                        .filter(this::crosses)
                        .filter(sample -> !Double.isNaN(rate(sample)))
                        .toList();
        for (var own :
                across.stream().collect(groupingBy(sample -> sample.flow().pair())).entrySet()) {
            List<PairTest> tests = own.getValue();
            bestOfPair.put(own.getKey(), Collections.max(tests, comparingDouble(this::rate)));
            medianOfPair.put(
                    own.getKey(), Quantiles.median(tests.stream().mapToDouble(this::rate)));
        }
        for (PairTest sample : across) {
            bestSent.merge(sample.flow().from(), rate(sample), Math::max);
            bestReceived.merge(sample.flow().to(), rate(sample), Math::max);
        }
    }

    private boolean crosses(PairTest sample) {
        Flow flow = sample.flow();
        return asked
                ? !topology.sameLeaf(rail, flow.from(), flow.to())
                : topology.acrossLeaves(rail, flow.from(), flow.to());
    }

    /** A label can show that it is the path that fails or damages. Such a path carries nothing. */
    private double rate(PairTest sample) {
        boolean broken = sample.result().failed() || sample.result().ended(Problem.Kind.DAMAGE);
        return broken && sample.flow().label() != 0 ? 0 : sample.value();
    }

    /** Of what the same pair or the same ports reached, as far as the uplinks had room. */
    private double share(PairTest sample) {
        Flow flow = sample.flow();
        double best =
                asked
                        ? rate(requireNonNull(bestOfPair.get(flow.pair())))
                        : Math.min(
                                requireNonNull(bestSent.get(flow.from())),
                                requireNonNull(bestReceived.get(flow.to())));
        return rate(sample) / Math.min(Math.min(best, rates.usual), room(flow));
    }

    /**
     * What the uplinks leave a test. A bisection that met the bad path has underrated them, which
     * shows when the pair's labels mostly reach more.
     */
    private double room(Flow flow) {
        double share = context.uplinks().share(flow);
        return asked ? Math.max(share, requireNonNull(medianOfPair.get(flow.pair()))) : share;
    }

    /** Only a label brings a test back onto its path, so all else must lie further out. */
    private double limit(Flow flow) {
        return 1 - (flow.label() == 0 ? 2 : 1) * context.options().tolerance();
    }

    private boolean isWorse(PairTest one, PairTest other) {
        return rate(one) < limit(one.flow()) * Math.min(rate(other), rates.usual);
    }

    Optional<Finding> judge() {
        List<PairTest> odd =
                across.stream()
                        .filter(sample -> share(sample) < limit(sample.flow()))
                        .sorted(comparingDouble(this::share))
                        .toList();
        if (!asked && (odd.size() < WORTH_A_LOOK || isRoutedByLid())) {
            return Optional.empty();
        }
        var waiting = new ArrayList<>(odd);
        for (int tried = 0;
                tried < (asked && choice == PathChoice.FLOW_LABEL ? BATCHES : 1)
                        && !waiting.isEmpty();
                tried++) {
            List<PairTest> batch = takeBatch(waiting);
            List<Proof> proofs =
                    choice != PathChoice.FLOW_LABEL
                            ? byConnections(batch)
                            : confirmed(
                                    asked
                                            ? batch.stream()
                                                    .map(
                                                            bad ->
                                                                    new Proof(
                                                                            bad,
                                                                            requireNonNull(
                                                                                    bestOfPair.get(
                                                                                            bad.flow()
                                                                                                    .pair()))))
                                                    .toList()
                                            : byLabels(batch));
            if (!proofs.isEmpty()) {
                return Optional.of(finding(proofs, odd));
            }
        }
        return Optional.empty();
    }

    /** There a pair always takes the same path, so a bad one is a bad link. */
    private boolean isRoutedByLid() {
        return choice == PathChoice.INFINIBAND
                && context.fabric().nodes().stream()
                        .flatMap(node -> node.usablePort(rail).stream())
                        .noneMatch(Port::software);
    }

    /** A node without a place stands for its leaf. */
    private Object leaf(int node) {
        return requireNonNullElse(topology.leaf(node, rail), node);
    }

    /** The worst that share no node, and no uplink in one direction. */
    private List<PairTest> takeBatch(List<PairTest> waiting) {
        var batch = new ArrayList<PairTest>();
        var busy = new HashSet<Object>();
        for (PairTest sample : waiting) {
            Flow flow = sample.flow();
            var needs = new ArrayList<Object>(List.of(flow.from(), flow.to()));
            needs.addAll(context.uplinks().route(flow));
            if (batch.size() < MOST_AT_ONCE && Collections.disjoint(busy, needs)) {
                busy.addAll(needs);
                batch.add(sample);
            }
        }
        waiting.removeAll(batch);
        return batch;
    }

    private Map<Pair, PairTest> run(Stream<Flow> flows) {
        return context.run(flows.toList()).stream()
                .collect(toMap(sample -> sample.flow().pair(), sample -> sample));
    }

    /** Keeps those whose bad label is bad each time, with the good one in between. */
    private List<Proof> confirmed(List<Proof> doubtful) {
        List<Proof> left = doubtful;
        for (int step = 0; step < 2 * Investigation.ATTEMPTS - 1; step++) {
            boolean onBad = step % 2 == 0;
            Map<Pair, PairTest> again =
                    run(
                            left.stream()
                                    .map(proof -> (onBad ? proof.bad() : proof.good()).flow())
                                    .map(flow -> flow.withLabel(flow.label())));
            left =
                    left.stream()
                            .filter(proof -> again.containsKey(proof.bad().flow().pair()))
                            .map(
                                    proof -> {
                                        PairTest now =
                                                requireNonNull(
                                                        again.get(proof.bad().flow().pair()));
                                        return onBad
                                                ? new Proof(now, proof.good())
                                                : new Proof(proof.bad(), now);
                                    })
                            .filter(proof -> isWorse(proof.bad(), proof.good()))
                            .toList();
        }
        return left;
    }

    /** Tries one label after another, until a pair differs between two. */
    private List<Proof> byLabels(List<PairTest> batch) {
        var seen = new ArrayList<PairTest>();
        List<Proof> found = List.of();
        for (int label = 1; label <= PATIENCE && found.isEmpty(); label++) {
            int own = label;
            seen.addAll(run(batch.stream().map(sample -> sample.flow().withLabel(own))).values());
            found =
                    worseThanBest(seen).stream()
                            .filter(
                                    proof ->
                                            rate(proof.bad())
                                                    < (1 - 2 * context.options().tolerance())
                                                            * rate(proof.good()))
                            .collect(
                                    toMap(
                                            proof -> proof.bad().flow().pair(),
                                            proof -> proof,
                                            (first, _) -> first))
                            .values()
                            .stream()
                            .toList();
        }
        return found;
    }

    private List<Proof> worseThanBest(List<PairTest> samples) {
        var proofs = new ArrayList<Proof>();
        for (List<PairTest> own :
                samples.stream()
                        .filter(sample -> !Double.isNaN(rate(sample)))
                        .collect(
                                groupingBy(
                                        sample -> sample.flow().pair(),
                                        LinkedHashMap::new,
                                        Collectors.toList()))
                        .values()) {
            PairTest best = Collections.max(own, comparingDouble(this::rate));
            own.stream()
                    .filter(sample -> isWorse(sample, best))
                    .forEach(bad -> proofs.add(new Proof(bad, best)));
        }
        return proofs;
    }

    /**
     * Connects again and again. A node that is slow at times looks the same, so the nodes must then
     * run as often within their leaves, and never be slow there.
     */
    private List<Proof> byConnections(List<PairTest> batch) {
        var seen = new ArrayList<PairTest>();
        List<Proof> found = List.of();
        int steps = 0;
        for (; found.size() < Investigation.ATTEMPTS; steps++) {
            if (steps == (found.isEmpty() ? PATIENCE : MOST_CONNECTIONS)) {
                return List.of();
            }
            seen.addAll(run(batch.stream().map(sample -> sample.flow().withLabel(0))).values());
            found = worseThanBest(seen);
        }
        var ends =
                new ArrayList<>(
                        found.stream().map(proof -> proof.bad().flow().pair()).distinct().toList());
        var near = new ArrayList<PairTest>();
        for (int step = 0; step < Math.max(steps, PATIENCE); step++) {
            Collections.rotate(ends, 1);
            near.addAll(
                    run(withinLeaves(ends).stream().map(pair -> pair.flow(test, rail))).values());
        }
        double halfway = halfway(found);
        boolean steady =
                worseThanBest(near).stream()
                        .noneMatch(proof -> rate(proof.bad()) < halfway * rate(proof.good()));
        return steady && !near.isEmpty() ? found : List.of();
    }

    /** Each end in its direction with another node of its leaf, as far as nodes are left. */
    private List<Pair> withinLeaves(List<Pair> pairs) {
        var busy = new HashSet<Integer>();
        var near = new ArrayList<Pair>();
        for (Pair pair : pairs) {
            for (Way way : Investigation.EACH_WAY) {
                int node = way == Way.SENDING ? pair.from() : pair.to();
                Branch leaf = topology.leaf(node, rail);
                if (leaf != null && busy.add(node)) {
                    topology.nodes(leaf, rail).stream()
                            .filter(
                                    mate ->
                                            context.fabric().usable(mate, rail)
                                                    && !busy.contains(mate))
                            .findFirst()
                            .ifPresent(
                                    mate -> {
                                        busy.add(mate);
                                        near.add(Investigation.pair(node, way, mate));
                                    });
                }
            }
        }
        return near;
    }

    /** The share that parts the bad paths from the scatter of the good ones. */
    private double halfway(List<Proof> proofs) {
        return (1
                        + Quantiles.median(
                                proofs.stream()
                                        .mapToDouble(
                                                proof -> rate(proof.bad()) / rate(proof.good()))))
                / 2;
    }

    private Finding finding(List<Proof> proofs, List<PairTest> odd) {
        Proof worst =
                Collections.min(
                        proofs, comparingDouble(proof -> rate(proof.bad()) / rate(proof.good())));
        double halfway = halfway(proofs);
        Set<Pair> proved = proofs.stream().map(proof -> proof.bad().flow().pair()).collect(toSet());
        List<Flow> bad =
                odd.stream()
                        .filter(
                                sample ->
                                        share(sample) < halfway
                                                || proved.contains(sample.flow().pair()))
                        .map(PairTest::flow)
                        .toList();
        Set<Object> leaves = commonLeaves(bad);
        boolean out = bad.stream().allMatch(flow -> leaves.contains(leaf(flow.from())));
        boolean in = bad.stream().allMatch(flow -> leaves.contains(leaf(flow.to())));
        Predicate<Flow> touches =
                flow ->
                        !leaf(flow.from()).equals(leaf(flow.to()))
                                && (leaves.contains(leaf(flow.from()))
                                        || leaves.contains(leaf(flow.to())));
        long tested =
                across.stream()
                        .map(PairTest::flow)
                        .filter(touches)
                        .filter(
                                flow ->
                                        (!out || leaves.contains(leaf(flow.from())))
                                                && (!in || leaves.contains(leaf(flow.to()))))
                        .count();
        List<NodeState> nodes = context.fabric().nodes();
        List<Integer> behind =
                IntStream.range(0, nodes.size())
                        .filter(node -> leaves.contains(leaf(node)))
                        .boxed()
                        .toList();
        List<Branch> switches = topology.branches().stream().filter(leaves::contains).toList();
        String names =
                HostList.compress(
                        behind.stream()
                                .map(
                                        node ->
                                                leaf(node) instanceof Branch known
                                                        ? known.name()
                                                        : nodes.get(node).name())
                                .toList());
        PairResult result = worst.bad().result();
        return new Finding(
                Kind.PATH,
                behind,
                List.of(rail),
                result.ended(Problem.Kind.DAMAGE)
                        ? Fault.DAMAGE
                        : result.failed() ? Fault.FAILURE : Fault.SLOW,
                null,
                evidence(worst, bad.size(), tested, nodes),
                worst.bad().flow(),
                rate(worst.bad()) == 0 ? 1 : rate(worst.good()) / rate(worst.bad()),
                new Blame(
                        Blame.names(switches),
                        "a path %s %s"
                                .formatted(
                                        out && in
                                                ? "between"
                                                : out ? "out of" : in ? "into" : "into and out of",
                                        names),
                        touches));
    }

    /**
     * The few leaves that nearly all bad paths touch; if there are none such, all that have any.
     */
    private Set<Object> commonLeaves(List<Flow> bad) {
        Function<List<Flow>, Map<Object, Long>> count =
                flows ->
                        flows.stream()
                                .flatMap(flow -> Stream.of(leaf(flow.from()), leaf(flow.to())))
                                .collect(groupingBy(leaf -> leaf, LinkedHashMap::new, counting()));
        Set<Object> all = count.apply(bad).keySet();
        var common = new HashSet<Object>();
        for (var left = new ArrayList<>(bad); 20 * left.size() > bad.size(); ) {
            Object most =
                    Collections.max(count.apply(left).entrySet(), Map.Entry.comparingByValue())
                            .getKey();
            common.add(most);
            if (all.size() == 2 || common.size() > Math.max(1, all.size() / 4)) {
                return all;
            }
            left.removeIf(flow -> most.equals(leaf(flow.from())) || most.equals(leaf(flow.to())));
        }
        double touching =
                across.stream()
                                .map(PairTest::flow)
                                .filter(
                                        flow ->
                                                common.contains(leaf(flow.from()))
                                                        || common.contains(leaf(flow.to())))
                                .count()
                        / (double) across.size();
        return Math.pow(touching, bad.size()) < BY_CHANCE ? common : all;
    }

    private String evidence(Proof worst, long bad, long tested, List<NodeState> nodes) {
        Flow flow = worst.bad().flow();
        String pair =
                "%s to %s".formatted(nodes.get(flow.from()).name(), nodes.get(flow.to()).name());
        String share =
                "%,d of %,d paths tested (%.0f%%) were bad. "
                        .formatted(bad, tested, 100.0 * bad / tested);
        Problem problem = worst.bad().result().problem();
        String does =
                rate(worst.bad()) == 0
                        ? "does not finish"
                        : "reaches " + Text.number(rate(worst.bad())) + " Gb/s";
        return share
                + (flow.label() == 0
                        ? "Retested, %s %s on some connections and %s on others, and its nodes are steady within their leaves. The command meets a bad path only now and then."
                                .formatted(pair, does, Text.number(rate(worst.good())))
                        : "In each retest, %s %s with flow label %d, and reaches %s Gb/s with label %d."
                                .formatted(
                                        pair,
                                        does,
                                        flow.label(),
                                        Text.number(rate(worst.good())),
                                        worst.good().flow().label()))
                + (problem == null ? "" : " " + problem.cause());
    }
}
