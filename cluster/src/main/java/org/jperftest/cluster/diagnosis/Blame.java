package org.jperftest.cluster.diagnosis;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.topology.Branch;
import org.jperftest.cluster.topology.Topology;

/**
 * The switches of a finding that is no fault of its nodes.
 *
 * @param subject how the headline names them
 * @param affects the tests that it accounts for
 */
record Blame(List<String> switches, String subject, Predicate<Flow> affects) {
    static Blame ofSwitch(Topology topology, Branch branch, int rail, boolean onlyUplinks) {
        List<Branch> chain = chain(topology, branch, rail);
        List<String> names = names(chain);
        return new Blame(
                names,
                "the switch "
                        + chain.getFirst()
                        + (names.size() > chain.getFirst().switches().size()
                                ? chain.stream()
                                        .skip(1)
                                        .map(Branch::name)
                                        .collect(joining(" or ", " (or ", " above it)"))
                                : ""),
                flow -> {
                    boolean from = branch.holds(topology.leaf(flow.from(), flow.rail()));
                    boolean to = branch.holds(topology.leaf(flow.to(), flow.rail()));
                    return onlyUplinks ? from != to : from || to;
                });
    }

    /** Two branches that have only each other cannot be told apart. */
    static Blame between(Topology topology, Branch one, Branch other, int rail) {
        Blame first = ofSwitch(topology, one, rail, true);
        Blame second = ofSwitch(topology, other, rail, true);
        return new Blame(
                Stream.concat(first.switches.stream(), second.switches.stream()).toList(),
                "one of the switches %s and %s"
                        .formatted(
                                chain(topology, one, rail).getFirst(),
                                chain(topology, other, rail).getFirst()),
                first.affects.and(second.affects));
    }

    /** The branch and those below it that have all of its nodes, the lowest first. */
    static List<Branch> chain(Topology topology, Branch branch, int rail) {
        List<Integer> nodes = topology.nodes(branch, rail);
        var chain = new ArrayList<Branch>();
        for (Branch at = topology.leaf(nodes.getFirst(), rail);
                at != null && branch.holds(at);
                at = at.parent()) {
            if (topology.nodes(at, rail).size() == nodes.size()) {
                chain.add(at);
            }
        }
        return chain;
    }

    static List<String> names(Collection<Branch> branches) {
        return branches.stream().flatMap(each -> each.switches().stream()).toList();
    }
}
