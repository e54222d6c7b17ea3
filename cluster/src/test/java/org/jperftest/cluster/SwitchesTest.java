package org.jperftest.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.cluster.SimulatedFabric.crosses;
import static org.jperftest.cluster.SimulatedFabric.named;
import static org.jperftest.cluster.SimulatedFabric.touches;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.report.ClusterFile;
import org.jperftest.cluster.report.ResultFiles;
import org.jperftest.cluster.report.VerdictText;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.SwitchTree;
import org.jperftest.result.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The real rounds and diagnosis on simulated fat trees, with default flags unless a test is of one.
 */
class SwitchesTest {
    private static boolean onLeaf2(int node) {
        return node / 4 == 2;
    }

    private static SimulatedFabric sixteen(SimulatedTree tree) {
        return new SimulatedFabric(16, 1).tree(tree);
    }

    private static SimulatedFabric sixteen() {
        return sixteen(new SimulatedTree(4));
    }

    private static SimulatedFabric onRoce(SimulatedFabric fabric) {
        return fabric.port(_ -> true, 0, port -> port.ethernet(400));
    }

    static String text(ClusterResult result) {
        return String.join("\n", new VerdictText(result).lines());
    }

    @Test
    void aSoundTreePassesAndCountsItsPairsOfLeaves() {
        ClusterResult result = sixteen().run();
        assertThat(result.passed()).isTrue();
        assertThat(text(result))
                .contains(
                        "Topology from the nodes: 4 leaves, 12 of 12 directed pairs of leaves",
                        "oversubscription 1.0:1");
    }

    @Test
    void withoutATopologyNoSwitchIsMentionedAndNoStepAdded() {
        var fabric = new SimulatedFabric(16, 1).noise(0);
        ClusterResult result = fabric.run();
        assertThat(fabric.steps).hasSize(15 * 4);
        assertThat(ClusterFile.json(result)).doesNotContain("topology", "leafPairs", "bisection\"");
        assertThatThrownBy(() -> fabric.run("--pattern", "bisection"))
                .hasMessageContaining("two leaves or more");
    }

    @Test
    void everyNodeOfALargeTreeMeetsItsOwnLeafAndOthers() {
        ClusterResult result =
                new SimulatedFabric(256, 1).tree(new SimulatedTree(16)).run("--test", "write-bw");
        Map<String, SwitchTree.Entry> leaves = result.topology().leaves(0);
        for (boolean own : List.of(true, false)) {
            assertThat(
                            result.pairs().stream()
                                    .filter(
                                            pair ->
                                                    own
                                                            == leaves.get(pair.from())
                                                                    .equals(leaves.get(pair.to())))
                                    .map(PairResult::from)
                                    .distinct())
                    .hasSize(256);
        }
        assertThat(result.coverage().leafPairsTested())
                .isEqualTo(16 * 15)
                .isEqualTo(result.coverage().leafPairs());
    }

    @ParameterizedTest
    @ValueSource(strings = {"pairs", "bisection"})
    void aLeafWithHalfItsUplinksIsNamedAndItsNodesAreNeitherFaultyNorHealthy(String pattern) {
        ClusterResult result =
                sixteen(new SimulatedTree(4).uplinks("leaf2", 2)).run("--pattern", pattern);
        assertThat(named(result)).containsExactly("switch leaf2 slow both");
        assertThat(result.exitCode()).isEqualTo(4);
        assertThat(result.suspectNodes()).isEmpty();
        assertThat(result.healthy()).isEqualTo("node[0-7,12-15]");
        assertThat(text(result))
                .containsPattern(
                        "SUSPECT the switch leaf2 has slow uplinks in both directions: .*"
                                + " (49|50|51)% of")
                .contains(
                        "jperftest cluster --pattern bisection",
                        "Behind a suspect switch or path: node[8-11]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pairs", "bisection"})
    void anEvenlyOversubscribedFabricPassesWithItsRatio(String pattern) {
        ClusterResult result =
                new SimulatedFabric(64, 1)
                        .tree(new SimulatedTree(8).uplinks(2))
                        .run("--pattern", pattern);
        assertThat(named(result)).isEmpty();
        assertThat(result.passed()).isTrue();
        assertThat(text(result)).contains("oversubscription 4.0:1");
    }

    @Test
    void aSlowNodeOfAnOversubscribedFabricIsStillNamed() {
        ClusterResult result =
                new SimulatedFabric(64, 1)
                        .tree(new SimulatedTree(8).uplinks(2))
                        .slow(touches(19), 0.8)
                        .run();
        assertThat(named(result)).containsExactly("node node19 slow both");
        assertThat(result.suspects().getFirst().headline()).contains(", leaf2)");
    }

    @Test
    void leavesOfUnequalSizeAreHeldToTheirOwnLoad() {
        for (int nodes : List.of(17, 18, 21, 27)) {
            assertThat(
                            named(
                                    new SimulatedFabric(nodes, nodes)
                                            .tree(new SimulatedTree(8).uplinks(4))
                                            .run()))
                    .as("%d nodes", nodes)
                    .isEmpty();
        }
    }

    @Test
    void aSlowNodeDoesNotCountAgainstItsLeaf() {
        assertThat(named(sixteen().slow(flow -> flow.from() == 9, 0.2).run()))
                .containsExactly("node node9 slow sending");
        assertThat(
                        named(
                                sixteen()
                                        .slow(flow -> flow.from() == 9, 0.2)
                                        .run("--pattern", "bisection")))
                .containsExactly("node node9 slow sending");
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.2, 0.75})
    void aSlowNodeBehindASlowUplinkIsNamedBesideIt(double share) {
        assertThat(
                        named(
                                sixteen(new SimulatedTree(4).uplinks("leaf2", 0.5))
                                        .slow(flow -> flow.from() == 9, share)
                                        .run()))
                .containsExactlyInAnyOrder("switch leaf2 slow both", "node node9 slow sending");
    }

    @Test
    void inALeafOfTwoASlowNodeIsToldFromItsNeighbourByTheOtherLeaves() {
        var fabric = new SimulatedFabric(6, 1).tree(new SimulatedTree(2).uplinks("leaf1", 0.7));
        assertThat(named(fabric.slow(flow -> flow.from() == 2, 0.4).run()))
                .containsExactlyInAnyOrder("switch leaf1 slow both", "node node2 slow sending");
    }

    @Test
    void aVerySlowUplinkDoesNotHideOneThatIsLessSo() {
        assertThat(
                        named(
                                sixteen(
                                                new SimulatedTree(4)
                                                        .uplinks("leaf1", 2)
                                                        .uplinks("leaf2", 3))
                                        .run()))
                .containsExactly("switch leaf1 slow both", "switch leaf2 slow both");
    }

    @Test
    void aLeafThatSlowsEachTestAcrossItIsNamed() {
        assertThat(named(sixteen().slow(crosses(SwitchesTest::onLeaf2), 0.5).run()))
                .containsExactly("switch leaf2 slow both");
    }

    @Test
    void aLeafWhosePortsAreAllSlowIsNamedAndSoIsAPortThatIsSlowerStill() {
        Supplier<SimulatedFabric> slow =
                () -> sixteen().slow(flow -> onLeaf2(flow.from()) || onLeaf2(flow.to()), 0.5);
        assertThat(named(slow.get().run())).containsExactly("switch leaf2 slow both");
        ClusterResult result = slow.get().slow(flow -> flow.from() == 9, 0.25).run();
        assertThat(named(result))
                .containsExactlyInAnyOrder("switch leaf2 slow both", "node node9 slow sending");
        assertThat(result.suspectNodes()).isEqualTo("node9");
        assertThat(result.behindSuspectSwitches()).isEqualTo("node[8,10-11]");
    }

    @Test
    void failuresDamageAndDownPortsThatALeafSharesAreItsOwn() {
        assertThat(
                        named(
                                sixteen()
                                        .troubled(
                                                crosses(SwitchesTest::onLeaf2), Problem.Kind.DAMAGE)
                                        .run()))
                .containsExactly("switch leaf2 damage both");
        assertThat(
                        named(
                                sixteen()
                                        .troubled(
                                                crosses(SwitchesTest::onLeaf2), Problem.Kind.OTHER)
                                        .run()))
                .containsExactly("switch leaf2 unreachable both");
        assertThat(named(sixteen().port(SwitchesTest::onLeaf2, 0, PortBuilder::down).run()))
                .containsExactly("switch leaf2 unreachable null");
    }

    @Test
    void latencyIsJudgedAmongPairsOfOneDistance() {
        Predicate<Flow> far = flow -> flow.from() / 4 != flow.to() / 4;
        ClusterResult sound = sixteen().late(far, 3).run();
        assertThat(sound.passed()).isTrue();
        assertThat(sound.notices()).noneMatch(notice -> notice.startsWith("read-lat"));
        assertThat(named(sixteen().late(crosses(SwitchesTest::onLeaf2), 3).run()))
                .containsExactly("switch leaf2 latency both");
    }

    @Test
    void aPodsUplinksAreToldFromThoseOfItsLeaves() {
        Function<SimulatedTree, List<String>> suspects =
                tree -> named(new SimulatedFabric(64, 1).tree(tree).run("--test", "write-bw"));
        assertThat(suspects.apply(new SimulatedTree(4, 4).podUplinks(8))).isEmpty();
        assertThat(suspects.apply(new SimulatedTree(4, 4).podUplinks(8).uplinks("pod1", 6)))
                .containsExactly("switch pod1 slow both");
        assertThat(suspects.apply(new SimulatedTree(4, 4).uplinks("leaf5", 1)))
                .containsExactly("switch leaf5 slow both");
    }

    @Test
    void twoLeavesAreNamedTogetherAndOnlyIfOneTestIsSlow() {
        assertThat(
                        named(
                                new SimulatedFabric(8, 1)
                                        .tree(new SimulatedTree(4).uplinks("leaf1", 0.5))
                                        .run()))
                .containsExactly("switch leaf0,leaf1 slow null");
        ClusterResult halved =
                new SimulatedFabric(8, 1).tree(new SimulatedTree(4).uplinks("leaf1", 2)).run();
        assertThat(halved.passed()).isTrue();
        assertThat(text(halved))
                .contains(
                        "uplinks against their like (that takes three leaves",
                        "oversubscription 2.0:1");
    }

    @Test
    void onlyTheRailWithTheSlowUplinkIsNamed() {
        ClusterResult result =
                new SimulatedFabric(16, 4, 1)
                        .tree(new SimulatedTree(4))
                        .slow(crosses(SwitchesTest::onLeaf2).and(flow -> flow.rail() == 3), 0.7)
                        .run();
        assertThat(named(result)).containsExactly("switch leaf2 slow both");
        assertThat(result.suspects().getFirst().devices()).containsExactly("sim3");
    }

    @Test
    void nodesWithoutASwitchAreListedAndStillTested() {
        ClusterResult result =
                sixteen(new SimulatedTree(4).knownTo(node -> node != 5))
                        .slow(touches(5), 0.5)
                        .run();
        assertThat(text(result)).contains("Not in it, and tested all the same: node5");
        assertThat(named(result)).containsExactly("node node5 slow both");
    }

    @Test
    void aLabelThatRepeatsBelowAnotherSwitchIsAnotherLeaf() {
        var tree =
                new SimulatedTree(4, 3)
                        .uplinks("leaf4", 2)
                        .renamed(Map.of("leaf1", "rack1", "leaf4", "rack1"));
        assertThat(named(new SimulatedFabric(24, 1).tree(tree).run()))
                .containsExactly("switch core/pod1/rack1 slow both");
    }

    @Test
    void junitFailsTheSwitchAndSkipsItsNodes(@TempDir Path folder) {
        Path xml = folder.resolve("junit.xml");
        new ResultFiles(null, xml).write(sixteen(new SimulatedTree(4).uplinks("leaf2", 2)).run());
        assertThat(xml)
                .content()
                .contains(
                        "failures=\"2\"",
                        "skipped=\"4\"",
                        "name=\"the switch leaf2 has slow uplinks");
    }

    @Test
    void collisionsOfHashedPathsBlameNoSwitch() {
        for (int seed = 0; seed < 3; seed++) {
            assertThat(
                            onRoce(
                                            new SimulatedFabric(64, seed)
                                                    .tree(new SimulatedTree(8).hashed(seed)))
                                    .run("--test", "write-bw")
                                    .suspects())
                    .as("seed " + seed)
                    .isEmpty();
        }
    }

    /** One path of four, by the label or else by chance. */
    private static Predicate<Flow> onBadPath(Predicate<Flow> which) {
        var chance = new Random(7);
        return which.and(
                flow ->
                        (flow.label() == 0
                                        ? chance.nextInt(4)
                                        : (flow.label() + flow.from() + flow.to()) % 4)
                                == 0);
    }

    @Test
    void aBadPathIsNamedWithItsLeafItsShareAndItsLabel() {
        ClusterResult result =
                onRoce(sixteen())
                        .slow(onBadPath(crosses(SwitchesTest::onLeaf2)), 0.3)
                        .run("--paths", "4");
        assertThat(named(result)).containsExactly("path leaf2 slow null");
        Suspect path = result.suspects().getFirst();
        assertThat(path.evidence()).contains("96 of 384 paths tested (25%) were bad");
        PairResult again = result.retests().getFirst();
        assertThat(again.flowLabel()).isBetween(1, 4);
        assertThat(path.repeat().getLast().command()).containsPattern("--flow_label [1-4] ");
        assertThat(result.suspectNodes()).isEmpty();
        assertThat(onRoce(sixteen()).run("--paths", "4").passed()).isTrue();
    }

    /** The bisection has no labels, so a leaf's tests can all crowd onto the bad path by chance. */
    @ParameterizedTest
    @ValueSource(ints = {2, 4})
    void aBadPathThatSlowedTheBisectionIsStillFoundWhole(int labels) {
        Predicate<Flow> out = flow -> flow.from() / 2 == 1 && flow.to() / 2 != 1;
        ClusterResult result =
                onRoce(new SimulatedFabric(6, 1).tree(new SimulatedTree(2)))
                        .slow(out.and(flow -> flow.label() == 0 || flow.label() == 2), 0.3)
                        .run("--paths", Integer.toString(labels), "--test", "write-bw");
        assertThat(named(result)).containsExactly("path leaf1 slow null");
        assertThat(result.suspects().getFirst().evidence())
                .contains("8 of " + 8 * labels + " paths");
    }

    @Test
    void aBadSpineGivesAllLeavesAndAPathThatFailsIsAPathToo() {
        Predicate<Flow> far = flow -> flow.from() / 4 != flow.to() / 4;
        assertThat(named(onRoce(sixteen()).slow(onBadPath(far), 0.3).run("--paths", "4")))
                .containsExactly("path leaf0,leaf1,leaf2,leaf3 slow null");
        assertThat(
                        named(
                                onRoce(sixteen())
                                        .troubled(
                                                onBadPath(crosses(SwitchesTest::onLeaf2)),
                                                Problem.Kind.OTHER)
                                        .run("--paths", "4")))
                .containsExactly("path leaf2 unreachable null");
    }

    @Test
    void aBadPathIsFoundWithoutTheFlagToo() {
        assertThat(
                        named(
                                onRoce(sixteen())
                                        .slow(onBadPath(crosses(SwitchesTest::onLeaf2)), 0.3)
                                        .run()))
                .containsExactly("path leaf2 slow null");
    }

    @Test
    void whereLabelsChooseNoPathItSaysSoAndConnectsAnew() {
        ClusterResult result =
                sixteen().slow(onBadPath(crosses(SwitchesTest::onLeaf2)), 0.3).run("--paths", "4");
        assertThat(named(result)).containsExactly("path leaf2 slow null");
        assertThat(text(result)).contains("InfiniBand routes by LID");
        assertThat(result.pairs()).allMatch(pair -> pair.flowLabel() == null);
    }

    @Test
    void aNodeThatIsSlowAtTimesIsNoBadPath() {
        var chance = new Random(3);
        assertThat(
                        named(
                                sixteen()
                                        .slow(
                                                flow -> flow.from() == 9 && chance.nextInt(3) == 0,
                                                0.3)
                                        .run("--paths", "4")))
                .containsExactly("node node9 intermittent sending");
    }

    @Test
    void aPortThatIsSlowOnlyBeyondItsLeafIsNotBlamed() {
        ClusterResult result =
                new SimulatedFabric(48, 1)
                        .tree(new SimulatedTree(16))
                        .slow(flow -> flow.to() == 40 && flow.from() < 32, 0.7)
                        .run();
        assertThat(named(result)).containsExactly("path leaf2 slow receiving");
        assertThat(result.suspectNodes()).isEmpty();
    }
}
