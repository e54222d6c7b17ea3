package org.jperftest.cluster.diagnosis;

import java.util.List;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.result.Suspect;
import org.jspecify.annotations.Nullable;

/**
 * One fault of a node, link, group, switch or path.
 *
 * @param rails those that show it
 * @param example a test that shows it, for the user to repeat
 * @param severity how many times worse it is than it should be; 1 if that has no measure
 */
record Finding(
        Suspect.Kind kind,
        List<Integer> nodes,
        List<Integer> rails,
        Fault fault,
        Suspect.@Nullable Way direction,
        String evidence,
        @Nullable Flow example,
        double severity,
        @Nullable Blame blame) {
    Finding(
            Suspect.Kind kind,
            List<Integer> nodes,
            List<Integer> rails,
            Fault fault,
            Suspect.@Nullable Way direction,
            String evidence,
            @Nullable Flow example,
            double severity) {
        this(kind, nodes, rails, fault, direction, evidence, example, severity, null);
    }

    /** A fault that takes no test to show. */
    static Finding ofNode(
            int node, List<Integer> rails, Fault fault, String evidence, double severity) {
        return new Finding(
                Suspect.Kind.NODE, List.of(node), rails, fault, null, evidence, null, severity);
    }
}
