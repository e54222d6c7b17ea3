package org.jperftest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.spec.TestKind.READ_BW;
import static org.jperftest.spec.TestKind.READ_LAT;
import static org.jperftest.spec.TestKind.SEND_BW;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FailuresTest {
    @TempDir Path folder;

    @Test
    void aRefusedConnectionIsTriedForTheLengthOfTheTimeout() {
        long start = System.nanoTime();
        Outcome outcome = Tool.run(SEND_BW, "--timeout 1 127.0.0.1 -p " + Ports.free()).expect(1);
        assertThat(Duration.ofNanos(System.nanoTime() - start))
                .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
        assertThat(outcome.err())
                .contains("Cannot connect to 127.0.0.1 port", "Fix: start the server");
    }

    @Test
    void aPortInUseIsNamedAndAFreedOneServesAgainAtOnce() throws IOException {
        String port;
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = "-p " + taken.getLocalPort();
            assertThat(Tool.run(SEND_BW, port + " --bind 127.0.0.1").expect(1).err())
                    .contains("Cannot listen on port " + taken.getLocalPort(), "Fix: ");
        }
        for (int run = 0; run < 3; run++) {
            Tool.pair(SEND_BW, port, port + " -n 5").expect(0);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    -d nosuch0 --bind 127.0.0.1 -p PORT | nosuch0
                    -d nosuch0 127.0.0.1 -p PORT        | nosuch0
                    -d nosuch0 --loopback               | nosuch0
                    -d nosuch0 --loopback -R            | nosuch0
                    --loopback --remote-ib-dev nosuch0  | nosuch0
                    --loopback -i 2                     | no port 2
                    --loopback -x 9                     | GID
                    --loopback --use-srq                | no shared receive queues
                    --loopback -q 5000                  | only 4096 queue pairs
                    --loopback -c UD -s 8k              | past the MTU
                    --loopback --cpus 4095              | processor 4095
                    """)
    void whatTheHostLacksIsExit1WithCauseAndRemedy(String flags, String cause) {
        assertThat(Tool.run(SEND_BW, flags.replace("PORT", "" + Ports.free())).expect(1).err())
                .contains(cause, "\nFix: ")
                .doesNotContain("Internal error", "\tat ");
    }

    @Test
    void unlikeToolsAreNamedOnBothEnds() {
        String port = "-p " + Ports.free();
        var server = Tool.start(READ_LAT, port + " --bind 127.0.0.1");
        var ends = new Tool.Ends(Tool.run(SEND_BW, port + " 127.0.0.1"), server.join()).expect(2);
        assertThat(ends.both())
                .allSatisfy(
                        end ->
                                assertThat(end.err())
                                        .contains(
                                                "The client runs send-bw and the server read-lat"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    -s 64     | -s 128         | 2 | --size is 128 on the client and 64 on the server
                    -c UD     | --validate off | 2 | --connection is RC on the client and UD on the server
                    -t 4      | -l 8           | 2 | The post list is longer than the send queue
                    --use-srq | -n 5           | 1 | shm0 has no shared receive queues
                    -n 5      | -n 5 --use_hugepages | 1 | shm0 cannot use huge pages
                    -m 1024   | -n 5           | 0 | so the run uses 1024
                    """)
    void whatOneEndFindsShowsOnBoth(String server, String client, int exit, String cause) {
        assertThat(Tool.pair(SEND_BW, server, client).expect(exit).both())
                .allSatisfy(end -> assertThat(end.err()).contains(cause));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--json", "--hlog", "--out_json --out_json_file"})
    void aFileThatCannotBeWrittenIsRefusedBeforeTheRun(String flag) throws IOException {
        for (Path path :
                List.of(
                        folder,
                        folder.resolve("absent/file"),
                        folder.resolve("x".repeat(300)),
                        Path.of("/proc/jperftest.json"))) {
            Outcome outcome = Tool.loopback(READ_LAT, flag + " " + path).expect(2);
            assertThat(outcome.err()).startsWith("Error: Cannot write " + path);
            assertThat(outcome.out()).isEmpty();
        }
        Path kept = Files.writeString(folder.resolve("kept"), "earlier");
        Tool.loopback(READ_LAT, "-d nosuch0 " + flag + " " + kept).expect(1);
        assertThat(kept).hasContent("earlier");
        assertThat(folder.toFile().list()).containsExactly("kept");
    }

    @Test
    void aFullDiskCostsOnlyItsOwnFileAndHidesNoVerdict() {
        Path other = folder.resolve("other.json");
        String flags = "-n 5 --json /dev/full --out_json --out_json_file " + other;
        Outcome outcome = Tool.loopback(READ_LAT, flags).expect(1);
        assertThat(outcome.err()).contains("Validation passed", "Cannot write /dev/full");
        assertThat(Tool.rows(outcome)).hasSize(1);
        assertThat(other).content().contains("t_typical");
        Tool.loopback(READ_BW, flags + " -w 1e9").expect(4);
        assertThat(Tool.loopback(READ_LAT, "-n 5 --hlog /dev/full").expect(1).err())
                .containsOnlyOnce("Cannot write /dev/full");
    }

    @Test
    void aTableThatCouldNotBePrintedIsNoSuccess() throws IOException {
        var err = new StringWriter();
        try (var full = new PrintWriter("/dev/full", UTF_8)) {
            String[] flags = (Tool.QUICK + "--loopback -n 5").split(" ");
            assertThat(Cli.run(PerftestCommand.of(READ_LAT), full, new PrintWriter(err), flags))
                    .isOne();
        }
        assertThat(err.toString()).contains("Cannot write to stdout");
    }
}
