package org.jperftest.cluster.diagnosis;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.RailLayout;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.NodeInventory.Port;

/**
 * What the inventory shows before any traffic: nodes and ports that are missing, down or trained
 * low.
 */
final class PortStates {
    private PortStates() {}

    static void judge(List<NodeState> nodes, int rails, KnownFaults findings) {
        for (int node = 0; node < nodes.size(); node++) {
            NodeState state = nodes.get(node);
            if (state.absence() != null) {
                findings.add(
                        Finding.ofNode(
                                node,
                                IntStream.range(0, rails).boxed().toList(),
                                Fault.MISSING,
                                "it " + state.absence() + ".",
                                1));
            }
            if (state.inventory() != null) {
                addUnusable(node, state.inventory().adapters(), findings);
            }
        }
        IntStream.range(0, rails).forEach(rail -> addTrainedLow(nodes, rail, findings));
    }

    private static void addUnusable(int node, List<Port> ports, KnownFaults findings) {
        boolean any =
                ports.stream()
                        .anyMatch(
                                port ->
                                        port.fitted()
                                                && port.state() != NodeInventory.State.MISSING);
        for (int rail = 0; rail < ports.size(); rail++) {
            Port port = ports.get(rail);
            if (port.fitted() && port.problem() != null) {
                Fault fault =
                        !any
                                ? Fault.NO_DEVICE
                                : port.state() == NodeInventory.State.MISSING
                                        ? Fault.MISSING
                                        : Fault.UNUSABLE;
                findings.add(Finding.ofNode(node, List.of(rail), fault, port.problem(), 1));
            }
        }
    }

    private static void addTrainedLow(List<NodeState> nodes, int rail, KnownFaults findings) {
        var byModel = new HashMap<String, Map<Integer, Double>>();
        for (int node = 0; node < nodes.size(); node++) {
            Port port = nodes.get(node).usablePort(rail).orElse(null);
            if (port != null && port.portGigabitsPerSecond() > 0) {
                byModel.computeIfAbsent(String.valueOf(port.model()), _ -> new TreeMap<>())
                        .put(node, port.portGigabitsPerSecond());
            }
        }
        for (Map<Integer, Double> rates : byModel.values()) {
            double usual =
                    RailLayout.reachedByTwo(rates.values().stream().mapToDouble(rate -> rate));
            for (var own : rates.entrySet()) {
                double rate = own.getValue();
                if (rate < usual) {
                    String evidence =
                            "its link runs at %s Gb/s, and that of its like at %s."
                                    .formatted(Text.number(rate), Text.number(usual));
                    findings.add(
                            Finding.ofNode(
                                    own.getKey(),
                                    List.of(rail),
                                    Fault.TRAINED_LOW,
                                    evidence,
                                    usual / rate));
                }
            }
        }
    }
}
