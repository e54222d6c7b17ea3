package org.jperftest.cluster.plan;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.result.NodeInventory.Port;

/** The fabric ports that each node of one class should have, in the order of their rails. */
public final class RailLayout {
    private static final Comparator<Port> BY_NAME =
            comparing(Port::name, HostList.IN_NUMERIC_ORDER);

    private final double leastRate;
    private final List<Port> usual;

    /**
     * @param nodes each node's ports of the fabric's link layer, in any state
     * @param onlyFastest whether slower ports are another network
     */
    RailLayout(List<List<Port>> nodes, boolean onlyFastest) {
        leastRate = onlyFastest ? reachedByTwo(nodes.stream().mapToDouble(RailLayout::fastest)) : 0;
        List<List<Port>> working =
                nodes.stream().map(own -> own.stream().filter(this::isFabric).toList()).toList();
        boolean any = working.stream().anyMatch(own -> !own.isEmpty());
        usual = usualPorts(any ? working : nodes);
    }

    /** The highest value that two nodes have; of one or two nodes, the highest. */
    public static double reachedByTwo(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return sorted.length == 0 ? 0 : sorted[sorted.length - (sorted.length > 2 ? 2 : 1)];
    }

    private static double fastest(List<Port> ports) {
        return ports.stream()
                .filter(Port::usable)
                .mapToDouble(Port::portGigabitsPerSecond)
                .max()
                .orElse(0);
    }

    private boolean isFabric(Port port) {
        return port.usable() && port.portGigabitsPerSecond() >= leastRate;
    }

    /**
     * The commonest names: as many as two nodes have ports, or more if the nodes lack different
     * ones. Never more than any one node has, since names may differ with the slot.
     */
    private static List<Port> usualPorts(List<List<Port>> nodes) {
        Collection<List<Port>> byName =
                nodes.stream().flatMap(List::stream).collect(groupingBy(Port::name)).values();
        long shared = byName.stream().filter(holders -> holders.size() > 1).count();
        int most = nodes.stream().mapToInt(List::size).max().orElse(0);
        long count =
                Math.max(
                        (long) reachedByTwo(nodes.stream().mapToDouble(List::size)),
                        Math.min(shared, most));
        return byName.stream()
                .sorted(
                        Comparator.<List<Port>>comparingInt(holders -> -holders.size())
                                .thenComparing(List::getFirst, BY_NAME))
                .limit(Math.max(1, count))
                .map(RailLayout::inUsualSlot)
                .sorted(BY_NAME)
                .toList();
    }

    private static Port inUsualSlot(List<Port> ofOneName) {
        var bySlot = ofOneName.stream().collect(groupingBy(RailLayout::slot));
        return Collections.max(bySlot.values(), comparingInt(List::size)).getFirst();
    }

    private static String slot(Port port) {
        return port.pciAddress() + "/" + port.port();
    }

    /**
     * One node's port on each rail.
     *
     * @param problem what to say of a port that it lacks
     */
    List<Port> match(List<Port> own, String problem) {
        if (usual.isEmpty()) {
            return List.of(Port.missing("", 0, null, problem));
        }
        // When an adapter vanishes, the kernel gives its name to the next. Slots stay as they are.
        Set<String> slots = usual.stream().map(RailLayout::slot).collect(toSet());
        List<Port> working = own.stream().filter(this::isFabric).sorted(BY_NAME).toList();
        boolean bySlot =
                slots.size() == usual.size()
                        && usual.stream().allMatch(port -> port.pciAddress() != null)
                        && working.stream().map(RailLayout::slot).allMatch(slots::contains);
        Function<Port, String> key = bySlot ? RailLayout::slot : Port::name;
        Set<String> keys = usual.stream().map(key).collect(toSet());
        Iterator<Port> spare =
                working.stream().filter(port -> !keys.contains(key.apply(port))).iterator();
        var rails = new ArrayList<Port>();
        for (Port wanted : usual) {
            Port none = Port.missing(wanted.device(), wanted.port(), wanted.pciAddress(), problem);
            Port same =
                    own.stream()
                            .filter(port -> key.apply(port).equals(key.apply(wanted)))
                            .findFirst()
                            .orElse(none);
            rails.add(!isFabric(same) && spare.hasNext() ? spare.next() : same);
        }
        return rails;
    }
}
