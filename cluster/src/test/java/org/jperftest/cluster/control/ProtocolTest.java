package org.jperftest.cluster.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jperftest.api.TestSpec;
import org.jperftest.channel.Service;
import org.jperftest.channel.TcpListener;
import org.jperftest.cluster.launch.Launch;
import org.jperftest.cluster.plan.DeviceWishes;
import org.jperftest.cluster.plan.TestSpecs;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.result.Problem;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Syntax;
import org.jperftest.spec.TestKind;
import org.jperftest.testing.Fuzz;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProtocolTest {
    private static final Duration LONG = Duration.ofSeconds(60);
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @Test
    void spoiltMessagesAreRefusedInWords() {
        var test = TestSpec.of(TestKind.WRITE_BW, Map.of("size", "4K"));
        for (Message message :
                List.of(
                        new Message.Hello(
                                1,
                                "job",
                                1,
                                2,
                                "node",
                                null,
                                List.of("leaf1"),
                                Map.of("size", "4K")),
                        new Message.Prepare(List.of(new Message.Order(test, 0, "192.0.2.1", 9))),
                        new Message.Done(List.of(PairResult.none(Problem.Kind.OTHER, "No."))))) {
            assertThat(MessageCodec.decode(MessageCodec.encode(message))).isEqualTo(message);
            Fuzz.check(MessageCodec.encode(message), 300, MessageCodec::decode);
        }
    }

    @Test
    void aNodeAcceptsNoFlagThatNamesAFile(@TempDir Path folder) {
        Path file = folder.resolve("result.json");
        try (var listener = new TcpListener(LOOPBACK, 0)) {
            var launch =
                    new Launch(
                            1,
                            2,
                            "",
                            LOOPBACK.getHostAddress(),
                            listener.port(),
                            "node",
                            List.of());
            var member =
                    new Member(
                            new Member.Own(
                                    launch,
                                    List.of(),
                                    new DeviceWishes(List.of("shm0"), null),
                                    Map.of(),
                                    Map.of(),
                                    LOOPBACK,
                                    LONG,
                                    LONG),
                            () -> false,
                            _ -> {});
            var ended =
                    CompletableFuture.supplyAsync(member::run, Thread.ofPlatform().daemon()::start);
            try (var rankZero =
                    new ControlChannel(
                            Service.CLUSTER.acceptOne(listener, LONG, () -> false, _ -> {}),
                            false,
                            LONG)) {
                rankZero.send(
                        new Message.Open(
                                Map.of(),
                                List.of(
                                        TestSpec.of(
                                                TestKind.WRITE_BW,
                                                Map.of("json", file.toString()))),
                                2));
                assertThatThrownBy(ended::join)
                        .hasMessageContaining("a flag that a node does not accept");
            }
        }
        assertThat(file).doesNotExist();
        assertThat(Flags.all())
                .filteredOn(TestSpecs::mayTravel)
                .noneMatch(flag -> flag.syntax().equals(Syntax.TEXT));
    }

    @Test
    void timeInWhichRankZeroWasFrozenIsNotWatched() {
        var clock = new AtomicLong();
        try (var watch = new FreezeWatch(clock::get)) {
            clock.addAndGet(500_000_000);
            assertThat(watch.frozen()).isZero();
            clock.addAndGet(15_000_000_000L);
            assertThat(watch.watchedNanos()).isEqualTo(500_000_000);
            assertThat(watch.freezeWithin(Duration.ofMillis(100))).hasSeconds(15);
            clock.addAndGet(500_000_000);
            assertThat(watch.freezeWithin(Duration.ofMillis(100))).isZero();
        }
    }

    @Test
    void pauseFramesAreReadFromEthtoolsStatistics() {
        String statistics =
                """
                NIC statistics:
                     rx_packets: 9
                     rx_prio3_pause: 41
                     tx_pause_ctrl_phy: 0
                """;
        assertThat(PauseCounters.parse(statistics))
                .isEqualTo(Map.of("ethtool/rx_prio3_pause", 41L, "ethtool/tx_pause_ctrl_phy", 0L));
    }
}
