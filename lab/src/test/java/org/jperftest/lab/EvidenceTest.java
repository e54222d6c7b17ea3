package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.report.Json;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What report and trend make of the files of real runs. */
class EvidenceTest {
    @TempDir Path dir;

    private JsonNode report(Path input) throws IOException {
        Path page = dir.resolve("page.html");
        Lab.run("report", input.toString(), "--out", page.toString()).expect(0);
        return Json.mapper()
                .readTree(Files.readString(page).split("application/json\">|</script>", 3)[1]);
    }

    @Test
    @Tag("simnic")
    @Tag("rxe")
    void aReportSaysHowToRepeatItsRunAndATrendReadsItToo() throws IOException {
        Path result = dir.resolve("run.json");
        Lab.run("read-lat", ("--loopback -n 20 -s 64 --warmup 0 --json " + result).split(" "))
                .expect(0);
        JsonNode series = report(result).at("/sections/0/series/0");
        assertThat(series.at("/origin/Other end").asText()).contains(Lab.device());
        if (Lab.inGuest()) {
            assertThat(series.at("/origin/This end").asText()).contains("GID ");
            assertThat(series.path("counters")).isNotEmpty();
        }
        String command = series.at("/origin/Command").asText();
        assertThat(command).startsWith("jperftest read-lat ").contains("--size 64", "--iters 20");
        Lab.run("read-lat", command.replace("jperftest read-lat ", "").split(" ")).expect(0);

        var night = (ObjectNode) Json.mapper().readTree(result.toFile());
        Path nights = Files.createDirectory(dir.resolve("nights"));
        for (int day = 0; day < 6; day++) {
            night.put(
                    "startedAt",
                    Instant.parse("2027-01-01T02:00:00Z").plus(day, ChronoUnit.DAYS).toString());
            night.withObject("/results/0/latencyNanos").put("p50", day < 3 ? 5100 : 7100);
            night.withObject("/remote").put("kernel", day < 3 ? "6.1" : "6.8");
            Files.writeString(nights.resolve(day + ".json"), night.toString());
        }
        assertThat(Lab.run("trend", nights.toString()).expect(4).out())
                .contains(
                        "p50 5.1 to 7.1 us (+39%) since 2027-01-04; remote kernel changed from 6.1"
                                + " to 6.8");
    }

    @Test
    @Tag("simnic")
    void aFrozenPeerIsAnOutageInTheTimelineOfAnHlog() throws IOException, InterruptedException {
        int port = Ports.free();
        Path log = dir.resolve("soak.hlog");
        try (var server =
                Program.jperftest("send-lat", "--server", "-p", port, "--warmup", 0).start()) {
            server.awaitListening(port);
            try (var client =
                    Program.jperftest(
                                    "send-lat",
                                    "-p",
                                    port,
                                    "-D",
                                    7,
                                    "-f",
                                    0,
                                    "--warmup",
                                    0,
                                    "--hlog",
                                    log,
                                    Lab.address())
                            .start()) {
                // Three lines of header take 200 bytes.
                client.awaitThat("the first interval", () -> log.toFile().length() > 260);
                server.signal("STOP");
                Thread.sleep(3000);
                server.signal("CONT");
                client.await().expect(0);
            }
        }
        JsonNode outages = report(log).at("/timelines/0/outages");
        // The seconds at either end of the freeze have samples, and so a line.
        assertThat(outages.valueStream())
                .anyMatch(
                        outage ->
                                outage.path("to").asDouble() - outage.path("from").asDouble()
                                        > 0.9);
    }

    @Test
    @Tag("simnic")
    void benchRecordsItsDateItsTagAndBothEnds() throws IOException {
        Path kept = dir.resolve("kept");
        Lab.run(
                        "bench",
                        ("--tag abc123 --filter ReadLatency --out "
                                        + kept
                                        + " -- -f 1 -wi 0 -i 1 -r 50ms")
                                .split(" "))
                .expect(0);
        assertThat(kept.toFile().list()).containsExactlyInAnyOrder("jmh.json", "README.md");
        JsonNode section = report(kept).at("/sections/0");
        assertThat(section.at("/series/0/origin/Date").asText()).endsWith("UTC");
        assertThat(section.at("/series/0/origin/Other end").asText())
                .contains(Lab.device(), "firmware", "port rate");
        assertThat(section.at("/series/0/setup/tag").asText()).isEqualTo("abc123");
        assertThat(section.at("/series/0/setup/remote kernel").asText())
                .contains(System.getProperty("os.version"));
        assertThat(section.at("/rows/0/figures/loop.p50/value").asDouble()).isPositive();
    }
}
