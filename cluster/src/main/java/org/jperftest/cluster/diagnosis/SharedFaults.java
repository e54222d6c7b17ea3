package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.topology.Branch;
import org.jperftest.cluster.topology.Topology;

/** Blames on a switch what nearly all of its ports have in common. */
final class SharedFaults {
    private final Diagnosis.Context context;
    private final Topology topology;
    private final List<Finding> alike;
    private final int rail;
    private final Set<Integer> affected;

    private SharedFaults(Diagnosis.Context context, List<Finding> alike) {
        this.context = context;
        this.alike = alike;
        topology = context.topology();
        rail = alike.getFirst().rails().getFirst();
        affected = alike.stream().flatMap(found -> found.nodes().stream()).collect(toSet());
    }

    /** A host that is gone or overloaded is so by itself, and a class is slow wherever it is. */
    static boolean mayBeShared(Finding found) {
        return (found.kind() == Kind.NODE || found.kind() == Kind.GROUP)
                && switch (found.fault()) {
                    case MISSING, NO_DEVICE, SLOW_WHEN_BUSY, BELOW_PORT, WRONG_RAIL -> false;
                    default -> true;
                };
    }

    /**
     * A finding for each switch that accounts for some of these.
     *
     * @param alike findings of one fault, or of one test's figures
     */
    static List<Finding> of(Diagnosis.Context context, List<Finding> alike) {
        return alike.isEmpty() ? List.of() : new SharedFaults(context, alike).find();
    }

    private List<Finding> find() {
        if (isMostOf(IntStream.range(0, context.fabric().nodes().size()).boxed().toList())) {
            return List.of();
        }
        var shared = new ArrayList<Branch>();
        for (Branch branch : topology.branches()) {
            if (shared.stream().noneMatch(above -> above.holds(branch)) && isShared(branch)) {
                shared.add(branch);
            }
        }
        return shared.stream().map(this::finding).toList();
    }

    /** Near the tolerance, a port or two of a slow switch pass by chance. */
    private boolean isMostOf(List<Integer> nodes) {
        long bad = nodes.stream().filter(affected::contains).count();
        long good =
                nodes.stream()
                        .filter(
                                node ->
                                        !affected.contains(node)
                                                && context.fabric().usable(node, rail))
                        .count();
        return bad > 3 * good;
    }

    private boolean isShared(Branch branch) {
        List<Integer> nodes = topology.nodes(branch, rail);
        return nodes.stream().filter(affected::contains).count() > 1
                && nodes.stream()
                        .collect(groupingBy(node -> requireNonNull(topology.leaf(node, rail))))
                        .values()
                        .stream()
                        .allMatch(this::isMostOf);
    }

    private Finding finding(Branch branch) {
        List<Integer> nodes = topology.nodes(branch, rail);
        List<Finding> own =
                alike.stream()
                        .filter(found -> !Collections.disjoint(found.nodes(), nodes))
                        .sorted(comparingDouble(Finding::severity))
                        .toList();
        // A group is fine within itself, so its fault lies on the way out.
        Optional<Finding> group =
                own.stream()
                        .filter(found -> found.kind() == Kind.GROUP && found.direction() != null)
                        .findFirst();
        Finding typical = group.orElse(own.get((own.size() - 1) / 2));
        List<Branch> rest =
                topology.branches().stream()
                        .filter(
                                other ->
                                        !branch.holds(other)
                                                && !other.holds(branch)
                                                && !topology.nodes(other, rail).isEmpty())
                        .toList();
        boolean onlyTwo =
                group.isPresent()
                        && !rest.isEmpty()
                        && rest.stream().allMatch(rest.getFirst()::holds);
        String example = context.fabric().nodes().get(typical.nodes().getFirst()).name();
        return new Finding(
                Kind.SWITCH,
                onlyTwo
                        ? Stream.concat(
                                        nodes.stream(),
                                        topology.nodes(rest.getFirst(), rail).stream())
                                .toList()
                        : nodes,
                own.stream().flatMap(found -> found.rails().stream()).distinct().sorted().toList(),
                typical.fault(),
                onlyTwo ? null : typical.direction(),
                group.isPresent()
                        ? "the ports of %s are fine with each other. With the rest, %s"
                                .formatted(branch, typical.evidence())
                        : "%d of its %d ports show it. On %s: %s"
                                .formatted(
                                        nodes.stream().filter(affected::contains).count(),
                                        nodes.size(),
                                        example,
                                        typical.evidence()),
                typical.example(),
                typical.severity(),
                onlyTwo
                        ? Blame.between(topology, branch, rest.getFirst(), rail)
                        : Blame.ofSwitch(topology, branch, rail, group.isPresent()));
    }

    /** Puts the switches in the place of their nodes, for the faults that have no degree. */
    static void replace(Diagnosis.Context context, KnownFaults findings) {
        Function<Finding, List<Object>> key =
                found ->
                        List.of(
                                found.fault(),
                                found.example() == null ? "" : found.example().test(),
                                found.fault() == Fault.INTERMITTENT ? "" : found.rails());
        for (List<Finding> alike :
                findings.all().stream()
                        .filter(found -> mayBeShared(found) && !found.fault().comparesFigures())
                        .collect(groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                        .values()) {
            List<Finding> shared = of(context, alike);
            Set<Integer> behind =
                    shared.stream().flatMap(found -> found.nodes().stream()).collect(toSet());
            findings.remove(
                    alike.stream().filter(found -> behind.containsAll(found.nodes())).toList());
            shared.forEach(findings::add);
        }
    }
}
