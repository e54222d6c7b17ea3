package org.jperftest.cluster.report;

import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.ClusterResult.NodeResult;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.TestSummary;

/**
 * Matches the rails of two results by their devices. A run on one adapter has it as rail 0, and a
 * run on all of them may have it anywhere.
 */
final class RailMatch {
    private RailMatch() {}

    /** The baseline, with each rail under the number that its device has in the candidate. */
    static ClusterResult renumbered(ClusterResult baseline, ClusterResult candidate) {
        List<String> then = devices(baseline);
        List<String> now = devices(candidate);
        // Where all devices have other names, as after a change of udev's rules, position is left.
        if (then.equals(now) || (then.size() == now.size() && Collections.disjoint(then, now))) {
            return baseline;
        }
        IntUnaryOperator place =
                rail ->
                        now.contains(then.get(rail))
                                ? now.indexOf(then.get(rail))
                                : now.size() + rail;
        return new ClusterResult(
                baseline.format(),
                baseline.tool(),
                baseline.passed(),
                baseline.partial(),
                baseline.exitCode(),
                baseline.version(),
                baseline.startedAt(),
                baseline.pattern(),
                baseline.tolerancePercent(),
                baseline.settings(),
                baseline.coverage(),
                baseline.suspects(),
                baseline.healthy(),
                baseline.suspectNodes(),
                baseline.behindSuspectSwitches(),
                baseline.notices(),
                baseline.tests().stream()
                        .map(test -> test.onRail(place.applyAsInt(test.rail())))
                        .toList(),
                baseline.loads(),
                baseline.probes(),
                baseline.bisection(),
                baseline.burnIn(),
                baseline.topology(),
                baseline.differences(),
                baseline.rounds(),
                baseline.nodes().stream()
                        .map(node -> renumbered(node, place, now.size() + then.size()))
                        .toList(),
                baseline.pairs().stream().map(pair -> renumbered(pair, place)).toList(),
                baseline.retests(),
                baseline.otherTests(),
                baseline.earlierTests());
    }

    private static PairResult renumbered(PairResult pair, IntUnaryOperator place) {
        int rail = place.applyAsInt(pair.rail());
        return pair.between(
                pair.test(),
                rail,
                pair.from(),
                pair.to(),
                pair.flowLabel(),
                pair.expected(),
                pair.grade());
    }

    private static NodeResult renumbered(NodeResult node, IntUnaryOperator place, int rails) {
        NodeInventory inventory = node.inventory();
        if (inventory == null) {
            return node;
        }
        var ports = new ArrayList<>(Collections.nCopies(rails, Port.NOT_FITTED));
        for (int rail = 0; rail < inventory.adapters().size(); rail++) {
            ports.set(place.applyAsInt(rail), inventory.adapters().get(rail));
        }
        return new NodeResult(
                node.name(),
                node.rank(),
                node.healthy(),
                node.absence(),
                inventory.with(ports, inventory.otherPorts()),
                node.counters());
    }

    private static List<String> devices(ClusterResult result) {
        return List.copyOf(
                result.tests().stream()
                        .collect(
                                toMap(
                                        TestSummary::rail,
                                        test -> String.valueOf(test.device()),
                                        (one, _) -> one,
                                        TreeMap::new))
                        .values());
    }
}
