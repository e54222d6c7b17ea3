package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNullElse;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.result.Level;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;

/**
 * Holds a class against what its ports allow, since nodes that are all slow have no better like.
 */
public final class PortFloor {
    private static final double LEAST_SHARE = 0.7;
    private static final long LARGE_MESSAGE = 64 * 1024;

    /** A shorter test, as with a small -n, is mostly latency. */
    private static final double LEAST_SECONDS = 0.001;

    /** With these the user holds the test back, or may. */
    private static final List<Flag<?>> BRAKES =
            List.of(
                    Flags.RATE_LIMIT,
                    Flags.RECEIVE_DELAY,
                    Flags.TX_DEPTH,
                    Flags.RX_DEPTH,
                    Flags.READS);

    private PortFloor() {}

    /** Why this test cannot be expected to fill this port; empty if it can. */
    public static Optional<String> exemption(TestSpec test, Port port) {
        Settings flags = test.settings();
        if (port.software()) {
            return Optional.of("software devices are exempt");
        }
        if (port.portGigabitsPerSecond() == 0) {
            return Optional.of("the port states no rate");
        }
        if (test.kind().isLatency()
                || flags.sizes().getLast() < LARGE_MESSAGE
                || !flags.get(Flags.CONNECTION).isConnected()) {
            return Optional.of("that takes a bandwidth test with messages of 64 KiB or more");
        }
        if (flags.get(Flags.VALIDATE) == Level.FULL) {
            return Optional.of("--validate full may hold the test back");
        }
        return BRAKES.stream()
                .filter(flags::has)
                .findFirst()
                .map(flag -> flag + " may hold the test back");
    }

    /**
     * The pairs may have shared uplinks, so the best of them also runs alone before all are blamed.
     */
    static Optional<Finding> judge(
            List<NodeState> nodes,
            List<Integer> members,
            List<PairTest> samples,
            Retester retester) {
        int rail = retester.rails.getFirst();
        double[] allowed =
                nodes.stream().mapToDouble(node -> allowed(node, rail, retester.test)).toArray();
        var criterion =
                new Criterion(
                        Fault.SLOW,
                        flow -> Math.min(allowed[flow.from()], allowed[flow.to()]),
                        1 - LEAST_SHARE,
                        Double.NaN);
        List<Judged> judged =
                retester.judge(
                        samples.stream().filter(PortFloor::isLongEnough).toList(), criterion);
        if (!PairGraph.mostlyBad(judged)) {
            return Optional.empty();
        }
        Judged best = Collections.max(judged, comparingDouble(Judged::ratio));
        for (int attempt = 0; attempt < 2; attempt++) {
            List<Judged> alone = retester.together(List.of(best.pair()), criterion);
            if (alone.isEmpty() || !alone.getFirst().bad()) {
                return Optional.empty();
            }
            best = alone.getFirst().ratio() > best.ratio() ? alone.getFirst() : best;
        }
        Flow flow = best.sample().flow();
        String evidence =
                ("the best pair reaches %s Gb/s, %s of the %s Gb/s that its ports and PCIe links"
                                + " allow, where %.0f%% is the least.")
                        .formatted(
                                Text.number(best.sample().value()),
                                Text.share(100 * best.ratio()),
                                Text.number(criterion.expected().applyAsDouble(flow)),
                                100 * LEAST_SHARE);
        return best.bad()
                ? Optional.of(
                        new Finding(
                                members.size() == 1 ? Kind.NODE : Kind.GROUP,
                                members,
                                retester.rails,
                                Fault.BELOW_PORT,
                                null,
                                evidence,
                                flow,
                                best.severity()))
                : Optional.empty();
    }

    /** NaN for a port that is exempt. */
    private static double allowed(NodeState node, int rail, TestSpec test) {
        return node.usablePort(rail)
                .filter(port -> exemption(test, port).isEmpty())
                .map(Port::allowedGigabitsPerSecond)
                .orElse(Double.NaN);
    }

    private static boolean isLongEnough(PairTest sample) {
        return requireNonNullElse(sample.result().seconds(), 0.0) >= LEAST_SECONDS;
    }
}
