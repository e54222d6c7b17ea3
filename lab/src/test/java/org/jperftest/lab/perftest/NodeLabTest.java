package org.jperftest.lab.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jperftest.api.ConnectedTest;
import org.jperftest.api.Node;
import org.jperftest.api.NodeOptions;
import org.jperftest.api.Outcome;
import org.jperftest.api.Server;
import org.jperftest.api.TestSpec;
import org.jperftest.lab.harness.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The API, and what a run shows of its work, through libibverbs. */
@Tag("simnic")
@Tag("rxe")
class NodeLabTest {
    private static final NodeOptions PATIENT =
            NodeOptions.defaults().device(Lab.device()).timeout(Duration.ofSeconds(60));

    @Test
    void theDesignsExampleRuns() {
        TestSpec spec = TestSpec.writeBandwidth().size(65536).iterations(2000);
        try (Node node = Node.open(Lab.device())) {
            Outcome outcome = node.loopback(spec);
            outcome.requirePassed();
            double gigabits = outcome.result().results().getFirst().gigabitsPerSecond();

            assertThat(gigabits).isPositive();
            assertThat(outcome.counts().checked()).isEqualTo(2000);
        }
    }

    @Test
    void threeClientsMeasureAgainstOneNodeAtOnce() {
        List<TestSpec> specs =
                List.of(
                        TestSpec.sendBandwidth().size(1024).iterations(300).warmup(Duration.ZERO),
                        TestSpec.writeBandwidth().size(1024).iterations(300).warmup(Duration.ZERO),
                        TestSpec.readLatency().iterations(300).warmup(Duration.ZERO));
        var served = new ConcurrentLinkedQueue<Outcome>();
        try (Node target = Node.open(PATIENT);
                Node source = Node.open(PATIENT)) {
            Server server =
                    target.listen(
                            new InetSocketAddress(Lab.address(), 0), specs.size(), served::add);
            List<ConnectedTest> tests =
                    specs.stream().map(spec -> source.connect(spec, server.address())).toList();
            assertThat(tests).allMatch(ConnectedTest::isReady);
            tests.forEach(ConnectedTest::start);
            assertThat(tests)
                    .allSatisfy(
                            test ->
                                    assertThat(test.await().requirePassed().counts().checked())
                                            .isEqualTo(300));
        }
        assertThat(served).hasSize(3).allMatch(Outcome::passed);
    }

    @Test
    void bothEndsShowPoolsLatencyAndVerdict() {
        for (Ended end : Pair.run("send-bw", "-n 100 -t 16 -r 32 --percentiles").expect(0).both()) {
            assertThat(end.err())
                    .contains(
                            "Pools: 16 buffers of 65536 bytes on the client, 32 on the server.",
                            "Validation passed")
                    .containsPattern(
                            "post to completion, in us: p50 .*, p99 .*, max .* \\(100 samples\\)");
        }
    }
}
