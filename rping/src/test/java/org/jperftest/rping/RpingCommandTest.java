package org.jperftest.rping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.jperftest.report.Json;
import org.jperftest.result.TestResult;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.jperftest.verbs.Devices;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RpingCommandTest {
    @TempDir Path folder;

    private TestResult read(String name) throws IOException {
        return Json.mapper().readValue(folder.resolve(name).toFile(), TestResult.class);
    }

    private String json(String name) {
        return " --json " + folder.resolve(name);
    }

    @Test
    void printsStocksLinesOnStdoutAndItsSummaryOnStderr() {
        try (var server = Run.server("-v")) {
            Outcome client = server.client("-C 2 -S 24 -vV").expect(0);

            assertThat(client.out().lines())
                    .containsExactly(
                            "ping data: rdma-ping-0: ABCDEFGHIJ",
                            "ping data: rdma-ping-1: BCDEFGHIJK");
            assertThat(client.err())
                    .contains("2 pings of 24 bytes on shm0 (software), 0 damaged (every byte")
                    .containsPattern("rtt min/p50/p99/p99.9/max = [0-9./]+ us")
                    .doesNotContainIgnoringCase("error")
                    .doesNotContainIgnoringCase("fail");
            Outcome served = server.expect(0);
            assertThat(served.out())
                    .isEqualTo(client.out().replace("ping data", "server ping data"));
            assertThat(served.err()).contains("server DISCONNECT EVENT...");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {23, 4096, 65535})
    void bothEndsWriteTheSameCounts(int size) throws IOException {
        try (var server = Run.server("-V" + json("server.json"))) {
            assertThat(server.client("-V -C 100 -S " + size + json("client.json")).expect(0).out())
                    .isEmpty();
            server.expect(0);
        }
        TestResult client = read("client.json");
        var figures = client.results().getFirst();
        assertThat(client.tool()).isEqualTo("rping");
        assertThat(client.passed() && client.loopback() && !client.partial()).isTrue();
        assertThat(client.device()).isEqualTo(new TestResult.DeviceUsed("shm0", true));
        assertThat(figures.messageBytes()).isEqualTo(size);
        assertThat(figures.validation().checked()).isEqualTo(100);
        assertThat(figures.latencyNanos().samples()).isEqualTo(100);
        assertThat(figures.latencyNanos().p50())
                .isBetween(figures.latencyNanos().min(), figures.latencyNanos().max());
        assertThat(read("server.json").results().getFirst().validation())
                .isEqualTo(figures.validation());
    }

    @Test
    void warmsUpWithoutCountingThosePings() throws IOException {
        Run.of("--loopback -C 5 --warmup 0.2" + json("r.json")).expect(0);
        assertThat(read("r.json").warmup().problem()).isNull();
        assertThat(read("r.json").results().getFirst().messages()).isEqualTo(5);
    }

    @Test
    void printsThePercentilesThatItsPingsSupport() {
        Outcome run = Run.of("--loopback -C 100 --percentiles").expect(0);
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).containsPattern("\n  p99 +[0-9.]+ us  #+\n  max ");
    }

    @Test
    void saysWhichFlagsHaveNoEffect() {
        assertThat(Run.of("-s --loopback -C 1 --per").expect(0).err())
                .contains("only the last one given counts", "-P is for a server");
        try (var server = Run.server("-P -C 5 --percentiles")) {
            assertThat(server.interrupt().expect(0).err())
                    .contains(
                            "-C is for a client", "--percentiles is for", "No client made a ping");
        }
    }

    @Test
    void debugLinesShowTheBuffersRotating() {
        var offers = Run.of("--loopback -C 4 -d").expect(0).out().lines();
        assertThat(offers.filter(line -> line.startsWith("RDMA addr")))
                .hasSize(8)
                .doesNotHaveDuplicates();
    }

    @Test
    void choosesShm0UnaskedOnlyForThisHost() {
        assumeTrue(Devices.rdmaDevices().isEmpty(), "this host has an RDMA device");
        var here = Outcome.of(new RpingCommand(), "--loopback", "-C", "1", "--warmup", "0");
        assertThat(here.expect(0).err()).contains("so the run uses shm0");
        // A documentation address, which is refused before anything is sent.
        assertThat(Outcome.of(new RpingCommand(), "198.51.100.77").expect(1).err())
                .contains("This host has no RDMA device.", "--shm");
    }

    @Test
    void ctrlCEndsAnEndlessRunWithItsSummary() throws IOException {
        try (var server = Run.server("");
                var client = server.client("-v" + json("r.json"))) {
            assertThat(client.awaitOutput("rdma-ping-3").interrupt().expect(0).err())
                    .contains("rtt min/");
            server.expect(0);
        }
        assertThat(read("r.json").partial()).isTrue();
    }

    @Test
    void ctrlCBeforeTheCountIsNoPass() {
        try (var run = Run.of("--loopback -v -C 1000000000")) {
            assertThat(run.awaitOutput("rdma-ping-3").interrupt().expect(1).err())
                    .contains("rtt min/", "Interrupted after");
        }
    }

    @Test
    void aClientThatIsCutOffFails() throws IOException {
        try (var server = Run.server("-P");
                var client = server.client("-v" + json("r.json"))) {
            client.awaitOutput("rdma-ping-3");
            server.interrupt().expect(0);
            assertThat(client.expect(1).err())
                    .contains("rtt min/", "Error: ", "Phase: waiting for the server to");
        }
        assertThat(read("r.json").passed()).isFalse();
    }

    @Test
    void aPingPastTheServersLimitIsRefusedOnBothEnds() {
        try (var server = Run.server("-S 100")) {
            assertThat(server.client("-S 101 -C 1").expect(1).err())
                    .contains("at most 100 bytes, not 101");
            assertThat(server.expect(1).err()).contains("Refused a ping of 101 bytes");
        }
    }

    @Test
    void aPersistentServerTakesClientsAtOnceAndAddsThemUp() throws IOException {
        try (var server = Run.server("-P -S 1000" + json("r.json"))) {
            server.client("-S 1001").expect(1);
            IntStream.range(0, 8)
                    .mapToObj(i -> server.client("-V -C 20 -S " + (100 + i % 2)))
                    .toList()
                    .forEach(client -> client.expect(0));
            server.interrupt().expect(0);
        }
        assertThat(read("r.json").results())
                .map(size -> size.messageBytes() + "x" + size.messages())
                .containsExactly("100x80", "101x80");
    }

    @Test
    void namesAPortThatIsTakenOrSilent() {
        try (var server = Run.server("")) {
            assertThat(Run.server("-p " + server.address().getPort()).expect(1).err())
                    .contains("cannot listen", "Fix:");
        }
        assertThat(Run.of("127.0.0.1 --timeout 0.2 -p " + Ports.free()).expect(1).err())
                .contains("start the server first");
    }

    @ParameterizedTest
    @CsvSource({
        "-v, Neither end",
        "-c, no server",
        "-s -c, no server",
        "-s localhost, does not go with",
        "--loopback -S 22, Invalid size 22 (valid range is 23 to 65535)",
        "--loopback -S 64k, Invalid size 65536",
        "--loopback -C -1, Invalid count",
        "--loopback -p 65536, no port 65536",
        "--loopback --timeout 0, above 0",
        "--loopback --json /no/such/folder/r.json, does not exist",
        "--loopback -x, Unknown option"
    })
    void refusesBadUsage(String arguments, String cause) {
        assertThat(Run.of(arguments).expect(2).err()).contains(cause, "Fix:");
    }
}
