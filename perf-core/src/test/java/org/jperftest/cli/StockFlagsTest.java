package org.jperftest.cli;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.spec.TestKind.READ_LAT;
import static org.jperftest.spec.TestKind.SEND_BW;
import static org.jperftest.spec.TestKind.WRITE_BW;
import static org.jperftest.spec.TestKind.WRITE_LAT;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.report.Cycles;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.spec.TestKind;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The effects of perftest's rarer flags that shm0 can show. The lab has those that need a device.
 */
class StockFlagsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    READ_LAT | -D 0.05 -H               | --report-histogram has no effect with --duration
                    READ_LAT | -n 9 -q 1 -I 0 -w 3      | --qp has no effect in read-lat
                    SEND_BW  | -n 9 -f 1                | --margin has no effect without --duration
                    SEND_BW  | -n 9 -w 0.00001M         | is read as 0.00001
                    SEND_BW  | -n 9 -m 1500             | no RDMA MTU
                    SEND_BW  | -n 9 --cpu_util          | rough without -D
                    SEND_BW  | -n 9 -X 1 --no_lock --no_ddp --inline_recv 8 --force-link IB | always use vector 0
                    SEND_BW  | -n 9 --data_validation --data_validation_debug | every byte compared
                    SEND_BW  | -n 9 --disable_dynamic_polling | size of a poll never changes
                    SEND_BW  | -n 9 -R -x 3             | rdma_cm chooses the path
                    """)
    void whatPerftestRunsOnBothEndsRuns(TestKind kind, String flags, String notice) {
        assertThat(Tool.pair(kind, flags, flags).expect(0).both())
                .allMatch(end -> end.err().contains(notice));
    }

    @Test
    void aServerRefusesWhatItsClientWould() {
        for (String flags : List.of("-a -D 1", "-D 2 -f 1", "--threads 2 -q 1", "-l 9 -t 8")) {
            assertThat(Tool.run(SEND_BW, "--bind 127.0.0.1 " + flags).expect(2).err())
                    .isEqualTo(Tool.loopback(SEND_BW, flags).expect(2).err());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_LAT", "SEND_LAT", "WRITE_LAT"})
    void aGapLengthensTheRunAndNotItsSamples(TestKind kind, @TempDir Path folder)
            throws IOException {
        Measurement row =
                Tool.result(folder, kind, "-n 6 --latency_gap 40000").results().getFirst();
        Latency latency = requireNonNull(row.latencyNanos());
        assertThat(row.seconds() - latency.mean() * 6 / 1e9).isGreaterThan(0.19);
    }

    @Test
    void aBurstWaitsUntilAllOfItIsDue(@TempDir Path folder) throws IOException {
        assertThat(
                        Tool.result(
                                        folder,
                                        SEND_BW,
                                        "-s 8 -n 5 --rate_limit 1000 --rate_units p --burst_size"
                                                + " 200")
                                .results()
                                .getFirst()
                                .seconds())
                .isGreaterThanOrEqualTo(0.2);
    }

    @Test
    void writesWithImmediateDataAreCountedByTheTarget(@TempDir Path folder) throws IOException {
        assertThat(
                        requireNonNull(
                                        Tool.result(folder, WRITE_BW, "-s 8 -n 99 --write_with_imm")
                                                .results()
                                                .getFirst()
                                                .depths())
                                .announce())
                .isEqualTo(1);
        assertThat(
                        Tool.loopback(
                                        WRITE_BW,
                                        "-s 8,64 -n 99 --write_with_imm --validate off --max"
                                                + " loss=0")
                                .expect(0)
                                .err())
                .contains("0 of 198 messages");
        assertThat(Tool.loopback(WRITE_LAT, "-n 9 --write_with_imm --max loss=0").expect(0).err())
                .contains("0 of 18 messages");
    }

    @Test
    void theTwoDirectionsAddUp() {
        Outcome run = Tool.loopback(SEND_BW, "-s 64 -n 99 -b --report-both").expect(0);
        List<List<Double>> rows = Tool.rows(run);
        assertThat(run.out()).containsSubsequence("Local results", "Remote results");
        assertThat(rows.get(1).getLast() + rows.get(2).getLast() - rows.getFirst().getLast())
                .isBetween(-2e-6, 2e-6);
    }

    @Test
    void cyclesAreTheTimesAtTheStatedFrequency(@TempDir Path folder) throws IOException {
        org.junit.jupiter.api.Assumptions.assumeTrue(
                Files.readString(Path.of("/proc/cpuinfo")).contains("cpu MHz"));
        Path file = folder.resolve("result.json");
        double printed =
                Tool.rows(Tool.loopback(READ_LAT, "-n 9 -C --json " + file).expect(0))
                        .getFirst()
                        .get(2);
        long nanos = requireNonNull(Tool.read(file).results().getFirst().latencyNanos()).min();
        assertThat(printed - nanos / 1e3 * Cycles.perMicrosecond()).isBetween(-0.01, 0.01);
    }

    @Test
    void aPollOfOneNeverFindsTheRingFull(@TempDir Path folder) throws IOException {
        assertThat(
                        requireNonNull(
                                        Tool.result(
                                                        folder,
                                                        SEND_BW,
                                                        "-s 8 -n 200 -r 8 --recv-delay 100000"
                                                                + " --cqe_poll 1")
                                                .results()
                                                .getFirst()
                                                .bandwidth())
                                .receiverStalls())
                .isZero();
    }

    @Test
    void theTeardownWaits() {
        long start = System.nanoTime();
        Tool.loopback(SEND_BW, "-s 8 -n 5 --wait_destroy 0.4").expect(0);
        assertThat(System.nanoTime() - start).isGreaterThan(400_000_000);
    }

    @Test
    void theSideChannelLeavesFromTheSourceAddress() throws IOException {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var client =
                    Tool.start(
                            SEND_BW, "--source_ip 127.0.0.7 127.0.0.1 -p " + server.getLocalPort());
            try (var peer = server.accept()) {
                assertThat(peer.getInetAddress().getHostAddress()).isEqualTo("127.0.0.7");
            }
            client.join().expect(1);
        }
    }
}
