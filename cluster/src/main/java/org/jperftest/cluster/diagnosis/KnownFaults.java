package org.jperftest.cluster.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.result.Suspect.Kind;

/** What has been found so far, and which tests that accounts for. */
final class KnownFaults {
    private final List<Finding> all = new ArrayList<>();

    /** By node, for the findings that it is part of. */
    private final Map<Integer, List<Entry>> byNode = new HashMap<>();

    private record Entry(Finding finding, Set<Integer> nodes) {
        boolean explains(Flow flow) {
            boolean inside = nodes.contains(flow.from()) && nodes.contains(flow.to());
            return finding.rails().contains(flow.rail())
                    && switch (finding.kind()) {
                        case NODE -> true;
                        case LINK -> inside;
                        case GROUP -> !inside || finding.direction() == null;
                        case SWITCH, PATH -> requireNonNull(finding.blame()).affects().test(flow);
                    };
        }
    }

    void add(Finding finding) {
        all.add(finding);
        var entry = new Entry(finding, Set.copyOf(finding.nodes()));
        finding.nodes()
                .forEach(node -> byNode.computeIfAbsent(node, _ -> new ArrayList<>()).add(entry));
    }

    void remove(List<Finding> findings) {
        Set<Finding> gone = Set.copyOf(findings);
        all.removeIf(gone::contains);
        byNode.values()
                .forEach(entries -> entries.removeIf(entry -> gone.contains(entry.finding())));
    }

    /** Those that the action adds. */
    List<Finding> addedBy(Runnable action) {
        int before = all.size();
        action.run();
        return List.copyOf(all.subList(before, all.size()));
    }

    boolean blamesSwitches() {
        return all.stream().anyMatch(found -> found.blame() != null);
    }

    /** Whether a finding of this sort accounts for the test being bad. */
    boolean explain(Flow flow, Predicate<Finding> sort) {
        return explain(flow.from(), flow, sort) || explain(flow.to(), flow, sort);
    }

    private boolean explain(int node, Flow flow, Predicate<Finding> sort) {
        for (Entry entry : byNode.getOrDefault(node, List.of())) {
            if (entry.explains(flow) && sort.test(entry.finding())) {
                return true;
            }
        }
        return false;
    }

    /** A node that is slow at times is so on whichever port it happens to hit. */
    boolean explain(Flow flow) {
        return explain(flow, _ -> true) || hasIntermittentNode(flow);
    }

    /** A link that stalled in its retests too may still be one of many at a node that does. */
    boolean explainForGood(Flow flow) {
        return explain(
                        flow,
                        found -> found.kind() != Kind.LINK || found.fault() != Fault.INTERMITTENT)
                || hasIntermittentNode(flow);
    }

    private boolean hasIntermittentNode(Flow flow) {
        return isIntermittent(flow.from()) || isIntermittent(flow.to());
    }

    private boolean isIntermittent(int node) {
        return of(node).anyMatch(
                        found -> found.kind() == Kind.NODE && found.fault() == Fault.INTERMITTENT);
    }

    Stream<Finding> of(int node) {
        return byNode.getOrDefault(node, List.of()).stream().map(Entry::finding);
    }

    /** All but the links that only showed one pair of a bad node. */
    List<Finding> all() {
        return all.stream()
                .filter(
                        found ->
                                found.kind() != Kind.LINK
                                        || found.nodes().stream()
                                                .noneMatch(node -> isFaultOf(node, found)))
                .toList();
    }

    private boolean isFaultOf(int node, Finding link) {
        boolean ofDegree = link.fault().comparesFigures() || link.fault() == Fault.INTERMITTENT;
        return (ofDegree && isIntermittent(node))
                || of(node).anyMatch(
                                other ->
                                        other.kind() == Kind.NODE
                                                && other.fault().symptom == link.fault().symptom
                                                && other.rails().containsAll(link.rails()));
    }
}
