package org.jperftest.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.jperftest.spec.Given.settings;
import static org.jperftest.spec.TestKind.ATOMIC_BW;
import static org.jperftest.spec.TestKind.READ_LAT;
import static org.jperftest.spec.TestKind.SEND_BW;
import static org.jperftest.spec.TestKind.SEND_LAT;
import static org.jperftest.spec.TestKind.WRITE_BW;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Level;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    @Test
    void theDefaultsArePerftests() {
        assertThat(settings(SEND_BW, "").sizes()).containsExactly(65536L);
        assertThat(settings(READ_LAT, "").sizes()).containsExactly(2L);
        assertThat(settings(ATOMIC_BW, "").sizes()).containsExactly(8L);
        assertThat(settings(SEND_BW, "").get(Flags.ITERATIONS)).isEqualTo(1000);
        assertThat(settings(WRITE_BW, "").get(Flags.ITERATIONS)).isEqualTo(5000);
        assertThat(settings(SEND_BW, "duration=10").get(Flags.MARGIN)).hasSeconds(2);
        assertThat(settings(SEND_BW, "run_infinitely").get(Flags.DURATION)).hasSeconds(5);
        assertThat(settings(SEND_LAT, "connection=UD").get(Flags.INLINE)).isEqualTo(188);
        assertThat(settings(SEND_BW, "threads=3").get(Flags.QUEUE_PAIRS)).isEqualTo(3);
    }

    @Test
    void aServerTakesTheTestAndUnsetDepthsAndKeepsWhatIsItsOwn() {
        Settings client =
                settings(
                        SEND_BW, "size=4k qp=2 tx-depth=7 rx-depth=9 mtu=256 json=theirs ib-dev=a");
        Settings merged = settings(SEND_BW, "size=4096 rx-depth=64 timeout=3").following(client);
        assertThat(merged.text())
                .isEqualTo(
                        Map.of(
                                "size",
                                "4096",
                                "qp",
                                "2",
                                "tx-depth",
                                "7",
                                "rx-depth",
                                "64",
                                "timeout",
                                "3"));
    }

    @Test
    void everyConflictIsNamed() {
        Settings server = settings(SEND_BW, "size=64 bidirectional qp=1 ib-dev=a");
        assertThatThrownBy(() -> server.following(settings(SEND_BW, "size=128 remote-ib-dev=b")))
                .hasMessageContaining("--size is 128 on the client and 64 on the server")
                .hasMessageContaining(
                        "--bidirectional is false on the client and true on the server")
                .hasMessageContaining(
                        "--remote-ib-dev is b on the client and --ib-dev is a on the server")
                .hasMessageNotContaining("--qp");
    }

    @Test
    void aClientChoosesTheServersDevice() {
        Settings merged =
                settings(SEND_BW, "")
                        .following(
                                settings(
                                        SEND_BW,
                                        "remote-ib-dev=b remote-ib-port=2 remote-gid-index=0x3"));
        assertThat(
                        List.of(
                                merged.get(Flags.DEVICE),
                                merged.get(Flags.DEVICE_PORT),
                                merged.get(Flags.GID_INDEX)))
                .isEqualTo(List.of("b", 2, 3));
    }

    @Test
    void aStockPeerTurnsTheDefaultValidationOffAndRefusesAnExplicitOne() {
        Function<String, Settings> withStock =
                flags ->
                        Rules.effective(
                                settings(SEND_BW, flags), Plan.PeerTraits.PERFTEST, _ -> {});
        assertThat(withStock.apply("").get(Flags.VALIDATE)).isEqualTo(Level.OFF);
        assertThatThrownBy(() -> withStock.apply("validate=sequence"))
                .hasMessageContaining("the peer is stock perftest");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    READ_BW    | connection=UC                      | cannot run on UC
                    WRITE_LAT  | connection=UD                      | cannot run on UD
                    SEND_BW    | connection=UC rdma_cm              | does not connect UC
                    ATOMIC_LAT | size=16                            | always 8 bytes
                    ATOMIC_BW  | all                                | atomic-bw has no --all
                    READ_LAT   | qp=2                               | read-lat has no --qp
                    SEND_BW    | tos=4                              | --tos needs --rdma_cm
                    SEND_BW    | all duration=1                     | -a cannot go with -D
                    SEND_BW    | duration=4 margin=2                | leave nothing
                    SEND_BW    | threads=3 qp=2                     | fewer queue pairs than threads
                    SEND_BW    | post_list=9 tx-depth=8             | longer than the send queue
                    SEND_BW    | sge=9 size=8                       | fewer bytes than --sge
                    SEND_BW    | sge=2 post_list=2                  | --sge cannot go with
                    WRITE_BW   | validate=off announce=2            | needs validation
                    SEND_BW    | output=latency                     | does not measure latency
                    READ_LAT   | report-histogram iters=10000001    | at most 10000000 samples
                    READ_LAT   | hlog=a loopback reversed           | cannot go with --loopback
                    """)
    void flagsThatMakeNoTestAreBadUsage(TestKind kind, String flags, String cause) {
        Failure failure =
                catchThrowableOfType(Failure.class, () -> Rules.check(settings(kind, flags)));
        assertThat(failure).hasMessageContainingAll(cause, "\nFix: ");
        assertThat(failure.status()).isEqualTo(ExitStatus.BAD_USAGE);
    }
}
