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

/**
 * The verdict as JUnit XML: one case for the whole, and one for each node and each suspect switch
 * or path.
 */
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
        for (Suspect suspect : result.suspects()) {
            if (!suspect.blamesHosts()) {
                cases.add(
                        new Case(
                                suspect.headline(),
                                state(suspect.symptom().status().code()),
                                suspect.headline() + ": " + suspect.evidence()));
            }
        }
        Map<String, List<Suspect>> suspectsOf = result.suspectsByNode();
        for (ClusterResult.NodeResult node : result.nodes()) {
            List<Suspect> all = suspectsOf.getOrDefault(node.name(), List.of());
            List<Suspect> own = all.stream().filter(Suspect::blamesHosts).toList();
            if (!own.isEmpty()) {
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
                        new Case(
                                node.name(),
                                State.SKIPPED,
                                all.isEmpty()
                                        ? "Not all of its ports were tested."
                                        : "Not cleared, since " + all.getFirst().headline() + "."));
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
