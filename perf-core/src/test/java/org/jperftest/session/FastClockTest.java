package org.jperftest.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.jperftest.spec.TestKind.READ_LAT;
import static org.jperftest.spec.TestKind.WRITE_BW;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.LongSupplier;
import org.jperftest.api.Node;
import org.jperftest.api.Server;
import org.jperftest.engine.PollingThreads;
import org.jperftest.report.Json;
import org.jperftest.result.Measurement;
import org.jperftest.spec.Given;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.junit.jupiter.api.Test;

/** Runs on shm0 whose loops read a clock that goes faster than the real one. */
class FastClockTest {
    @Test
    void aRunOfSixtyHoursKeepsItsFiguresWhileTheClockWraps() {
        long start = System.nanoTime();
        LongSupplier clock =
                () -> Long.MAX_VALUE - 1_000_000_000_000L + (System.nanoTime() - start) * 400_000;
        for (TestKind kind : List.of(WRITE_BW, READ_LAT)) {
            Settings test =
                    Given.settings(
                            kind, "warmup=0 size=64 duration=216000 margin=0 timeout=31000000");
            Verdict verdict;
            try (LocalNode node = node(clock)) {
                verdict = node.dial(test, null, Observer.NONE, false, () -> false, Runs::runAll);
            }
            assertThat(verdict.failure()).isNull();
            Measurement row = verdict.result().results().getFirst();
            assertThat(row.seconds()).isGreaterThan(30 * 3600);
            assertThat(row.messagesPerSecond() * row.seconds())
                    .isCloseTo((double) row.validation().checked(), withinPercentage(0.01));
            assertThat(row.latencyNanos().mean())
                    .isBetween(
                            (double) row.latencyNanos().min(), (double) row.latencyNanos().max());
            assertThat(Json.write(verdict.result()))
                    .hasSizeLessThan(100_000)
                    .doesNotContain("NaN", "Infinity");
        }
    }

    /** The server pauses between its reads, and the passive client's patience passes at once. */
    @Test
    void aPeerThatSendsOnlyHeartbeatsInARunIsGivenUp() {
        long start = System.nanoTime();
        Settings test =
                Given.settings(READ_LAT, "warmup=0 reversed=true latency_gap=1000000 timeout=600");
        var anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (Node far = Node.open("shm0");
                Server server = far.listen(anyPort, 1, _ -> {});
                LocalNode node = node(() -> (System.nanoTime() - start) * 2000)) {
            Verdict verdict =
                    node.dial(
                            test,
                            server.address(),
                            Observer.NONE,
                            false,
                            () -> false,
                            Runs::runAll);
            assertThat(verdict.failure()).hasMessageContaining("690.0 s, heartbeats aside");
        }
    }

    private static LocalNode node(LongSupplier clock) {
        return new LocalNode(
                Given.settings(WRITE_BW, "ib-dev=shm0"),
                false,
                () -> false,
                clock,
                new OpenDevices(),
                new MemoryBudget(Long.MAX_VALUE),
                new Warmups(),
                new PollingThreads(1));
    }
}
