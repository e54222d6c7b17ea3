package org.jperftest.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.jperftest.cluster.SimulatedFabric.crosses;
import static org.jperftest.cluster.SimulatedFabric.named;
import static org.jperftest.cluster.SimulatedFabric.touches;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.report.VerdictText;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Load;
import org.jperftest.result.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each fault is named, and nothing else. */
class DiagnosisTest {
    private static SimulatedFabric eight() {
        return new SimulatedFabric(8, 1);
    }

    private static String text(ClusterResult result) {
        return String.join("\n", new VerdictText(result).lines());
    }

    @Test
    void aHealthyClusterPassesWithEveryPairMeasuredOnceInEachDirection() {
        ClusterResult result = eight().run();
        assertThat(result.exitCode()).isZero();
        assertThat(result.pairs()).hasSize(2 * 56);
        assertThat(text(result))
                .contains(
                        "8 nodes, 8 of 8 InfiniBand ports (sim0, 400 Gb/s), 56 of 56 directed"
                                + " pairs",
                        "(98% of the port)",
                        "No suspect.",
                        "Healthy: node[0-7]");
    }

    @ParameterizedTest
    @CsvSource({"3,32", "4,32", "5,32", "8,32", "8,1", "9,1", "9,2", "64,4"})
    void aSlowNodeIsOneSuspectWithItsDirection(int nodes, String rounds) {
        for (int bad : List.of(0, nodes / 2, nodes - 1)) {
            Map<String, Predicate<Flow>> faults =
                    Map.of(
                            "sending",
                            flow -> flow.from() == bad,
                            "receiving",
                            flow -> flow.to() == bad,
                            "both",
                            touches(bad));
            faults.forEach(
                    (direction, fault) -> {
                        ClusterResult result =
                                new SimulatedFabric(nodes, bad)
                                        .slow(fault, 0.5)
                                        .run("--rounds", rounds);
                        assertThat(named(result))
                                .containsExactly("node node" + bad + " slow " + direction);
                        assertThat(result.exitCode()).isEqualTo(4);
                    });
        }
    }

    @Test
    void aSuspectComesWithEvidenceDifferencesAndCommands() {
        var fabric = eight().noise(0).slow(touches(5), 0.5).pcie(5, "16.0 GT/s x8");
        ClusterResult result = fabric.run("-s", "1M", "-m", "1024");
        assertThat(text(result))
                .contains(
                        "is slow in both directions: in write-bw, 14 of 14 pairs"
                                + " at 196.0 Gb/s, 50% of the good pairs' median, and again when"
                                + " retested alone.",
                        "PCIe link 16.0 GT/s x8, where 7 nodes have 16.0 GT/s x16",
                        "jperftest write-bw -d sim0 -m 1024 --server",
                        "jperftest write-bw -d sim0 -D 5 -m 1024 --report_gbits -s 1048576 node",
                        "Healthy: node[0-4,6-7]");
        assertThat(fabric.steps.reversed().subList(0, result.retests().size()))
                .allMatch(step -> step.size() == 1);
    }

    @Test
    void readsAreJudgedByWhereTheDataComesFrom() {
        ClusterResult result =
                eight().slow(flow -> flow.server() == 2, 0.5).run("--test", "read-bw");
        assertThat(named(result)).containsExactly("node node2 slow sending");
        assertThat(result.suspects().getFirst().repeat().getFirst().node()).isEqualTo("node2");
    }

    @Test
    void aSlowLinkIsNeitherOfItsEnds() {
        assertThat(named(eight().slow(touches(2).and(touches(6)), 0.5).run()))
                .containsExactly("link node2,node6 slow both");
        assertThat(named(eight().slow(flow -> flow.from() == 6 && flow.to() == 2, 0.5).run()))
                .containsExactly("link node6,node2 slow sending");
        assertThat(named(new SimulatedFabric(2, 1).slow(flow -> flow.from() == 1, 0.5).run()))
                .containsExactly("link node1,node0 slow sending");
    }

    @ParameterizedTest
    @CsvSource({"4,2,2", "8,6,2", "8,5,3", "8,0,3", "8,4,4", "64,16,16", "1024,320,32"})
    void aGroupBehindASlowUplinkIsOneSuspect(int nodes, int first, int size) {
        ClusterResult result =
                new SimulatedFabric(nodes, 3)
                        .slow(crosses(node -> node >= first && node < first + size), 0.5)
                        .run("--test", "write-bw");
        assertThat(named(result))
                .containsExactly(
                        IntStream.range(first, first + size)
                                .mapToObj(node -> "node" + node)
                                .collect(joining(",", "group ", " slow both")));
    }

    @Test
    void faultsOfSeveralKindsAtOnceAreToldApart() {
        ClusterResult result =
                new SimulatedFabric(32, 4)
                        .slow(crosses(node -> node >= 8 && node < 14), 0.6)
                        .slow(touches(10), 0.3)
                        .slow(touches(20), 0.5)
                        .slow(touches(21), 0.5)
                        .slow(flow -> flow.to() == 25, 0.8)
                        .slow(touches(1).and(touches(30)), 0.5)
                        .late(flow -> flow.from() == 3 || flow.from() == 20, 3)
                        .run();
        assertThat(named(result))
                .containsExactlyInAnyOrder(
                        "group node8,node9,node11,node12,node13 slow both",
                        "node node10 slow both",
                        "node node20 slow both",
                        "node node21 slow both",
                        "node node25 slow receiving",
                        "link node1,node30 slow both",
                        "node node3 latency sending");
        assertThat(text(result)).contains("It also has high latency when it posts");
    }

    @Test
    void aNodeNearTheToleranceIsNeverAListOfLinks() {
        for (int seed = 0; seed < 20; seed++) {
            ClusterResult result =
                    new SimulatedFabric(32, seed).slow(touches(7), 0.93).run("--test", "write-bw");
            assertThat(result.suspects())
                    .allMatch(suspect -> suspect.nodes().equals(List.of("node7")));
        }
    }

    @Test
    void whatIsSlowInEveryRoundIsNotClearedByARetest() {
        var fabric = eight();
        ClusterResult result =
                fabric.slow(flow -> flow.from() == 4 && fabric.steps.getLast().size() > 1, 0.5)
                        .run();
        assertThat(named(result)).containsExactly("node node4 intermittent sending");
        assertThat(text(result))
                .contains(
                        "is slow at times when sending",
                        "7 of 7 pairs",
                        "against 0 of 49 other pairs");
    }

    @Test
    void oneSlowTestIsNotedAndMakesNoSuspect() {
        var fabric = eight();
        ClusterResult result =
                fabric.slow(flow -> flow.from() == 1 && fabric.steps.size() == 1, 0.5).run();
        assertThat(result.exitCode()).isZero();
        assertThat(text(result)).contains("1 of 56 pairs fell short or stalled");
    }

    @Test
    void retestsCountEvenIfNoPairIsLeftAsAControl() {
        // Nodes 2 and 3 are the candidates, and the only other pair fell short as well.
        var fabric = new SimulatedFabric(4, 1).noise(0);
        ClusterResult result =
                fabric.slow(
                                flow ->
                                        fabric.steps.size() <= 6
                                                && (flow.from() < 2 || flow.to() >= 2),
                                0.5)
                        .slow(flow -> fabric.steps.size() <= 6 && flow.to() >= 2, 0.3)
                        .run("--test", "write-bw");
        assertThat(result.retests()).isNotEmpty();
        assertThat(named(result)).isEmpty();
    }

    @Test
    void slownessThatIsOverBeforeTheRetestsNeverMakesASuspect() {
        for (int seed = 0; seed < 200; seed++) {
            int nodes = 3 + seed % 4;
            int stepsInRounds = 2 * (nodes % 2 == 0 ? nodes - 1 : nodes);
            var random = new Random(seed);
            var fabric = new SimulatedFabric(nodes, seed).noise(0);
            for (double share : List.of(0.3, 0.5, 0.8)) {
                fabric.slow(
                        _ -> fabric.steps.size() <= stepsInRounds && random.nextInt(4) == 0, share);
            }
            assertThat(named(fabric.run("--test", "write-bw"))).as("seed %d", seed).isEmpty();
        }
    }

    @Test
    void aFabricThatSlowsDownBeforeTheRetestsConvictsNobody() {
        var fabric = eight();
        fabric.slow(
                flow -> fabric.steps.size() > 28 || (fabric.steps.size() == 1 && flow.from() == 0),
                0.5);
        assertThat(fabric.run().suspects()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "shm0, true, --rounds=7, 0",
        "rxe0, true, --rounds=7, 0",
        "shm0, true, --tolerance=7, 4",
        "simnic0, true, --rounds=7, 4",
        "mlx5_0, false, --rounds=7, 4"
    })
    void speedIsNotJudgedWhereOneHostsCoresSetIt(
            String device, boolean software, String flag, int exitCode) {
        ClusterResult result = eight().oneHost(device, software).slow(touches(5), 0.5).run(flag);
        assertThat(result.exitCode()).isEqualTo(exitCode);
        assertThat(text(result).contains("not held against each other")).isEqualTo(exitCode == 0);
    }

    @Test
    void damageIsPinnedOnANodeWhereSpeedIsNotJudged() {
        var fabric = eight().oneHost("shm0", true);
        assertThat(named(fabric.troubled(flow -> flow.from() == 3, Problem.Kind.DAMAGE).run()))
                .containsExactly("node node3 damage sending");
    }

    @Test
    void oversubscriptionEverywhereIsNoSuspect() {
        ClusterResult result =
                new SimulatedFabric(24, 1)
                        .slow(flow -> flow.from() / 8 != flow.to() / 8, 0.5)
                        .run();
        assertThat(result.suspects()).isEmpty();
        assertThat(result.notices()).anyMatch(notice -> notice.contains("a minority of the pairs"));
    }

    @Test
    void damageIsPinnedOnANodeEvenIfItComesAndGoes() {
        var count = new AtomicInteger();
        for (int every : List.of(1, 3)) {
            ClusterResult result =
                    eight().troubled(
                                    flow ->
                                            flow.from() == 3
                                                    && count.incrementAndGet() % every == 0,
                                    Problem.Kind.DAMAGE)
                            .run("--test", "write-bw");
            assertThat(named(result)).containsExactly("node node3 damage sending");
            assertThat(result.exitCode()).isEqualTo(3);
        }
    }

    @Test
    void damageThatNeverRecursIsStillReported() {
        var fabric = eight();
        ClusterResult result =
                fabric.troubled(
                                flow -> fabric.steps.size() == 1 && flow.from() == 1,
                                Problem.Kind.DAMAGE)
                        .run();
        assertThat(named(result)).containsExactly("link node1,node6 damage sending");
        assertThat(text(result)).contains("but not when retested");
        assertThat(result.exitCode()).isEqualTo(3);
    }

    @Test
    void anUnreachableNodeIsNamedAndCostsFewTimeouts() {
        var fabric = new SimulatedFabric(32, 1).troubled(touches(9), Problem.Kind.OTHER);
        ClusterResult result = fabric.run();
        assertThat(named(result)).containsExactly("node node9 unreachable both");
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(fabric.steps.stream().filter(step -> step.stream().anyMatch(touches(9))))
                .hasSizeLessThanOrEqualTo(16);
    }

    @Test
    void whereNoPairWorksNoSingleNodeIsBlamed() {
        ClusterResult failed = eight().troubled(_ -> true, Problem.Kind.OTHER).run();
        assertThat(failed.suspects())
                .singleElement()
                .matches(suspect -> suspect.nodes().size() == 8);
        ClusterResult refused = eight().troubled(_ -> true, Problem.Kind.UNSUPPORTED).run();
        assertThat(refused.suspects()).isEmpty();
        assertThat(refused.exitCode()).isEqualTo(1);
        assertThat(text(refused)).contains("No pair can run write-bw", "Healthy so far: none");
    }

    @Test
    void aNodeThatDiesIsMissingAndTheRestFinish() {
        var fabric = eight();
        ClusterResult result =
                fabric.beforeStep(
                                _ -> {
                                    if (fabric.steps.size() == 6) {
                                        fabric.kill(4);
                                    }
                                })
                        .run();
        assertThat(named(result)).containsExactly("node node4 missing null");
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(
                        result.pairs().stream()
                                .filter(pair -> !List.of(pair.from(), pair.to()).contains("node4")))
                .hasSize(2 * 42);
    }

    @Test
    void anInterruptLeavesWhatTheRoundsShowed() {
        var fabric = eight().slow(touches(2), 0.5);
        ClusterResult result =
                fabric.beforeStep(
                                _ -> {
                                    if (fabric.steps.size() == 17) {
                                        fabric.interrupt();
                                    }
                                })
                        .run();
        assertThat(fabric.steps).hasSize(17);
        assertThat(result.partial()).isTrue();
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(named(result)).containsExactly("node node2 slow both");
        assertThat(text(result)).contains("not retested", "32 of 56 directed pairs");
    }

    @Test
    void eachLimitGoesToTheTestsThatMeasureIt() {
        var fabric = new SimulatedFabric(2, 1);
        fabric.run("--min", "bandwidth=90%", "--max", "p99=3us", "--max", "loss=0");
        assertThat(
                        fabric.steps.stream()
                                .map(step -> step.getFirst().test())
                                .map(
                                        test ->
                                                test.kind().tool()
                                                        + " "
                                                        + test.flags().get("min")
                                                        + " "
                                                        + test.flags().get("max"))
                                .distinct())
                .containsExactly("write-bw bandwidth=90% loss=0", "read-lat null p99=3us,loss=0");
    }

    @Test
    void aLimitThatAllMissBlamesNoSingleNode() {
        ClusterResult result = eight().troubled(_ -> true, Problem.Kind.LIMIT).run();
        assertThat(result.exitCode()).isEqualTo(4);
        assertThat(result.suspects())
                .singleElement()
                .matches(suspect -> suspect.nodes().size() == 8);
        assertThat(text(result)).contains("112 of 112 tests missed a limit", "Healthy: none");
    }

    @Test
    void railsAreJudgedEachByItself() {
        ClusterResult result =
                new SimulatedFabric(8, 2, 1)
                        .port(_ -> true, 1, port -> port.rate(200))
                        .slow(flow -> flow.rail() == 1, 0.5)
                        .slow(touches(3).and(flow -> flow.rail() == 1), 0.25)
                        .run();
        assertThat(named(result)).containsExactly("node node3 slow both");
        assertThat(result.suspects().getFirst().devices()).containsExactly("sim1");
        assertThat(text(result)).contains("write-bw on rail 1 (sim1) median 19");
    }

    @Test
    void anIncastGivesItsTotalSharesFairnessAndCounters() {
        ClusterResult result =
                new SimulatedFabric(5, 1)
                        .noise(0)
                        .slow(flow -> flow.from() == 1, 0.125)
                        .counts(0, 0, "hw_counters/np_cnp_sent", 1200)
                        .counts(0, 0, "counters/port_rcv_data", 9)
                        .run("--pattern", "incast", "--target", "node2");
        Load load = result.loads().getFirst();
        assertThat(load.gigabitsPerSecond()).isCloseTo(392 * 0.875, within(1e-6));
        assertThat(load.senders())
                .extracting(share -> Math.round(7 * share.share()))
                .containsExactly(2L, 1L, 2L, 2L);
        assertThat(load.fairness()).isCloseTo(49.0 / 52, within(1e-9));
        assertThat(text(result))
                .contains("hw_counters/np_cnp_sent +1,200 on node0")
                .doesNotContain("port_rcv_data");
        assertThat(named(result)).containsExactly("node node1 slow sending");
    }

    @ParameterizedTest
    @ValueSource(strings = {"incast", "all-to-all"})
    void anUnfairShareIsNoFaultOfTheNode(String pattern) {
        var fabric = eight();
        ClusterResult result =
                fabric.slow(flow -> flow.from() == 4 && fabric.steps.getLast().size() > 1, 0.05)
                        .run("--pattern", pattern);
        assertThat(result.exitCode()).isZero();
        assertThat(result.loads().getFirst().fairness()).isLessThan(0.96);
    }
}
