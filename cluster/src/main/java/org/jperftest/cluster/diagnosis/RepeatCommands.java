package org.jperftest.cluster.diagnosis;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.Suspect.CommandOnNode;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;

/** The two commands that repeat a suspect's test: the server's, then the client's. */
record RepeatCommands(List<NodeState> nodes) {
    private static final Duration BRIEF = Duration.ofSeconds(5);

    /** For a fault that needs time to show. */
    private static final Duration LONG = Duration.ofSeconds(60);

    List<CommandOnNode> of(Flow flow, Fault fault) {
        if (fault == Fault.SLOW_WHEN_BUSY) {
            return onAllPorts(flow);
        }
        TestSpec test = flow.labelledTest();
        boolean rare = fault == Fault.INTERMITTENT || fault == Fault.ERRORS;
        if (rare) {
            test =
                    TestSpec.of(test.settings().without(Flags.ITERATIONS, Flags.MARGIN))
                            .duration(LONG)
                            .interval(Duration.ofSeconds(1));
        } else if (!test.settings().has(Flags.ITERATIONS) && !test.settings().has(Flags.MARGIN)) {
            test = test.duration(BRIEF);
        }
        Settings flags =
                test.kind().isLatency()
                        ? test.settings()
                        : test.settings().with(Flags.GIGABITS, true);
        NodeState server = nodes.get(flow.server());
        String address = flags.hasSideChannelOverCm() ? port(flow.server(), flow).address() : null;
        return List.of(
                on(
                        flow.server(),
                        tool(flow, flow.server()),
                        words(
                                flags.only(
                                        flag ->
                                                flag.scope() == Flag.Scope.OWN
                                                        || flag.is(Flag.Trait.USES_CM))),
                        List.of("--server")),
                on(
                        flow.client(),
                        tool(flow, flow.client()),
                        words(flags),
                        List.of(requireNonNullElse(address, hostname(server)))));
    }

    /** No single pair loads an uplink. */
    List<CommandOnNode> bisection(ClusterOptions options) {
        var words = new ArrayList<>(List.of("jperftest", "cluster", "--pattern", "bisection"));
        Stream.ofNullable(options.settings().get("topology"))
                .forEach(file -> words.addAll(List.of("--topology", file)));
        return List.of(
                new CommandOnNode(
                        HostList.compress(nodes.stream().map(NodeState::name).toList()),
                        words.stream().map(Text::shellWord).collect(joining(" "))));
    }

    /** No single tool loads all ports, so this is a cluster of two. */
    private List<CommandOnNode> onAllPorts(Flow flow) {
        List<String> common =
                List.of(
                        "jperftest",
                        "cluster",
                        "--ranks",
                        "2",
                        "--coordinator",
                        hostname(nodes.get(flow.server())));
        var first =
                new ArrayList<>(
                        List.of("--rank", "0", "--together", "--test", flow.test().kind().tool()));
        first.addAll(words(flow.test().settings()));
        return List.of(
                on(flow.server(), common, devices(flow.server()), first),
                on(flow.client(), common, devices(flow.client()), List.of("--rank", "1")));
    }

    private List<String> devices(int node) {
        return List.of(
                "-d",
                requireNonNull(nodes.get(node).inventory()).adapters().stream()
                        .filter(Port::fitted)
                        .map(Port::device)
                        .distinct()
                        .collect(joining(",")));
    }

    private static String hostname(NodeState node) {
        return requireNonNull(node.inventory()).hostname();
    }

    private Port port(int node, Flow flow) {
        return requireNonNull(nodes.get(node).port(flow.rail()));
    }

    private List<String> tool(Flow flow, int node) {
        Port port = port(node, flow);
        var words =
                new ArrayList<>(
                        List.of("jperftest", flow.test().kind().tool(), "-d", port.device()));
        if (port.port() > 1) {
            words.addAll(List.of("-i", Integer.toString(port.port())));
        }
        if (port.gidIndex() != null && !flow.test().settings().get(Flags.RDMA_CM)) {
            words.addAll(List.of("-x", port.gidIndex().toString()));
        }
        return words;
    }

    private static List<String> words(Settings flags) {
        var words = new ArrayList<String>();
        new TreeMap<>(flags.text())
                .forEach(
                        (name, value) -> {
                            Flag<?> flag = requireNonNull(Flags.named(name));
                            words.add(
                                    flag.names().getLast().length() == 2
                                            ? flag.names().getLast()
                                            : flag.toString());
                            if (!flag.label().isEmpty()) {
                                words.add(value);
                            }
                        });
        return words;
    }

    private CommandOnNode on(int node, List<String> start, List<String> flags, List<String> end) {
        return new CommandOnNode(
                nodes.get(node).name(),
                Stream.of(start, flags, end)
                        .flatMap(List::stream)
                        .map(Text::shellWord)
                        .collect(joining(" ")));
    }
}
