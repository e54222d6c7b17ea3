package org.jperftest.cluster.run;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.diagnosis.EarlierTrials;
import org.jperftest.cluster.plan.Cluster;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.TrafficPattern;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.result.Failure;

/** One run on nodes that have joined: a single pass, or those of a burn-in. */
public final class ClusterRun {
    private final ClusterOptions options;
    private final Cluster fabric;
    private final Topology topology;
    private final Consumer<String> progress;
    private final Consumer<ClusterResult> soFar;
    private final Instant started = Instant.now();
    private final EarlierTrials earlier = new EarlierTrials();

    /**
     * Nothing runs yet.
     *
     * @param soFar gets a burn-in's result after each pass but the last
     */
    public ClusterRun(
            ClusterOptions options,
            Cluster fabric,
            Topology topology,
            Consumer<String> progress,
            Consumer<ClusterResult> soFar) {
        this.options = options;
        this.fabric = fabric;
        this.topology = topology;
        this.progress = progress;
        this.soFar = soFar;
    }

    /**
     * Runs all of it.
     *
     * @param untested what is known to be left out before the run begins
     */
    public ClusterResult run(List<String> notices, List<String> untested) {
        requireLeavesForBisection();
        var results = new Results(options, fabric, topology, started, untested);
        Pass first = newPass(notices);
        first.log.readCounters();
        List<List<Integer>> railGroups = RailGroups.choose(first.log, options, fabric.nodes());
        List<String> standing = List.copyOf(first.log.notices);
        first.run(railGroups, 0);
        return options.burnIn().isZero() || first.refused
                ? results.of(first)
                : burnIn(results, first, railGroups, standing);
    }

    private void requireLeavesForBisection() {
        if (options.pattern() == TrafficPattern.BISECTION
                && IntStream.range(0, fabric.rails())
                        .allMatch(rail -> topology.leaves(rail).size() < 2)) {
            throw Failure.usage(
                    "--pattern bisection needs nodes on two leaves or more, and "
                            + (topology.isKnown()
                                    ? "these are on one."
                                    : "no switch of these is known."),
                    "run it under Slurm with topology/tree, give each rank --switch, or give"
                            + " --topology FILE.");
        }
    }

    private Pass newPass(List<String> notices) {
        var pass = new Pass(options, fabric, topology, earlier, progress);
        pass.log.notices.addAll(notices);
        return pass;
    }

    private ClusterResult burnIn(
            Results results, Pass first, List<List<Integer>> railGroups, List<String> notices) {
        var burnIn = new BurnIn();
        Pass pass = first;
        Instant start = started;
        ClusterResult shown = null;
        for (int number = 1; ; number++) {
            ClusterResult own = results.of(pass);
            // A pass lasts at least as long as it measured, which is all the time that a simulated
            // one has.
            double took =
                    Math.max(
                            Duration.between(start, Instant.now()).toMillis() / 1e3,
                            pass.log.measuringSeconds());
            burnIn.add(own, start, took, !own.partial());
            if (shown != null) {
                burnIn.keepTroubles(own.partial() ? own : shown);
            }
            shown = shown == null || !own.partial() ? own : shown;
            start = start.plusMillis(Math.round(took * 1e3));
            double left = Duration.between(start, started.plus(options.burnIn())).toMillis() / 1e3;
            // Once no test can run any more, a burn-in has nothing to wait for.
            if (left <= 0 || own.partial() || pass.log.measuringSeconds() == 0) {
                return results.of(burnIn, shown, false);
            }
            soFar.accept(results.of(burnIn, shown, true));
            progress.accept(
                    "Pass %d done, with %s; about %s left"
                            .formatted(
                                    number,
                                    own.suspects().isEmpty()
                                            ? "no suspect"
                                            : Text.count(own.suspects().size(), "suspect"),
                                    Pass.time(left)));
            pass = newPass(notices);
            pass.run(railGroups, number);
        }
    }
}
