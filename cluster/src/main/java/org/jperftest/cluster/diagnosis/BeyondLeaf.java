package org.jperftest.cluster.diagnosis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.result.Suspect.Way;
import org.jperftest.cluster.topology.Branch;
import org.jperftest.cluster.topology.Topology;

/**
 * A port that is slow only with other leaves is sound. InfiniBand routes by the destination's LID,
 * so all traffic to one port may share a bad link.
 */
final class BeyondLeaf {
    private BeyondLeaf() {}

    /** The path to blame in the place of a slow node, if its own leaf clears it. */
    static Optional<Finding> of(Diagnosis.Context context, Finding found, List<Judged> tests) {
        int node = found.nodes().getFirst();
        int rail = found.rails().getFirst();
        Topology topology = context.topology();
        Branch leaf = topology.leaf(node, rail);
        if ((found.fault() != Fault.SLOW && found.fault() != Fault.INTERMITTENT) || leaf == null) {
            return Optional.empty();
        }
        Map<Boolean, List<Judged>> inLeaf =
                tests.stream()
                        .filter(
                                test ->
                                        (found.direction() != Way.RECEIVING && test.from() == node)
                                                || (found.direction() != Way.SENDING
                                                        && test.to() == node))
                        .collect(
                                partitioningBy(
                                        test -> topology.sameLeaf(rail, test.from(), test.to())));
        List<Judged> near = requireNonNull(inLeaf.get(true));
        List<Judged> far = requireNonNull(inLeaf.get(false));
        if (near.size() < 2
                || 10 * PairGraph.bad(near) > near.size()
                || 10 * PairGraph.bad(far) < 9 * far.size()
                || found.severity() < 1 + 2 * context.options().tolerance()) {
            return Optional.empty();
        }
        String name = context.fabric().nodes().get(node).name();
        return Optional.of(
                new Finding(
                        Kind.PATH,
                        found.nodes(),
                        found.rails(),
                        Fault.SLOW,
                        found.direction(),
                        found.evidence() + " Within " + leaf + " the port is sound.",
                        found.example(),
                        found.severity(),
                        new Blame(
                                leaf.switches(),
                                "the path between %s and the leaves other than %s"
                                        .formatted(name, leaf),
                                flow -> !topology.sameLeaf(rail, flow.from(), flow.to()))));
    }
}
