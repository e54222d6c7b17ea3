package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.lab.harness.Subprocess;
import org.jperftest.report.Json;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the intervals of a run say of a link that stops, is slow, or loses messages. */
class OutageTest {
    private static final Pattern LONGEST = Pattern.compile("outages? in .* of ([\\d.]+) s");

    @TempDir Path folder;

    private static Program tool(String line) {
        return Program.jperftest((Object[]) (line + " --warmup 0 --timeout 60").split(" +"));
    }

    private String report(Path file) {
        return Lab.run("report", "" + file, "--out", "" + folder.resolve("a.html")).expect(0).err();
    }

    @ParameterizedTest
    @Tag("simnic")
    @CsvSource({"write-bw --interval 5, true", "read-lat, false", "send-bw -c UD, true"})
    void aStopOfEitherEndIsAnOutageOfItsLength(String test, boolean stopsServer)
            throws InterruptedException {
        stop(test, stopsServer, 0.25);
    }

    /** The emulated guest stalls by itself, just before or after. */
    @Test
    @Tag("rxe")
    void aStoppedServerIsAnOutageOnSoftRoce() throws InterruptedException {
        stop("write-bw -s 4096 -t 4", true, 1);
    }

    private void stop(String test, boolean stopsServer, double tolerance)
            throws InterruptedException {
        Path csv = folder.resolve("soak.csv");
        Path log = folder.resolve("soak.hlog");
        int port = Ports.free();
        double stopped;
        try (Subprocess server =
                        tool(test.split(" ", 2)[0]
                                        + " --server --bind "
                                        + Lab.address()
                                        + " -p "
                                        + port)
                                .env("SIMNIC_GBPS", 10)
                                .start()
                                .awaitListening(port);
                Subprocess client =
                        tool("%s -D 100 --csv %s --hlog %s -p %d %s"
                                        .formatted(test, csv, log, port, Lab.address()))
                                .env("SIMNIC_GBPS", 10)
                                .start()) {
            client.awaitThat("traffic", () -> log.toFile().length() > 300);
            Subprocess victim = (stopsServer ? server : client).signal("STOP");
            long from = System.nanoTime();
            Thread.sleep(2000);
            victim.signal("CONT");
            stopped = (System.nanoTime() - from) / 1e9;
            Thread.sleep(300);
            client.signal("TERM").await();
        }
        for (Path file : new Path[] {csv, log}) {
            assertThat(LONGEST.matcher(report(file)).results())
                    .singleElement()
                    .satisfies(
                            found ->
                                    assertThat(Double.valueOf(found.group(1)))
                                            .isCloseTo(stopped, within(tolerance)));
        }
    }

    @Test
    @Tag("simnic")
    void messagesThatTakeLongerThanAnIntervalAreNoOutage() throws IOException {
        Path csv = folder.resolve("soak.csv");
        tool("write-bw --loopback -s 4M -n 3 --interval 0.2 --csv " + csv)
                .env("SIMNIC_GBPS", 0.05)
                .run()
                .expect(0);
        assertThat(Files.readString(csv)).containsPattern("Z,[\\d.]+,0,0,");
        assertThat(report(csv)).contains("no outage");
    }

    @ParameterizedTest
    @Tag("simnic")
    @CsvSource({"send-bw, UC", "send-bw, UD", "write-bw, UC"})
    void bothEndsCountWhatArrivedAndNotWhatWasSent(String name, String connection)
            throws IOException {
        int port = Ports.free();
        Path csv = folder.resolve("sender.csv");
        Path json = folder.resolve("sender.json");
        String flags = " --interval 0.25 --min interval-bandwidth=0.15 -p " + port;
        try (Subprocess server =
                tool(name + " --server --bind " + Lab.address() + flags)
                        .start()
                        .awaitListening(port)) {
            Outcome client =
                    tool("%s -c %s -s 4096 -D 1 --csv %s --json %s%s %s"
                                    .formatted(name, connection, csv, json, flags, Lab.address()))
                            .env("SIMNIC_GBPS", 0.2)
                            .env("SIMNIC_FAULT", "drop:2")
                            .run();
            for (Outcome end : new Outcome[] {client, server.await()}) {
                assertThat(end.expect(4).err()).contains("Missed --min interval-bandwidth=0.15");
            }
        }
        double arrived = Json.mapper().readTree(json.toFile()).at("/results/0/messages").asDouble();
        assertThat(
                        Files.readAllLines(csv).stream()
                                .skip(1)
                                .map(line -> line.split(",", -1))
                                .mapToDouble(
                                        cells ->
                                                Double.parseDouble(cells[1])
                                                        * Double.parseDouble(cells[3]))
                                .sum())
                .isCloseTo(arrived, within(arrived / 20));
    }
}
