package org.jperftest.cluster.diagnosis;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.topology.Branch;
import org.jperftest.cluster.topology.CablingChecks.Flaw;
import org.jperftest.cluster.topology.HostPort;
import org.jperftest.cluster.topology.Topology;

/** The flaws of the file that lie in the way of this run's ports. */
final class CablingFindings {
    private CablingFindings() {}

    static void add(Diagnosis.Context context, KnownFaults findings) {
        Topology topology = context.topology();
        var branches = new HashMap<String, Branch>();
        topology.branches()
                .forEach(branch -> branch.switches().forEach(name -> branches.put(name, branch)));
        var elsewhere = new ArrayList<String>();
        for (Flaw flaw : topology.flaws()) {
            Fault fault =
                    switch (flaw.defect()) {
                        case TRAINED_LOW ->
                                flaw.host() == null ? Fault.UPLINK_TRAINED_LOW : Fault.TRAINED_LOW;
                        case FEWER_UPLINKS -> Fault.FEWER_UPLINKS;
                        case WRONG_RAIL -> Fault.WRONG_RAIL;
                    };
            HostPort host = flaw.host();
            Branch branch = branches.get(flaw.switchName());
            if (host != null) {
                findings.add(
                        Finding.ofNode(
                                host.node(),
                                List.of(host.rail()),
                                fault,
                                flaw.evidence(),
                                flaw.severity()));
            } else if (branch == null) {
                elsewhere.add(flaw.switchName());
            } else {
                List<Integer> rails =
                        IntStream.range(0, context.fabric().rails())
                                .filter(rail -> !topology.nodes(branch, rail).isEmpty())
                                .boxed()
                                .toList();
                findings.add(
                        new Finding(
                                Kind.SWITCH,
                                rails.stream()
                                        .flatMap(rail -> topology.nodes(branch, rail).stream())
                                        .distinct()
                                        .sorted()
                                        .toList(),
                                rails,
                                fault,
                                null,
                                flaw.evidence(),
                                null,
                                flaw.severity(),
                                new Blame(
                                        List.of(flaw.switchName()),
                                        "the switch " + flaw.switchName(),
                                        Blame.ofSwitch(topology, branch, rails.getFirst(), true)
                                                .affects())));
            }
        }
        if (!elsewhere.isEmpty()) {
            context.notices()
                    .accept(
                            "The file also shows flaws at switches that have no port of this run below them: %s. --dry-run lists them."
                                    .formatted(
                                            Text.shortList(
                                                    elsewhere.stream().distinct().toList(), 4)));
        }
    }
}
