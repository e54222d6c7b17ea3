package org.jperftest.cluster.control;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jperftest.cluster.plan.DeviceWishes;
import org.jperftest.cluster.plan.FabricChoice;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jspecify.annotations.Nullable;

/** The ranks of one node, which share out its ports. */
final class NodeRanks {
    final String name;
    final @Nullable String host;
    final List<Rank> ranks;

    /** By rail: the rank that has the port open, and the port number at which it serves. */
    final Map<Integer, Rank> owners = new TreeMap<>();

    final Map<Integer, Integer> servers = new HashMap<>();
    @Nullable NodeInventory inventory;

    private final Map<Rank, Message.Surveyed> surveys = new LinkedHashMap<>();

    private NodeRanks(
            String name, @Nullable String host, List<Rank> ranks, Map<Rank, Message.Surveyed> all) {
        this.name = name;
        this.host = host;
        this.ranks = ranks;
        ranks.stream()
                .filter(all::containsKey)
                .forEach(rank -> surveys.put(rank, requireNonNull(all.get(rank))));
    }

    /**
     * Ranks of one name are one node. If that would leave no second node, as with --local, each
     * rank is a node of its own.
     *
     * @param scheduled whether a scheduler knows the hosts by these names
     */
    static List<NodeRanks> of(
            List<Rank> peers, Map<Rank, Message.Surveyed> surveys, boolean scheduled) {
        boolean oneHost =
                peers.stream().filter(peer -> peer.named).map(peer -> peer.name).distinct().count()
                                == 1
                        && peers.stream().filter(peer -> peer.named).count() > 1;
        var byName = new LinkedHashMap<String, List<Rank>>();
        for (Rank peer : peers) {
            String name = oneHost && peer.named ? peer.name + "-" + peer.rank : peer.name;
            byName.computeIfAbsent(name, _ -> new ArrayList<>()).add(peer);
        }
        var nodes = new ArrayList<NodeRanks>();
        byName.forEach(
                (name, ranks) -> {
                    Rank first = ranks.getFirst();
                    String host = scheduled ? first.name : name;
                    nodes.add(new NodeRanks(name, first.named ? host : null, ranks, surveys));
                });
        return nodes;
    }

    /** The ports that any of its ranks sees. Empty if none has answered. */
    Optional<FabricChoice.Offer> offer() {
        if (surveys.isEmpty()) {
            return Optional.empty();
        }
        var ports = new LinkedHashMap<String, Port>();
        for (Message.Surveyed survey : surveys.values()) {
            survey.inventory()
                    .otherPorts()
                    .forEach(
                            port ->
                                    ports.merge(
                                            port.name(),
                                            port,
                                            (one, other) -> one.usable() ? one : other));
        }
        List<DeviceWishes> wishes =
                surveys.values().stream().map(Message.Surveyed::wishes).distinct().toList();
        List<String> devices =
                wishes.stream()
                        .flatMap(own -> own.devices().stream())
                        .distinct()
                        .limit(DeviceWishes.MOST_NAMES)
                        .toList();
        var first = surveys.entrySet().iterator().next();
        return Optional.of(
                new FabricChoice.Offer(
                        first.getValue().inventory().with(List.of(), List.copyOf(ports.values())),
                        wishes.size() == 1
                                ? wishes.getFirst()
                                : new DeviceWishes(devices, wishes.getFirst().port()),
                        first.getKey().isWithRankZero()));
    }

    /** Gives each port that works to the rank with the fewest, of those that can and may use it. */
    void shareOut(NodeInventory chosen) {
        inventory = chosen;
        for (int rail = 0; rail < chosen.adapters().size(); rail++) {
            if (port(rail).usable()) {
                owners.put(rail, ownerFor(port(rail)));
            }
        }
    }

    private Rank ownerFor(Port port) {
        var able = new ArrayList<Rank>();
        var named = new ArrayList<Rank>();
        surveys.forEach(
                (rank, survey) -> {
                    if (survey.offers(port)) {
                        (survey.wishes().allows(port) ? named : able).add(rank);
                    }
                });
        return Collections.min(
                named.isEmpty() ? able : named,
                comparingInt(rank -> Collections.frequency(owners.values(), rank)));
    }

    /** By rail, the names of the ports that this rank is to open. */
    Map<Integer, String> portsOf(Rank rank) {
        return owners.keySet().stream()
                .filter(rail -> owner(rail).equals(rank))
                .collect(toMap(rail -> rail, rail -> port(rail).name()));
    }

    void opened(Rank rank, Message.Opened answer) {
        var ports = new ArrayList<>(requireNonNull(inventory).adapters());
        for (int rail : portsOf(rank).keySet()) {
            Integer server = answer.servers().get(rail);
            if (server != null) {
                servers.put(rail, server);
                ports.set(rail, port(rail).withMemory(answer.gpus().get(rail)));
            } else {
                ports.set(
                        rail,
                        port(rail)
                                .withProblem(
                                        answer.problems().getOrDefault(rail, "It did not open.")));
            }
        }
        inventory = inventory.with(ports, inventory.otherPorts());
    }

    Rank owner(int rail) {
        return requireNonNull(owners.get(rail));
    }

    Port port(int rail) {
        return requireNonNull(inventory).adapters().get(rail);
    }
}
