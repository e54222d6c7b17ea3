package org.jperftest.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.cluster.SimulatedFabric.named;
import static org.jperftest.cluster.SimulatedFabric.touches;

import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.report.VerdictText;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Coverage;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.result.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole nodes of four ports: each fault is named with its port, and Healthy is earned. */
class AcceptanceTest {
    private static SimulatedFabric eight() {
        return new SimulatedFabric(8, 4, 1);
    }

    private static String text(ClusterResult result) {
        return String.join("\n", new VerdictText(result).lines());
    }

    private static Predicate<Flow> on(int rail) {
        return flow -> flow.rail() == rail;
    }

    @Test
    void aSoundClusterPassesWithAllPortsSideBySide() {
        var fabric = eight();
        ClusterResult result = fabric.run();
        assertThat(result.exitCode()).isZero();
        assertThat(result.coverage())
                .isEqualTo(new Coverage(32, 32, 224, 224, 224, 100.0, null, null, List.of()));
        assertThat(text(result))
                .startsWith(
                        "8 nodes, 32 of 32 InfiniBand ports (sim[0-3], 400 Gb/s), 224 of 224"
                                + " directed pairs, bytes compared on each\n"
                                + "write-bw   median 39")
                .endsWith("No suspect.\nHealthy: node[0-7]");
        assertThat(fabric.steps).hasSize(1 + 7 * 4).allMatch(step -> step.size() == 16);
    }

    @Test
    void aSlowPortIsNamedWithWhatFindsItAndRepeatsItsTest() {
        ClusterResult result = eight().slow(touches(5).and(on(2)), 0.5).run();
        assertThat(named(result)).containsExactly("node node5 slow both");
        assertThat(text(result))
                .contains(
                        "SUSPECT node5 sim2 (GUID 0xa088c20300050002, PCI 0000:12:00.0) is slow in"
                                + " both directions",
                        "jperftest write-bw -d sim2 --server",
                        "jperftest write-bw -d sim2 -D 5 --report_gbits node")
                .endsWith("Healthy: node[0-4,6-7]\nSuspect: node5");
    }

    @Test
    void portsThatAreDownOrTrainedLowAreSuspectsAndTheRestIsTested() {
        ClusterResult result =
                eight().port(node -> node == 1, 3, PortBuilder::down)
                        .port(node -> node == 6, 0, port -> port.rate(200))
                        .run();
        assertThat(result.suspects())
                .extracting(Suspect::headline)
                .satisfiesExactly(
                        down ->
                                assertThat(down)
                                        .startsWith("node1 sim3 (GUID")
                                        .endsWith("cannot be used"),
                        low ->
                                assertThat(low)
                                        .startsWith("node6 sim0 (GUID")
                                        .endsWith("has trained low"));
        assertThat(result.suspects()).allMatch(suspect -> suspect.repeat().size() == 2);
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(text(result))
                .contains(
                        "31 of 32 InfiniBand ports",
                        "210 of 224",
                        "Not tested: sim3 on node1 (down)",
                        "Healthy: node[0,2-5,7]");
    }

    @Test
    void aNodeThatIsSlowOnlyWithAllPortsBusyIsAFindingOfItsOwn() {
        ClusterResult result = eight().hostLimit(node -> node == 3, 2).run();
        assertThat(named(result)).containsExactly("node node3 slow sending");
        assertThat(text(result))
                .contains(
                        "node3 sim0,sim1,sim2,sim3 is slow only with all ports busy when sending",
                        "--together");
    }

    @Test
    void portsThatShareASlotOnEveryNodeAreTestedApart() {
        var fabric = eight().hostLimit(_ -> true, 2).slow(touches(4).and(on(1)), 0.8);
        ClusterResult result = fabric.run();
        assertThat(named(result)).containsExactly("node node4 slow both");
        assertThat(text(result)).contains("the ports were tested 2 at a time");
        assertThat(result.tests().getFirst().median()).isGreaterThan(380);
    }

    @Test
    void wherePortsAreTestedApartANodeIsStillHeldToItsLikeWithAllBusy() {
        var fabric = eight().hostLimit(_ -> true, 2);
        fabric.slow(
                flow ->
                        flow.from() == 6
                                && fabric.steps.getLast().stream()
                                                .filter(other -> other.from() == 6)
                                                .count()
                                        == 4,
                0.3);
        assertThat(text(fabric.run()))
                .contains(
                        "node6 sim0,sim1,sim2,sim3 is slow only with all ports busy",
                        "Suspect: node6");
    }

    @ParameterizedTest
    @CsvSource({"3,1,0.4", "4,1,0.4", "8,1,0.4", "8,4,0.15", "8,4,0.9", "64,8,0.04"})
    void aNodeThatStallsNowAndThenIsIntermittent(int nodes, int rails, double often) {
        int found = 0;
        for (int seed = 0; seed < 10; seed++) {
            var random = new Random(seed);
            ClusterResult result =
                    new SimulatedFabric(nodes, rails, seed)
                            .stalls(flow -> flow.from() == 2 && random.nextDouble() < often, 0.3)
                            .run();
            assertThat(named(result))
                    .as("seed %d", seed)
                    .isSubsetOf("node node2 intermittent sending");
            found += result.suspects().size();
        }
        assertThat(found).isGreaterThanOrEqualTo(nodes < 8 ? 7 : 9);
    }

    @Test
    void stallsThatHitAllNodesAlikeBlameNobody() {
        for (int seed = 0; seed < 20; seed++) {
            var random = new Random(seed);
            assertThat(
                            named(
                                    new SimulatedFabric(8, 4, seed)
                                            .stalls(_ -> random.nextDouble() < 0.03, 0.2)
                                            .run()))
                    .as("seed %d", seed)
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"4,2", "8,2", "8,3", "64,8", "256,40"})
    void theSlowNodesAreSuspectsAlsoAsTheMajority(int nodes, int sound) {
        for (Predicate<Flow> slow :
                List.<Predicate<Flow>>of(
                        flow -> flow.from() >= sound,
                        flow -> Math.max(flow.from(), flow.to()) >= sound)) {
            ClusterResult result =
                    new SimulatedFabric(nodes, 1).slow(slow, 0.75).run("--test", "write-bw");
            assertThat(result.healthy()).isEqualTo("node[0-" + (sound - 1) + "]");
            assertThat(result.suspects())
                    .hasSize(nodes - sound)
                    .allMatch(suspect -> suspect.kind() == Suspect.Kind.NODE);
        }
    }

    @Test
    void oneFasterSenderDoesNotCondemnTheRest() {
        assertThat(new SimulatedFabric(4, 1).slow(flow -> flow.from() != 1, 0.8).run().exitCode())
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 5})
    void anOlderModelIsHeldToItsOwnClass(int old) {
        Supplier<SimulatedFabric> mixed =
                () ->
                        new SimulatedFabric(8, 1)
                                .port(
                                        node -> node < old,
                                        0,
                                        port -> port.model("02c9:101b").rate(200))
                                .slow(flow -> Math.min(flow.from(), flow.to()) < old, 0.5);
        assertThat(mixed.get().run().healthy()).isEqualTo("node[0-7]");
        assertThat(named(mixed.get().slow(touches(7), 0.75).run()))
                .containsExactly("node node7 slow both");
        if (old > 1) {
            assertThat(named(mixed.get().slow(touches(0), 0.3).run()))
                    .containsExactly("node node0 slow both");
        }
    }

    @Test
    void nodesThatAreAllSlowAreHeldAgainstTheirPorts() {
        ClusterResult result = eight().noise(0).slow(_ -> true, 0.5).run();
        assertThat(result.exitCode()).isEqualTo(4);
        assertThat(text(result))
                .contains(
                        "49% of the 400.0 Gb/s that its ports and PCIe links allow",
                        "Healthy: none");
        for (String pattern : List.of("incast", "all-to-all")) {
            assertThat(eight().slow(_ -> true, 0.5).run("--pattern", pattern).exitCode())
                    .isEqualTo(4);
            assertThat(eight().run("--pattern", pattern).exitCode()).isZero();
        }
    }

    @Test
    void whatCannotFillThePortIsExemptAndSaysSo() {
        Supplier<SimulatedFabric> slow = () -> new SimulatedFabric(4, 1).slow(_ -> true, 0.5);
        assertThat(
                        slow.get()
                                .port(_ -> true, 0, port -> port.pcie("16.0 GT/s x16", 252))
                                .run()
                                .exitCode())
                .isZero();
        ClusterResult software = slow.get().port(_ -> true, 0, port -> port.software(true)).run();
        assertThat(software.exitCode()).isZero();
        assertThat(software.coverage().untested())
                .containsExactly("speed against the port's rate (software devices are exempt)");
        assertThat(text(slow.get().run("-s", "4K")))
                .contains("messages of 64 KiB or more", "No suspect.");
    }

    @Test
    void aNodeThatMissesALimitEvenOnceIsNotHealthy() {
        var fabric = eight();
        ClusterResult once =
                fabric.troubled(
                                flow ->
                                        fabric.steps.size() == 2
                                                && flow.from() == 1
                                                && flow.rail() == 0,
                                Problem.Kind.LIMIT)
                        .run();
        assertThat(named(once)).containsExactly("link node1,node6 slow sending");
        assertThat(once.exitCode()).isEqualTo(4);
        ClusterResult node = eight().troubled(touches(2).and(on(1)), Problem.Kind.LIMIT).run();
        assertThat(text(node))
                .contains(
                        "node2 sim1 (",
                        "misses a limit in both directions",
                        "Too slow.",
                        "Healthy: node[0-1,3-7]");
    }

    @Test
    void lostMessagesMakeASuspectUnlessALimitAllowsThem() {
        ClusterResult result =
                eight().lossy(flow -> flow.to() == 4 && flow.rail() == 1)
                        .run("-c", "UC", "--test", "send-bw");
        assertThat(named(result)).containsExactly("node node4 loss receiving");
        assertThat(result.exitCode()).isEqualTo(4);
        assertThat(
                        eight().lossy(touches(4))
                                .run("-c", "UC", "--test", "send-bw", "--max", "loss=100")
                                .exitCode())
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"pairs", "incast", "all-to-all"})
    void errorsOfAPortsOwnCableMakeASuspectInEveryPattern(String pattern) {
        ClusterResult result =
                eight().counts(5, 3, "counters/symbol_error", 1204)
                        .counts(2, 0, "hw_counters/np_cnp_sent", 9)
                        .run("--pattern", pattern);
        assertThat(named(result)).containsExactly("node node5 errors null");
        assertThat(text(result))
                .contains(
                        "symbol_error rose by 1,204 on this port, and by 0 on the others.",
                        "hw_counters/np_cnp_sent +9 on node2 sim0",
                        "-D 60 --interval 1");
    }

    @Test
    void retransmissionsAreBlamedOnThePortThatAllHaveInCommon() {
        var fabric = eight().counts(5, 0, "hw_counters/out_of_sequence", 700);
        IntStream.of(0, 1, 2)
                .forEach(node -> fabric.counts(node, 0, "hw_counters/packet_seq_err", 100));
        assertThat(named(fabric.run())).containsExactly("node node5 errors null");
        assertThat(
                        eight().counts(5, 0, "hw_counters/out_of_sequence", 700)
                                .run("--pattern", "incast")
                                .exitCode())
                .isZero();
    }

    @Test
    void coverageSaysWhenNoBodyWasCompared() {
        assertThat(text(eight().run("--validate", "sequence")))
                .contains("224 of 224 directed pairs, bytes compared on none");
    }

    @Test
    void anIncastsProbeNamesTheSenderWithHighLatency() {
        ClusterResult result =
                new SimulatedFabric(40, 1)
                        .late(flow -> flow.from() == 17, 6000)
                        .run("--pattern", "incast", "--probe", "read-lat");
        assertThat(named(result)).containsExactly("node node17 latency sending");
        assertThat(result.probes().getFirst().senders()).hasSize(39);
    }
}
