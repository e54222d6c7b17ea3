package org.jperftest.cluster.report;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.report.JUnitXml;
import org.jperftest.report.JUnitXml.Case;
import org.jperftest.report.JUnitXml.State;
import org.jperftest.result.ExitStatus;

/** The verdict as JUnit XML: one case for the whole, and one for each node. */
final class ClusterJUnit {
    private ClusterJUnit() {}

    static String xml(ClusterResult result, Duration took) {
        var text = new VerdictText(result);
        var cases = new ArrayList<Case>();
        cases.add(
                new Case(
                        "verdict",
                        state(result.exitCode()),
                        text.headline() + "\n" + String.join("\n", text.lines())));
        Map<String, List<Suspect>> suspectsOf = result.suspectsByNode();
        for (ClusterResult.NodeResult node : result.nodes()) {
            List<Suspect> own = suspectsOf.get(node.name());
            if (own != null) {
                String found =
                        own.stream()
                                .map(each -> each.headline() + ": " + each.evidence())
                                .collect(joining("\n"));
                int exitCode = own.getFirst().symptom().status().code();
                cases.add(new Case(node.name(), state(exitCode), found));
            } else if (Boolean.TRUE.equals(node.healthy())) {
                cases.add(new Case(node.name(), State.PASSED, "Healthy."));
            } else {
                cases.add(
                        new Case(node.name(), State.SKIPPED, "Not all of its ports were tested."));
            }
        }
        return JUnitXml.write(ClusterResult.TOOL, took, cases);
    }

    private static State state(int exitCode) {
        return exitCode == ExitStatus.PASSED.code()
                ? State.PASSED
                : exitCode == ExitStatus.BROKEN.code() ? State.ERROR : State.FAILURE;
    }
}
