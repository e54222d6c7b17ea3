package org.jperftest.cluster.run;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.result.Memory;
import org.jperftest.result.Validation;

/**
 * What a run on GPU memory has seen that makes no suspect, and that a pair's own output would say.
 */
final class GpuNotes {
    private GpuNotes() {}

    static List<String> of(List<NodeState> nodes, List<PairTest> tests) {
        var notes = new ArrayList<String>();
        List<String> far =
                nodes.stream().filter(GpuNotes::usesFarGpu).map(NodeState::name).toList();
        if (!far.isEmpty()) {
            notes.add(
                    "On "
                            + HostList.compress(far)
                            + " a port used a GPU on another socket, which can halve its rate,"
                            + " although one is nearer. Fix: give --use_cuda auto.");
        }
        long late =
                tests.stream()
                        .map(test -> test.result().validation())
                        .filter(Objects::nonNull)
                        .map(Validation::late)
                        .filter(Objects::nonNull)
                        .mapToLong(Long::longValue)
                        .sum();
        if (late > 0) {
            notes.add(
                    String.format(
                            Locale.ROOT,
                            "%,d messages became visible in GPU memory only after their completion,"
                                    + " and were sound then.",
                            late));
        }
        return notes;
    }

    private static boolean usesFarGpu(NodeState node) {
        return node.inventory() != null
                && node.inventory().adapters().stream()
                        .map(NodeInventory.Port::memory)
                        .filter(Objects::nonNull)
                        .anyMatch(Memory::farWithoutNeed);
    }
}
