package org.jperftest.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.jperftest.cluster.SimulatedFabric.crosses;
import static org.jperftest.cluster.SimulatedFabric.named;
import static org.jperftest.cluster.SimulatedFabric.touches;
import static org.jperftest.cluster.SwitchesTest.text;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.report.ClusterFile;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Grade;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.result.Problem;
import org.junit.jupiter.api.Test;

/** A simulated test takes a second, so a pass of eight nodes takes 28 s and its retests. */
class BurnInTest {
    private final List<ClusterResult> written = new ArrayList<>();

    private SimulatedFabric fabric(int nodes) {
        return new SimulatedFabric(nodes, 1).afterPass(written::add);
    }

    private Predicate<Flow> inPass(int number) {
        return _ -> written.size() + 1 == number;
    }

    @Test
    void eachPassMeetsOtherPartnersUntilTheTimeIsUp() {
        ClusterResult result = fabric(64).noise(0).run("--rounds", "4", "--burn-in", "1m");
        assertThat(result.passed()).isTrue();
        assertThat(result.burnIn().passes()).isEqualTo(4);
        assertThat(result.coverage().pairsTested()).isEqualTo(16 * 64);
        assertThat(result.settings()).containsEntry("burn-in", "60");
    }

    @Test
    void aFaultInOnePassOfFiveIsNamedWithItsTime() {
        ClusterResult result =
                fabric(8).noise(0.005).slow(touches(5).and(inPass(3)), 0.5).run("--burn-in", "140");
        assertThat(named(result)).containsExactly("node node5 intermittent both");
        Suspect suspect = result.suspects().getFirst();
        assertThat(suspect.evidence()).contains("It showed in 1 of 5 passes: ");
        assertThat(
                        Duration.between(
                                Instant.parse(result.startedAt()),
                                Instant.parse(suspect.times().getFirst().from())))
                .hasSeconds(56);
        assertThat(result.earlierTests())
                .filteredOn(test -> test.grade() == Grade.BAD)
                .hasSizeGreaterThanOrEqualTo(14);
        assertThat(result.exitCode()).isEqualTo(4);
    }

    @Test
    void anUplinkThatIsSlowInOnePassIsNamed() {
        ClusterResult result =
                fabric(12)
                        .tree(new SimulatedTree(4))
                        .slow(crosses(node -> node < 4).and(inPass(2)), 0.5)
                        .run("--burn-in", "4m");
        assertThat(named(result)).containsExactly("switch leaf0 intermittent both");
    }

    @Test
    void aFaultThatLastsAsLongAsAPassIsNamedWhereverItBegins() {
        for (int begin = 30; begin < 58; begin += 3) {
            var fabric = new SimulatedFabric(8, begin);
            int first = begin;
            fabric.slow(
                    touches(5)
                            .and(
                                    _ ->
                                            fabric.steps.size() > first
                                                    && fabric.steps.size() <= first + 28),
                    0.5);
            assertThat(named(fabric.run("--burn-in", "150")))
                    .as("from step %d", begin)
                    .singleElement()
                    .asString()
                    .startsWith("node node5 intermittent");
        }
    }

    @Test
    void aStallTooRareForOnePassIsNamedFromTheirSum() {
        var tests = new AtomicInteger();
        ClusterResult result =
                fabric(8)
                        .stalls(flow -> flow.from() == 5 && tests.incrementAndGet() % 41 == 0, 0.3)
                        .run("--burn-in", "30m");
        assertThat(named(result)).singleElement().asString().startsWith("node node5 intermittent");
        assertThat(result.suspects().getFirst().evidence()).contains("In earlier passes");
    }

    @Test
    void damageInAnEarlyPassStaysInEveryLaterResult() {
        ClusterResult result =
                fabric(8)
                        .troubled(touches(5).and(inPass(1)), Problem.Kind.DAMAGE)
                        .run("--burn-in", "3m");
        assertThat(named(result)).containsExactly("node node5 damage both");
        assertThat(written).isNotEmpty().allMatch(soFar -> soFar.exitCode() == 3);
        assertThat(result.earlierTests()).anyMatch(test -> test.grade() == Grade.DAMAGED);
    }

    @Test
    void aFabricThatSlowsAsAWholeIsNamedThoughNoPassSeesIt() {
        ClusterResult result =
                fabric(8).speed(_ -> 1 - 0.01 * written.size()).run("--burn-in", "10m");
        assertThat(named(result))
                .containsExactly("group node0,node1,node2,node3,node4,node5,node6,node7 slow null");
        assertThat(text(result))
                .contains(
                        "the whole fabric got slower during the burn-in",
                        "the whole fabric in write-bw: from 39");
    }

    @Test
    void aPortThatSlowsWithinTheToleranceIsListedAndPasses() {
        ClusterResult result =
                fabric(8)
                        .noise(0.004)
                        .slow(flow -> flow.from() == 5 && written.size() >= 10, 0.95)
                        .run("--burn-in", "10m");
        assertThat(result.passed()).isTrue();
        assertThat(result.burnIn().slower())
                .singleElement()
                .satisfies(
                        slower -> {
                            assertThat(slower.figure())
                                    .isEqualTo("node5 sim0, sending in write-bw");
                            assertThat(
                                            Duration.between(
                                                    Instant.parse(result.startedAt()),
                                                    Instant.parse(slower.since())))
                                    .hasSeconds(280);
                        });
    }

    @Test
    void aResultSoFarNeverPassesAndDoesNotGrow() {
        ClusterResult result = fabric(4).noise(0.005).run("--burn-in", "30m");
        assertThat(result.passed()).isTrue();
        assertThat(written).hasSize(149).allMatch(soFar -> soFar.partial() && !soFar.passed());
        assertThat(ClusterFile.json(written.getLast()).length())
                .isCloseTo(ClusterFile.json(written.get(9)).length(), withinPercentage(3));
    }

    @Test
    void aTimeLimitInTheMiddleOfAPassBlamesNoNodeOfAnOversubscribedFabric() {
        var fabric = fabric(12).tree(new SimulatedTree(4).uplinks(1));
        fabric.beforeStep(
                _ -> {
                    if (fabric.steps.size() == 85) {
                        fabric.interrupt();
                    }
                });
        ClusterResult result = fabric.run("--burn-in", "1h");
        assertThat(result.burnIn().passes()).isEqualTo(1);
        assertThat(named(result)).isEmpty();
        assertThat(result.partial()).isTrue();
    }

    @Test
    void anInterruptedPassKeepsWhatEarlierOnesFound() {
        var fabric = fabric(8).slow(touches(5), 0.5);
        ClusterResult result =
                fabric.afterPass(_ -> fabric.beforeStep(_ -> fabric.interrupt()))
                        .run("--burn-in", "1h");
        assertThat(result.partial()).isTrue();
        assertThat(named(result)).containsExactly("node node5 slow both");
        assertThat(result.pairs()).hasSize(112);
    }
}
