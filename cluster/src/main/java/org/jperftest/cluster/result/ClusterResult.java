package org.jperftest.cluster.result;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * cluster.json. docs/cluster.md describes the fields.
 *
 * @param coverage absent in the files of release 0.1.0, like {@code suspectNodes}
 * @param healthy the hosts whose every port was tested and is under no suspicion, as a Slurm host
 *     list
 * @param suspectNodes the hosts of all suspects but switches and paths, likewise
 * @param behindSuspectSwitches the other hosts of those, which are neither faulty nor healthy
 * @param earlierTests those of a burn-in's earlier passes that fell short or failed. The other
 *     lists of tests are of its last whole pass
 * @param pairs the pattern's tests
 * @param retests the tests that the diagnosis asked for
 * @param otherTests the probes and their load, and the tests with all ports busy or one alone
 */
public record ClusterResult(
        int format,
        String tool,
        boolean passed,
        boolean partial,
        int exitCode,
        String version,
        String startedAt,
        String pattern,
        double tolerancePercent,
        Map<String, String> settings,
        @Nullable Coverage coverage,
        List<Suspect> suspects,
        String healthy,
        @Nullable String suspectNodes,
        @Nullable String behindSuspectSwitches,
        List<String> notices,
        List<TestSummary> tests,
        List<Load> loads,
        List<Probe> probes,
        @Nullable List<UplinkLoad> bisection,
        @Nullable BurnInSummary burnIn,
        @Nullable SwitchTree topology,
        List<Deviation> differences,
        List<Round> rounds,
        List<NodeResult> nodes,
        List<PairResult> pairs,
        List<PairResult> retests,
        List<PairResult> otherTests,
        @Nullable List<PairResult> earlierTests) {

    /** It rises only if a field's meaning changes. */
    public static final int FORMAT = 1;

    public static final String TOOL = "cluster";

    /** A file that lacks what is read from it is refused here. */
    public ClusterResult {
        requireNonNull(pattern);
        requireNonNull(settings);
        suspects = List.copyOf(suspects);
        tests = List.copyOf(tests);
        nodes = List.copyOf(nodes);
        pairs = List.copyOf(pairs);
    }

    public boolean onSoftware() {
        return nodes.stream()
                .map(NodeResult::inventory)
                .filter(Objects::nonNull)
                .flatMap(inventory -> inventory.adapters().stream())
                .anyMatch(NodeInventory.Port::software);
    }

    /** For each node that is in any, its suspects, the gravest first. */
    public Map<String, List<Suspect>> suspectsByNode() {
        var byNode = new HashMap<String, List<Suspect>>();
        for (Suspect suspect : suspects) {
            for (String node : suspect.nodes()) {
                byNode.computeIfAbsent(node, _ -> new ArrayList<>()).add(suspect);
            }
        }
        return byNode;
    }

    /** How long a round took, and how much of that its longest tests measured. */
    public record Round(double seconds, double measuringSeconds) {}

    /**
     * A node.
     *
     * @param rank the first, if it has several
     * @param healthy absent in the files of release 0.1.0
     * @param absence why it did not take part to the end
     * @param counters for each rail, the port counters that moved in the whole run
     */
    public record NodeResult(
            String name,
            int rank,
            @Nullable Boolean healthy,
            @Nullable String absence,
            @Nullable NodeInventory inventory,
            List<Map<String, Long>> counters) {
        public NodeResult {
            requireNonNull(name);
        }
    }
}
