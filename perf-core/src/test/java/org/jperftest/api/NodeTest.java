package org.jperftest.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.jperftest.result.Failure;
import org.jperftest.result.Latency;
import org.jperftest.result.Problem;
import org.jperftest.spec.Observer;
import org.jperftest.spec.TestKind;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NodeTest {
    @Test
    void aPercentileThatTheSamplesCannotSupportHasNoAnswer() {
        try (Node node = Node.open("shm0")) {
            Outcome outcome =
                    node.loopback(TestSpec.readLatency().iterations(50).warmup(Duration.ZERO));
            Latency latency = outcome.result().results().getFirst().latencyNanos();
            assertThat(latency.p50()).isBetween(latency.min(), latency.max());
            assertThatThrownBy(latency::p99)
                    .hasMessage(
                            "Cannot tell: it takes 100 or more latency samples, and there are 50.");
        }
    }

    private static final InetSocketAddress ANY_PORT =
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final TestSpec SMALL =
            TestSpec.writeBandwidth()
                    .size(256)
                    .iterations(300)
                    .warmup(Duration.ZERO)
                    .timeout(Duration.ofSeconds(60));

    @Test
    void theDesignsExampleRuns() {
        TestSpec spec = TestSpec.writeBandwidth().size(65536).iterations(2000);
        try (Node node = Node.open("shm0")) {
            Outcome outcome = node.loopback(spec);
            outcome.requirePassed();
            double gigabits = outcome.result().results().getFirst().gigabitsPerSecond();

            assertThat(gigabits).isPositive();
            assertThat(outcome.counts().checked()).isEqualTo(2000);
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyTestRunsConnectedFirstAndStartedLater(TestKind kind) {
        try (Node node = Node.open("shm0");
                ConnectedTest test =
                        node.connectLoopback(
                                TestSpec.of(
                                        kind,
                                        Map.of(
                                                "iters",
                                                "20",
                                                "warmup",
                                                "0",
                                                "perform_warm_up",
                                                "true")))) {
            assertThat(test.isReady()).isTrue();
            test.start();
            assertThat(test.await().requirePassed().result().results())
                    .singleElement()
                    .satisfies(row -> assertThat(row.messages()).isEqualTo(20));
        }
    }

    @Test
    void manyClientsRunAtOnceOnThreadsThatDoNotGrowWithThem() throws InterruptedException {
        int clients = 24;
        var served = new LinkedBlockingQueue<Outcome>();
        var tests = new ArrayList<ConnectedTest>();
        NodeOptions options =
                NodeOptions.defaults().device("shm0").threads(1).timeout(Duration.ofSeconds(60));
        int before = ManagementFactory.getThreadMXBean().getThreadCount();
        try (Node target = Node.open(options);
                Node source = Node.open(options)) {
            Server server = target.listen(ANY_PORT, clients, served::add);
            while (tests.size() < clients) {
                tests.add(
                        source.connect(
                                SMALL.endless().duration(Duration.ofMillis(100)),
                                server.address()));
            }
            assertThat(source.run(SMALL, server.address()).problem().map(Problem::kind))
                    .contains(Problem.Kind.BUSY);
            tests.forEach(ConnectedTest::start);
            Thread.sleep(500);

            // The JDK has up to one carrier thread and one socket poller for each processor.
            assertThat(ManagementFactory.getThreadMXBean().getThreadCount() - before)
                    .isLessThan(14 + 2 * Runtime.getRuntime().availableProcessors());
            tests.forEach(ConnectedTest::stop);
            assertThat(tests)
                    .allSatisfy(
                            test ->
                                    assertThat(test.await().requirePassed().counts().checked())
                                            .isPositive());
        }
        assertThat(served).filteredOn(Outcome::passed).hasSize(clients);
    }

    @Test
    void optionsFromTextAreOnlyThoseOfOneEnd() {
        try (Node node = Node.open(NodeOptions.of(Map.of("ib-dev", "shm0")))) {
            assertThat(node.host().adapter().name()).isEqualTo("shm0");
        }
        assertThatThrownBy(() -> NodeOptions.of(Map.of("size", "1K")))
                .hasMessageContaining("--size is an option of a test");
    }

    @Test
    void aKindOfTestIsWarmedUpOnce() {
        try (Node node = Node.open("shm0")) {
            var spec = SMALL.warmup(Duration.ofMillis(20));
            assertThat(node.warmUp(spec).requirePassed().result().warmup().seconds()).isPositive();
            assertThat(node.loopback(spec.size(512)).requirePassed().result().warmup().seconds())
                    .isZero();
        }
    }

    @Test
    void testsShareOneMemoryBudget() {
        var large = SMALL.size(4 << 20).iterations(1);
        try (Node node = Node.open(NodeOptions.defaults().device("shm0").memoryBudget(12 << 20))) {
            try (ConnectedTest first = node.connectLoopback(large)) {
                assertThat(node.loopback(large).problem().map(Problem::kind))
                        .contains(Problem.Kind.UNSUPPORTED);
                first.await().requirePassed();
            }
            node.loopback(large).requirePassed();
        }
    }

    @Test
    void aProblemIsData() {
        try (Node node = Node.open("shm0")) {
            var nobody = new InetSocketAddress(InetAddress.getLoopbackAddress(), Ports.free());
            Outcome unreachable =
                    node.connect(SMALL.timeout(Duration.ofSeconds(1)), nobody).await();
            assertThat(unreachable.problem().map(Problem::kind)).contains(Problem.Kind.UNREACHABLE);
            assertThat(unreachable.hasResult()).isFalse();
            assertThatThrownBy(unreachable::requirePassed).isInstanceOf(Failure.class);

            assertThat(node.loopback(SMALL.txDepth(1).postList(2)).problem().map(Problem::kind))
                    .contains(Problem.Kind.USAGE);
            assertThat(node.loopback(SMALL.leastGigabits(1e6)).result().problem().kind())
                    .isEqualTo(Problem.Kind.LIMIT);
            assertThat(node.loopback(SMALL.remoteDevice("absent0")).problem())
                    .hasValueSatisfying(
                            problem -> {
                                assertThat(problem.kind()).isEqualTo(Problem.Kind.NO_DEVICE);
                                assertThat(problem.end()).isEqualTo(Problem.End.SERVER);
                                assertThat(problem.phase()).isEqualTo(Problem.Phase.SETUP);
                                assertThat(problem.remedy()).contains("shm0");
                            });
        }
    }

    @Test
    void closingTheNodeEndsItsTestsWithAVerdict() {
        ConnectedTest test;
        try (Node node = Node.open("shm0")) {
            test = node.connectLoopback(SMALL.iterations(1L << 40));
            test.start();
        }
        assertThat(test.await().problem().map(Problem::kind)).contains(Problem.Kind.INTERRUPTED);
    }

    @Test
    void oneClientIsAcceptedOnAFreePort() {
        var port = new CompletableFuture<Integer>();
        var listening =
                new Observer() {
                    @Override
                    public void listening(int chosen) {
                        port.complete(chosen);
                    }
                };
        try (Node node = Node.open("shm0")) {
            var server =
                    CompletableFuture.supplyAsync(
                            () -> node.accept(TestSpec.writeBandwidth(), ANY_PORT, listening),
                            task -> new Thread(task).start());
            node.run(SMALL, new InetSocketAddress(ANY_PORT.getAddress(), port.join()))
                    .requirePassed();
            assertThat(server.join().requirePassed().counts().checked()).isEqualTo(300);
        }
    }
}
