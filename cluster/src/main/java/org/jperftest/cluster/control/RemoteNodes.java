package org.jperftest.cluster.control;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.plan.Cluster;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.FabricChoice;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.result.Problem;
import org.jperftest.spec.Flags;
import org.jspecify.annotations.Nullable;

/** The ranks of a real job, as a fabric that tests can be run on. */
public final class RemoteNodes implements Cluster {
    /**
     * A rank's tests have timeouts of their own. This much beyond those is for a rank that keeps up
     * its heartbeat while it hangs, as in a driver.
     */
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** With -n nobody knows how long a test takes. */
    private static final Duration NO_LIMIT = Duration.ofDays(365);

    /** How often a step is tried if rank 0 is frozen in it. */
    private static final int ATTEMPTS = 3;

    private final Coordinator coordinator;
    private final List<NodeRanks> nodes;
    private final Map<Rank, Integer> nodeOf = new HashMap<>();
    private final int rails;
    private final Duration stepLimit;
    private final List<Flow> withoutReport = new ArrayList<>();

    /** Waits for the ports of every rank that has called, and chooses the fabric among them. */
    public RemoteNodes(Coordinator coordinator) {
        this.coordinator = coordinator;
        stepLimit = PATIENCE.plus(coordinator.terms.timeout().multipliedBy(2));
        nodes =
                NodeRanks.of(
                        coordinator.peers,
                        coordinator.awaitSurveys(stepLimit),
                        !coordinator.terms.launch().expectedNames().isEmpty());
        var offers = new LinkedHashMap<NodeRanks, FabricChoice.Offer>();
        for (int index = 0; index < nodes.size(); index++) {
            NodeRanks node = nodes.get(index);
            node.offer().ifPresent(offer -> offers.put(node, offer));
            for (Rank rank : node.ranks) {
                nodeOf.put(rank, index);
            }
        }
        List<NodeInventory> chosen = FabricChoice.of(List.copyOf(offers.values()));
        Iterator<NodeInventory> next = chosen.iterator();
        offers.keySet().forEach(node -> node.shareOut(next.next()));
        rails = chosen.isEmpty() ? 1 : chosen.getFirst().adapters().size();
    }

    /** Has every rank open its ports, and warm up for these tests. */
    public void open(ClusterOptions options) {
        int senders = options.loaded() ? nodes.size() - 1 : 1;
        // Each sender may have a probe too. One more place is for a test that is still ending.
        int clients = senders * (options.probe() == null ? 1 : 2) + 1;
        coordinator
                .ask(
                        coordinator.peers.stream()
                                .filter(rank -> node(rank).inventory != null)
                                .toList(),
                        rank ->
                                new Message.Open(
                                        node(rank).portsOf(rank), options.allTests(), clients),
                        Message.Opened.class,
                        stepLimit.multipliedBy(options.allTests().size() + 1))
                .forEach((rank, answer) -> node(rank).opened(rank, answer));
    }

    private NodeRanks node(Rank rank) {
        return nodes.get(requireNonNull(nodeOf.get(rank)));
    }

    @Override
    public List<NodeState> nodes() {
        return nodes.stream()
                .map(
                        node ->
                                new NodeState(
                                        node.name,
                                        node.host,
                                        node.ranks.stream().map(peer -> peer.rank).toList(),
                                        node.inventory,
                                        node.ranks.getFirst().switches,
                                        absence(node)))
                .toList();
    }

    private @Nullable String absence(NodeRanks node) {
        for (Rank peer : node.ranks) {
            String absence = coordinator.absence(peer);
            if (absence != null) {
                return node.ranks.size() == 1 ? absence : "has a rank that " + absence;
            }
        }
        return null;
    }

    @Override
    public int rails() {
        return rails;
    }

    @Override
    public boolean usable(int node, int rail) {
        return nodes.get(node).servers.containsKey(rail) && absence(nodes.get(node)) == null;
    }

    @Override
    public boolean interrupted() {
        return coordinator.interrupted();
    }

    @Override
    public List<String> notices() {
        Duration frozen = coordinator.freezes.frozen();
        if (frozen.isZero()) {
            return List.of();
        }
        return List.of(
                "Rank 0, on %s, was frozen for %s, and no node is blamed for that time. %s"
                        .formatted(
                                nodes.getFirst().name,
                                ControlChannel.seconds(frozen),
                                coordinator.deserted()
                                        ? "The other ranks gave up on it."
                                        : "Any tests that it missed were run again."));
    }

    /** Of a step in which rank 0 was frozen, only the damage counts. */
    @Override
    public List<PairTest> run(List<Flow> flows) {
        var kept = new ArrayList<PairTest>();
        List<Flow> open = flows;
        for (int attempt = 1; !open.isEmpty(); attempt++) {
            Duration before = coordinator.freezes.frozen();
            List<PairTest> samples = runOnce(open);
            boolean watched = coordinator.freezes.frozen().equals(before);
            open = new ArrayList<>();
            for (PairTest sample : samples) {
                if (watched || sample.result().ended(Problem.Kind.DAMAGE)) {
                    kept.add(sample);
                } else if (attempt < ATTEMPTS && !interrupted()) {
                    open.add(sample.flow());
                } else {
                    PairResult none =
                            PairResult.none(Problem.Kind.INTERRUPTED, "Rank 0 was frozen.");
                    kept.add(new PairTest(sample.flow(), none));
                }
            }
        }
        return kept;
    }

    private List<PairTest> runOnce(List<Flow> flows) {
        Map<Rank, List<Flow>> byClient =
                flows.stream()
                        .collect(groupingBy(this::client, LinkedHashMap::new, Collectors.toList()));
        var testsOf = new HashMap<Integer, Integer>();
        for (Flow flow : flows) {
            testsOf.merge(flow.from(), 1, Integer::sum);
            testsOf.merge(flow.to(), 1, Integer::sum);
        }
        coordinator.ask(
                byClient.keySet(),
                client ->
                        new Message.Prepare(
                                requireNonNull(byClient.get(client)).stream()
                                        .map(flow -> order(flow, testsOf))
                                        .toList()),
                Message.Ready.class,
                stepLimit);
        Map<Rank, Message.Done> done =
                coordinator.ask(
                        byClient.keySet(),
                        _ -> interrupted() ? new Message.Stop() : new Message.Start(),
                        Message.Done.class,
                        runLimit(flows));
        var samples = new ArrayList<PairTest>();
        byClient.forEach(
                (client, own) -> {
                    Message.Done answer = done.get(client);
                    if (answer != null && answer.figures().size() != own.size()) {
                        coordinator.lose(client, "reported other tests than it was given");
                        answer = null;
                    }
                    for (int i = 0; i < own.size(); i++) {
                        samples.add(
                                sample(
                                        own.get(i),
                                        answer == null ? null : answer.figures().get(i)));
                    }
                });
        return samples;
    }

    private Rank client(Flow flow) {
        return nodes.get(flow.client()).owner(flow.rail());
    }

    private Rank server(Flow flow) {
        return nodes.get(flow.server()).owner(flow.rail());
    }

    private PairTest sample(Flow flow, @Nullable PairResult figures) {
        if (figures == null) {
            withoutReport.add(flow);
            return new PairTest(
                    flow,
                    PairResult.none(
                            Problem.Kind.INTERRUPTED,
                            nodes.get(flow.client()).name + " did not report it."));
        }
        if (figures.ended(Problem.Kind.DAMAGE)) {
            coordinator.takeServedDamage(server(flow).rank, flow.rail()); // The same damage.
        } else if (figures.ended(Problem.Kind.OTHER)
                && (interrupted() || !server(flow).present())) {
            return new PairTest(
                    flow,
                    PairResult.none(
                            Problem.Kind.INTERRUPTED, requireNonNull(figures.problem()).cause()));
        }
        return new PairTest(flow, figures);
    }

    /** A node's tests share its pool memory, or the first would leave none for the last. */
    private Message.Order order(Flow flow, Map<Integer, Integer> testsOf) {
        TestSpec test = flow.labelledTest();
        long pools = test.settings().get(Flags.POOL_MEMORY);
        long share = pools;
        for (int node : List.of(flow.from(), flow.to())) {
            int tests = requireNonNull(testsOf.get(node));
            if (tests > 1) {
                share =
                        Math.min(
                                share,
                                Math.min(pools * rails, lockable(nodes.get(node), flow.rail()))
                                        / tests);
            }
        }
        NodeRanks server = nodes.get(flow.server());
        return new Message.Order(
                share < pools ? test.with(Flags.POOL_MEMORY, Math.max(1, share)) : test,
                flow.rail(),
                test.settings().hasSideChannelOverCm()
                        ? server.port(flow.rail()).address()
                        : server(flow).address,
                requireNonNull(server.servers.get(flow.rail())));
    }

    /** What the memlock limit leaves for pools, since queues are locked too. */
    private static long lockable(NodeRanks node, int rail) {
        Long limit = requireNonNull(node.inventory).memlockBytes();
        return limit == null || node.port(rail).inSharedMemory() ? Long.MAX_VALUE : limit / 4 * 3;
    }

    private Duration runLimit(List<Flow> flows) {
        TestSpec any = flows.getFirst().test();
        return any.settings().has(Flags.DURATION)
                ? stepLimit.plus(any.settings().get(Flags.DURATION))
                : NO_LIMIT;
    }

    @Override
    public Map<Integer, List<Map<String, Long>>> counters() {
        Map<Rank, Message.Counters> answers =
                coordinator.ask(
                        nodes.stream()
                                .flatMap(node -> node.owners.values().stream())
                                .distinct()
                                .toList(),
                        _ -> new Message.ReadCounters(),
                        Message.Counters.class,
                        stepLimit);
        var counters = new TreeMap<Integer, List<Map<String, Long>>>();
        answers.forEach(
                (rank, answer) -> {
                    List<Map<String, Long>> own =
                            counters.computeIfAbsent(
                                    requireNonNull(nodeOf.get(rank)),
                                    _ -> new ArrayList<>(Collections.nCopies(rails, Map.of())));
                    node(rank)
                            .portsOf(rank)
                            .keySet()
                            .forEach(
                                    rail ->
                                            own.set(
                                                    rail,
                                                    answer.rails().getOrDefault(rail, Map.of())));
                });
        return counters;
    }

    @Override
    public List<PairTest> otherDamage() {
        var samples = new ArrayList<PairTest>();
        for (var entry : coordinator.warmUpDamage) {
            Message.WarmUpDamage damage = entry.getValue();
            int node = requireNonNull(nodeOf.get(entry.getKey()));
            if (nodes.get(node).owners.containsKey(damage.rail())) {
                samples.add(
                        new PairTest(
                                new Flow(damage.test(), damage.rail(), node, node),
                                damage.figures()));
            }
        }
        coordinator.warmUpDamage.clear();
        for (Flow flow : withoutReport) {
            PairResult damage = coordinator.takeServedDamage(server(flow).rank, flow.rail());
            if (damage != null) {
                samples.add(new PairTest(flow, damage));
            }
        }
        return samples;
    }
}
