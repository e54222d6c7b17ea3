package org.jperftest.cluster.plan;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.reverseOrder;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.NodeInventory.State;
import org.jperftest.result.Failure;

/**
 * Decides, over all nodes, which ports are the fabric and which rail each is on. Left to itself, a
 * node whose port is down would just offer one port fewer.
 */
public final class FabricChoice {
    /**
     * A node's ports, all still among its inventory's other ports.
     *
     * @param withRankZero whether it is on rank 0's host
     */
    public record Offer(NodeInventory inventory, DeviceWishes wishes, boolean withRankZero) {
        List<Port> allowed() {
            return inventory.otherPorts().stream()
                    .filter(port -> wishes.allows(port) && !port.inSharedMemory())
                    .toList();
        }
    }

    private final List<Offer> offers;
    private final IdentityHashMap<Offer, List<Port>> rails = new IdentityHashMap<>();

    private FabricChoice(List<Offer> offers) {
        this.offers = offers;
        offers.forEach(offer -> rails.put(offer, new ArrayList<>()));
    }

    /** Each node's inventory, with an entry for every rail. */
    public static List<NodeInventory> of(List<Offer> offers) {
        var choice = new FabricChoice(offers);
        offers.stream().filter(offer -> offer.wishes().namesEach()).forEach(choice::addNamed);
        choice.find(offers.stream().filter(offer -> !offer.wishes().namesEach()).toList());
        choice.pad();
        choice.dropRailsOfOneNode();
        return offers.stream().map(choice::inventory).toList();
    }

    private List<Port> railsOf(Offer offer) {
        return requireNonNull(rails.get(offer));
    }

    private void addNamed(Offer offer) {
        int number = requireNonNullElse(offer.wishes().port(), 1);
        for (String name : offer.wishes().devices()) {
            Port port =
                    offer.inventory().otherPorts().stream()
                            .filter(own -> own.device().equals(name))
                            .filter(
                                    own ->
                                            own.state() == State.MISSING
                                                    || offer.wishes().allows(own))
                            .max(comparing(Port::usable))
                            .orElseGet(
                                    () ->
                                            Port.missing(
                                                    name, number, null, lacks(offer, "such port")));
            boolean isolated = port.inSharedMemory() && !offer.withRankZero();
            railsOf(offer)
                    .add(isolated ? port.withProblem("shm0 does not reach rank 0's host.") : port);
        }
    }

    private void find(List<Offer> open) {
        if (offers.stream()
                .allMatch(
                        offer ->
                                offer.withRankZero()
                                        && offer.inventory().otherPorts().stream()
                                                .allMatch(Port::inSharedMemory))) {
            open.stream()
                    .filter(offer -> offer.wishes().devices().isEmpty())
                    .forEach(offer -> railsOf(offer).addAll(offer.inventory().otherPorts()));
            if (open.stream().allMatch(offer -> offer.wishes().devices().isEmpty())) {
                return;
            }
        }
        List<Port> all = open.stream().flatMap(offer -> offer.allowed().stream()).toList();
        if (open.stream().allMatch(offer -> offer.wishes().devices().isEmpty())) {
            boolean infiniBand = isInfiniBand(all);
            addLayer(open, infiniBand, !infiniBand);
            return;
        }
        open.stream()
                .flatMap(offer -> offer.wishes().devices().stream())
                .distinct()
                .forEach(entry -> requireMatch(entry, all));
        // Ports of two link layers do not reach each other, so each has rails of its own.
        List<Port> used =
                all.stream().anyMatch(Port::usable)
                        ? all.stream().filter(Port::usable).toList()
                        : all;
        used.stream()
                .map(Port::onInfiniBand)
                .distinct()
                .sorted(reverseOrder())
                .forEach(infiniBand -> addLayer(open, infiniBand, false));
    }

    /**
     * InfiniBand ports that are all down still count, or a dead fabric would pass on the management
     * network. The exception is a few spare ones beside more Ethernet ports.
     */
    private static boolean isInfiniBand(List<Port> all) {
        List<Port> infiniBand = all.stream().filter(Port::onInfiniBand).toList();
        return infiniBand.stream().anyMatch(port -> port.state() != State.DOWN)
                || (!infiniBand.isEmpty()
                        && infiniBand.size() >= all.stream().filter(Port::usable).count());
    }

    private static void requireMatch(String entry, List<Port> all) {
        if (all.stream().noneMatch(port -> DeviceWishes.matches(entry, port))) {
            throw Failure.usage(
                    "No node has a port that -d " + Text.plain(entry) + " matches.",
                    "see `jperftest devices` on a node, or leave -d out.");
        }
    }

    private void addLayer(List<Offer> open, boolean infiniBand, boolean onlyFastest) {
        int first = open.stream().mapToInt(offer -> railsOf(offer).size()).max().orElse(0);
        Function<Offer, List<Port>> candidates =
                offer ->
                        offer.allowed().stream()
                                .filter(
                                        port ->
                                                port.state() != State.MISSING
                                                        && port.onInfiniBand() == infiniBand)
                                .toList();
        for (List<Offer> alike : classes(open, candidates)) {
            var layout = new RailLayout(alike.stream().map(candidates).toList(), onlyFastest);
            for (Offer offer : alike) {
                List<Port> own = candidates.apply(offer);
                List<Port> found = railsOf(offer);
                found.addAll(Collections.nCopies(first - found.size(), Port.NOT_FITTED));
                found.addAll(
                        layout.match(
                                own,
                                own.isEmpty()
                                        ? lacks(offer, infiniBand ? "InfiniBand port" : "RDMA port")
                                        : "Other nodes with its adapters have this port."));
            }
        }
    }

    /**
     * The nodes, by the models of their adapters. A node without a like may have lost an adapter or
     * had one replaced, so it joins the largest class with which it shares a model.
     */
    private static Collection<List<Offer>> classes(
            List<Offer> open, Function<Offer, List<Port>> candidates) {
        var classes = new LinkedHashMap<Set<String>, List<Offer>>();
        for (Offer offer : open) {
            Set<String> models =
                    candidates.apply(offer).stream()
                            .map(port -> String.valueOf(port.model()))
                            .collect(toSet());
            classes.computeIfAbsent(models, _ -> new ArrayList<>()).add(offer);
        }
        for (Set<String> models : List.copyOf(classes.keySet())) {
            if (models.isEmpty() || requireNonNull(classes.get(models)).size() == 1) {
                classes.entrySet().stream()
                        .filter(other -> !other.getKey().equals(models))
                        .filter(
                                other ->
                                        models.isEmpty()
                                                || !Collections.disjoint(models, other.getKey()))
                        .map(Map.Entry::getValue)
                        .max(comparingInt(List::size))
                        .ifPresent(larger -> larger.addAll(requireNonNull(classes.remove(models))));
            }
        }
        return classes.values();
    }

    private static String lacks(Offer offer, String what) {
        List<Port> ports = offer.inventory().otherPorts();
        if (ports.stream().allMatch(Port::inSharedMemory)) {
            return "It has only shm0, which reaches no other host's adapter. `jperftest devices`"
                    + " there says why.";
        }
        return ports.stream()
                .map(
                        port ->
                                port.name()
                                        + " ("
                                        + requireNonNullElse(port.linkLayer(), port.problem())
                                        + ")")
                .collect(joining(", ", "It has no " + what + ", only ", "."));
    }

    private void pad() {
        int most = rails.values().stream().mapToInt(List::size).max().orElse(0);
        rails.values()
                .forEach(
                        own -> own.addAll(Collections.nCopies(most - own.size(), Port.NOT_FITTED)));
    }

    /** Such a port has nothing to be tested with. */
    private void dropRailsOfOneNode() {
        for (int rail = offers.size() < 2 ? 0 : railsOf(offers.getFirst()).size() - 1;
                rail > 0;
                rail--) {
            int position = rail;
            if (rails.values().stream().filter(own -> own.get(position).fitted()).count() < 2) {
                rails.values().forEach(own -> own.remove(position));
            }
        }
    }

    private NodeInventory inventory(Offer offer) {
        List<Port> fabric = railsOf(offer);
        return offer.inventory()
                .with(
                        fabric,
                        offer.inventory().otherPorts().stream()
                                .filter(port -> !port.inSharedMemory() && !fabric.contains(port))
                                .toList());
    }
}
