package org.jperftest.cluster.run;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.RoundPlan;
import org.jperftest.cluster.topology.Cabling;
import org.jperftest.cluster.topology.HostPort;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.result.ExitStatus;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;

/** What the file alone shows, and what a run on all of its nodes would do. */
public final class DryRun {

    private final Cabling cabling;
    private final Topology topology;
    private final List<Integer> nodes;
    private final List<Integer> rails;

    public DryRun(Cabling cabling) {
        this.cabling = cabling;
        List<HostPort> ports = HostPort.described(cabling);
        nodes = ports.stream().map(HostPort::node).distinct().toList();
        rails =
                IntStream.rangeClosed(0, ports.stream().mapToInt(HostPort::rail).max().orElse(0))
                        .boxed()
                        .toList();
        topology = Topology.ofFile(cabling, ports, nodes.size(), rails.size());
    }

    public ExitStatus status() {
        return topology.flaws().isEmpty() ? ExitStatus.PASSED : ExitStatus.LIMIT_MISSED;
    }

    public int nodes() {
        return nodes.size();
    }

    public List<String> lines(ClusterOptions options) {
        var lines = new ArrayList<String>();
        lines.add(cabling.file() + ": " + cabling.summary());
        lines.add(
                "By the adapters' descriptions: %,d %s of up to %s"
                        .formatted(
                                nodes.size(),
                                nodes.size() == 1 ? "node" : "nodes",
                                Text.count(rails.size(), "port")));
        lines.add(plan(options));
        lines.add("");
        topology.flaws().forEach(flaw -> lines.add("SUSPECT " + flaw.evidence()));
        if (topology.flaws().isEmpty()) {
            lines.add(
                    "No link has trained below its like, no switch has fewer uplinks than its like,"
                            + " and no port is on another rail's leaf.");
        }
        lines.add("No traffic was sent.");
        return lines.stream().map(Text::plain).toList();
    }

    private String plan(ClusterOptions options) {
        var parts = new ArrayList<String>();
        long steps = (long) options.tests().size() * (options.together() ? 1 : rails.size());
        if (options.loaded()) {
            parts.add(options.pattern() + " in " + Text.count(steps, "step"));
        } else {
            var plan = new RoundPlan(options, topology, nodes, rails.size());
            steps =
                    2L
                            * (plan.count() * options.tests().size()
                                    + (plan.count() - plan.inLeaves()) * (options.paths() - 1));
            parts.add(
                    Text.count(plan.count(), "round")
                            + (plan.inLeaves() == 0
                                    ? ""
                                    : " (%d within leaves)".formatted(plan.inLeaves()))
                            + " in "
                            + Text.count(steps, "step"));
            long loading =
                    options.bisectionTest().stream()
                            .flatMap(
                                    test ->
                                            BisectionSteps.of(test, topology, rails, (_, _) -> true)
                                                    .values()
                                                    .stream())
                            .mapToLong(List::size)
                            .sum();
            parts.add(Text.count(loading, "step") + " with every uplink loaded");
            steps += loading;
        }
        Settings flags = options.tests().getFirst().settings();
        return "Plan: %s. %s%s"
                .formatted(
                        String.join(", and ", parts),
                        flags.has(Flags.DURATION)
                                ? "That measures for %s; connecting and retests come on top."
                                        .formatted(
                                                Text.duration(
                                                        flags.get(Flags.DURATION)
                                                                        .multipliedBy(steps)
                                                                        .toMillis()
                                                                / 1e3))
                                : "With -n, a step's time depends on the fabric.",
                        options.burnIn().isZero()
                                ? ""
                                : " It is repeated for "
                                        + Text.duration((double) options.burnIn().toSeconds())
                                        + ".");
    }
}
