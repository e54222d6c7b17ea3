package org.jperftest.cluster.control;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jperftest.api.TestSpec;
import org.jperftest.channel.Link;
import org.jperftest.cluster.plan.Cluster;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Problem;
import org.jperftest.spec.Flags;
import org.jperftest.verbs.Devices;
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

    private final Coordinator coordinator;
    private final List<Rank> peers;
    private final Duration stepLimit;
    private final List<Flow> withoutReport = new ArrayList<>();

    /** Waits for the inventory of every rank that has called. */
    public RemoteNodes(Coordinator coordinator, Consumer<String> notices) {
        this.coordinator = coordinator;
        peers = coordinator.peers;
        stepLimit = PATIENCE.plus(coordinator.terms.timeout().multipliedBy(2));
        int rails = coordinator.terms.rails();
        coordinator
                .awaitJoined(stepLimit.multipliedBy(coordinator.terms.tests().size() + 1))
                .forEach(
                        (peer, joined) -> {
                            if (joined.inventory().adapters().size() == rails
                                    && joined.ports().size() == rails) {
                                peer.inventory = joined.inventory();
                                peer.ports = joined.ports();
                            } else {
                                coordinator.lose(
                                        peer,
                                        "reported another number of adapters than rank 0 has");
                            }
                        });
        makeNamesDistinct();
        refuseSharedMemory(notices);
    }

    private void makeNamesDistinct() {
        List<List<Rank>> alike;
        do {
            alike =
                    peers.stream().collect(groupingBy(peer -> peer.name)).values().stream()
                            .filter(named -> named.size() > 1)
                            .toList();
            alike.forEach(named -> named.forEach(peer -> peer.name += "-" + peer.rank));
        } while (!alike.isEmpty());
    }

    /**
     * A node without an adapter falls back to shm0, which does only if all are such, on one host.
     */
    private void refuseSharedMemory(Consumer<String> notices) {
        List<Rank> joined = peers.stream().filter(peer -> peer.inventory != null).toList();
        List<Rank> without =
                joined.stream()
                        .filter(
                                peer ->
                                        requireNonNull(peer.inventory).adapters().stream()
                                                .allMatch(RemoteNodes::isSharedMemory))
                        .toList();
        boolean anyAdapter =
                joined.stream()
                        .flatMap(peer -> requireNonNull(peer.inventory).adapters().stream())
                        .anyMatch(port -> port.problem() == null && !isSharedMemory(port));
        if (!anyAdapter && without.stream().allMatch(RemoteNodes::isOnThisHost)) {
            if (!without.isEmpty() && coordinator.terms.devices().isEmpty()) {
                notices.accept(
                        "This host has no RDMA device, so the run uses shm0, which is shared"
                                + " memory.");
            }
            return;
        }
        for (Rank peer : without) {
            NodeInventory own = requireNonNull(peer.inventory);
            var port =
                    NodeInventory.Port.unusable(
                            Devices.SHARED_MEMORY,
                            "It has only shm0, which reaches no other host's adapter. `jperftest"
                                    + " devices` there says why.");
            peer.inventory =
                    new NodeInventory(
                            own.hostname(),
                            own.kernel(),
                            own.version(),
                            own.memlockBytes(),
                            Collections.nCopies(own.adapters().size(), port));
        }
    }

    private static boolean isSharedMemory(NodeInventory.Port port) {
        return port.problem() == null && port.device().equals(Devices.SHARED_MEMORY);
    }

    private static boolean isOnThisHost(Rank peer) {
        Link link = requireNonNull(peer.channel).link();
        return PortChoice.sameHost(link.localAddress(), link.peerAddress());
    }

    @Override
    public List<NodeState> nodes() {
        return peers.stream()
                .map(peer -> new NodeState(peer.name, peer.inventory, coordinator.absence(peer)))
                .toList();
    }

    @Override
    public boolean usable(int rank, int rail) {
        Rank peer = peers.get(rank);
        return coordinator.absence(peer) == null
                && peer.inventory != null
                && peer.inventory.adapters().get(rail).problem() == null;
    }

    @Override
    public boolean interrupted() {
        return coordinator.interrupted();
    }

    @Override
    public List<PairTest> run(List<Flow> flows) {
        Map<Rank, List<Flow>> byClient =
                flows.stream()
                        .collect(
                                groupingBy(
                                        flow -> peers.get(flow.client()),
                                        LinkedHashMap::new,
                                        Collectors.toList()));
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

    private PairTest sample(Flow flow, @Nullable PairResult figures) {
        if (figures == null) {
            withoutReport.add(flow);
            return new PairTest(
                    flow,
                    PairResult.none(
                            Problem.Kind.INTERRUPTED,
                            peers.get(flow.client()).name + " did not report it."));
        }
        Rank server = peers.get(flow.server());
        if (figures.ended(Problem.Kind.DAMAGE)) {
            coordinator.takeServedDamage(server.rank, flow.rail()); // The same damage.
        } else if (figures.ended(Problem.Kind.OTHER) && (interrupted() || !server.present())) {
            return new PairTest(
                    flow,
                    PairResult.none(
                            Problem.Kind.INTERRUPTED, requireNonNull(figures.problem()).cause()));
        }
        return new PairTest(flow, figures);
    }

    /** A node's tests share its pool memory, or the first would leave none for the last. */
    private Message.Order order(Flow flow, Map<Integer, Integer> testsOf) {
        TestSpec test = flow.test();
        long pools = test.settings().get(Flags.POOL_MEMORY);
        long share = pools;
        for (int rank : List.of(flow.from(), flow.to())) {
            int tests = requireNonNull(testsOf.get(rank));
            if (tests > 1) {
                share =
                        Math.min(
                                share,
                                Math.min(
                                                pools * coordinator.terms.rails(),
                                                lockable(rank, flow.rail()))
                                        / tests);
            }
        }
        Rank server = peers.get(flow.server());
        return new Message.Order(
                share < pools ? test.with(Flags.POOL_MEMORY, Math.max(1, share)) : test,
                flow.rail(),
                server.address,
                server.ports.get(flow.rail()));
    }

    /** What the memlock limit leaves for pools, since queues are locked too. */
    private long lockable(int rank, int rail) {
        NodeInventory inventory = requireNonNull(peers.get(rank).inventory);
        return inventory.memlockBytes() == null || isSharedMemory(inventory.adapters().get(rail))
                ? Long.MAX_VALUE
                : inventory.memlockBytes() / 4 * 3;
    }

    private Duration runLimit(List<Flow> flows) {
        TestSpec any = flows.getFirst().test();
        return any.settings().has(Flags.DURATION)
                ? stepLimit.plus(any.settings().get(Flags.DURATION))
                : NO_LIMIT;
    }

    @Override
    public Map<Integer, List<Map<String, Long>>> counters() {
        var counters = new TreeMap<Integer, List<Map<String, Long>>>();
        coordinator
                .ask(
                        peers.stream().filter(peer -> peer.inventory != null).toList(),
                        _ -> new Message.ReadCounters(),
                        Message.Counters.class,
                        stepLimit)
                .forEach((peer, answer) -> counters.put(peer.rank, answer.rails()));
        counters.values().removeIf(rails -> rails.size() != coordinator.terms.rails());
        return counters;
    }

    @Override
    public List<PairTest> otherDamage() {
        var samples = new ArrayList<>(coordinator.warmUpDamage);
        coordinator.warmUpDamage.clear();
        for (Flow flow : withoutReport) {
            PairResult damage = coordinator.takeServedDamage(flow.server(), flow.rail());
            if (damage != null) {
                samples.add(new PairTest(flow, damage));
            }
        }
        return samples;
    }
}
