package org.jperftest.lab;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.lab.harness.Subprocess;
import org.jperftest.report.Json;
import org.jperftest.result.Measurement;
import org.jperftest.result.TestResult;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SoakTest {
    @Test
    @Tag("simnic")
    void aFrozenPeerIsAHoleInTheFileAndOnThePageAndMissesTheLimit(@TempDir Path folder)
            throws IOException, InterruptedException {
        Path csv = folder.resolve("soak.csv");
        int port = Ports.free();
        try (Subprocess server =
                        Program.jperftest(
                                        "write-bw",
                                        "--bind",
                                        Lab.address(),
                                        "-p",
                                        port,
                                        "--timeout",
                                        60)
                                .start()
                                .awaitListening(port);
                Subprocess client =
                        Program.jperftest(
                                        "write-bw",
                                        "--run_infinitely",
                                        "-D",
                                        "1s",
                                        "--interval",
                                        0.5,
                                        "--csv",
                                        csv,
                                        "--min",
                                        "interval-bandwidth=0.01",
                                        "--warmup",
                                        0,
                                        "--timeout",
                                        60,
                                        "-p",
                                        port,
                                        Lab.address())
                                .start()) {
            client.awaitThat("traffic", () -> shape(csv).contains("++"));
            server.signal("STOP");
            Thread.sleep(3000);
            client.awaitThat("the hole", () -> shape(csv).contains("0000"));
            server.signal("CONT");
            client.awaitThat("traffic again", () -> shape(csv).endsWith("++"));
            client.signal("TERM");
            assertThat(client.await().expect(4).err())
                    .contains(
                            "no message got through",
                            "Missed --min interval-bandwidth=0.01",
                            "had 0 Gb/s");
            server.await().expect(4);
        }
        assertThat(Files.readString(csv))
                .containsPattern("Z,[\\d.]+(,0){10},[\\d.]+,\\S+Z/\\S+Z\n");
        Path page = folder.resolve("soak.html");
        Lab.run("report", "" + csv, "--out", "" + page).expect(0);
        assertThat(Files.readString(page)).containsPattern("soak.csv: \\d+ outages? in");
    }

    @Test
    @Tag("simnic")
    void anEndlessLatencyTestsFileSurvivesAKill(@TempDir Path folder) throws IOException {
        Path csv = folder.resolve("soak.csv");
        try (Subprocess run =
                Program.jperftest(
                                "read-lat",
                                "--loopback",
                                "--run_infinitely",
                                "-D",
                                "200ms",
                                "--interval",
                                0.1,
                                "--csv",
                                csv,
                                "--warmup",
                                0)
                        .start()) {
            run.awaitThat("several periods", () -> shape(csv).length() > 8);
            run.signal("KILL").await();
        }
        assertThat(Files.readString(csv))
                .containsPattern("(,0){5},[\\d.]+,[^,]*\n\\z")
                .containsPattern("Z(,[\\d.]+){3}(,[1-9]\\d*){3},");
    }

    @Test
    @Tag("rxe")
    void aRowAndItsIntervalsHaveThePortsCountersWithoutTheWarmUp(@TempDir Path folder)
            throws IOException {
        Path csv = folder.resolve("soak.csv");
        Path json = folder.resolve("soak.json");
        Lab.run(
                        "read-lat",
                        "--loopback",
                        "--bind",
                        Lab.address(),
                        "-n",
                        "100",
                        "--warmup",
                        "0.5",
                        "--timeout",
                        "60",
                        "--csv",
                        "" + csv,
                        "--json",
                        "" + json,
                        "--max",
                        "port-errors=1000000")
                .expect(0);
        TestResult result = Json.mapper().readValue(json.toFile(), TestResult.class);
        String sent = "hw_counters/sent_pkts";
        Measurement row = result.results().getFirst();
        long inRow = requireNonNull(requireNonNull(row.counters()).get(sent));
        // Each read is a request and an answer. The kernel caches its counters for 10 ms.
        assertThat(inRow)
                .isBetween(150L, 300L)
                .isLessThan(requireNonNull(result.local()).counters().get(sent));
        assertThat(row.remoteCounters()).containsKey(sent);
        assertThat(Files.readAllLines(csv).getFirst()).contains("," + sent);
    }

    /** A character for each line of the file: + for traffic and 0 for none. */
    private static String shape(Path csv) {
        try {
            return Files.readAllLines(csv).stream()
                    .skip(1)
                    .map(line -> line.split(",", -1)[3].equals("0") ? "0" : "+")
                    .collect(Collectors.joining());
        } catch (IOException notYet) {
            return "";
        }
    }
}
