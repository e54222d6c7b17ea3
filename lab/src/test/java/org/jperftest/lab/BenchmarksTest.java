package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jperftest.benchmarks.Benchmarks;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.report.Json;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** benchmarks.jar and {@code jperftest bench}, with iterations too short to mean anything. */
class BenchmarksTest {
    private static final String JAR = "benchmarks/target/benchmarks.jar";
    private static final String END_TO_END = "Bandwidth|ReadLatency|Rping";
    private static final List<String> BRIEFLY = List.of("-wi", "0", "-i", "1", "-r", "50ms");
    private static final List<String> TOOLS =
            List.of("SendBandwidth.send", "WriteBandwidth.write", "ReadLatency.read");

    @TempDir Path folder;

    @Test
    @Tag("simnic")
    void theEndToEndSuitesRunOnShm0FromTheDefaultJavaWithoutAWarning() throws IOException {
        var run =
                Program.of("java", "-jar", Lab.home().resolve(JAR), END_TO_END, BRIEFLY, toFile())
                        .args("-f", 1, "-p", "size=256", "-p", "device=shm0")
                        .withoutSimnic()
                        .run()
                        .expect(0);
        assertThat(run.out() + run.err()).doesNotContain("WARNING");
        assertThat(scoresOn("shm0")).containsAll(TOOLS).contains("Rping.roundTrip");
    }

    @Test
    @Tag("simnic")
    void everySuiteThatCanRunsOnSimnicWhichIsChosenAndRecorded() throws IOException {
        var run = Program.jar(JAR, BRIEFLY, toFile(), "-f", 0, "-p", "size=16384").run().expect(0);
        assertThat(run.err()).contains("Left out: Rping.roundTrip");
        assertThat(scoresOn("simnic0"))
                .containsAll(TOOLS)
                .contains(
                        "Verbs.post", "Verbs.poll", "Stamp.stampAndCheck", "HistogramRecord.record")
                .contains("Scatter.direct", "Scatter.split", "Scatter.bounce", "Scatter.register");
    }

    @Test
    @Tag("rxe")
    void theEndToEndSuitesRunOnSoftRoce() throws IOException {
        var args =
                new ArrayList<>(List.of(END_TO_END, "-f", "0", "-p", "size=64", "-p", "depth=16"));
        args.addAll(
                List.of(
                        "-p",
                        "mtu=1024",
                        "-p",
                        "inline=64",
                        "-p",
                        "validation=full",
                        "-v",
                        "SILENT"));
        args.addAll(BRIEFLY);
        args.addAll(toFile());
        var err = new StringWriter();
        assertThat(Benchmarks.run(new PrintWriter(err, true), args.toArray(String[]::new)))
                .as("%s", err)
                .isZero();
        assertThat(scoresOn("rxe0")).containsAll(TOOLS).contains("Rping.roundTrip");
    }

    /**
     * Were JMH told of too many messages the score would be below the floor; if of one, far above.
     */
    @Test
    @Tag("simnic")
    void theScoreIsPerMessage() throws IOException {
        Program.jar(
                        JAR,
                        "ReadLatency",
                        "-f",
                        1,
                        "-wi",
                        1,
                        "-w",
                        "50ms",
                        "-i",
                        1,
                        "-r",
                        "1s",
                        toFile())
                .env("SIMNIC_LATENCY_NS", 2_000_000)
                .run()
                .expect(0);
        assertThat(results().at("/0/primaryMetric/score").asDouble()).isBetween(2e6, 1e8);
    }

    @ParameterizedTest
    @Tag("simnic")
    @CsvSource({"SendBandwidth, drop", "WriteBandwidth, corrupt", "ReadLatency, stale"})
    void damageFailsTheRun(String benchmark, String fault) {
        var run =
                Program.jar(
                                JAR,
                                benchmark,
                                BRIEFLY,
                                "-f",
                                1,
                                "-p",
                                "size=4096",
                                "-p",
                                "validation=full")
                        .env("SIMNIC_FAULT", fault + ":50")
                        .run()
                        .expect(3);
        assertThat(run.err()).contains("Messages were damaged or lost");
        assertThat(run.out() + run.err()).doesNotContain("\tat ");
    }

    @ParameterizedTest
    @Tag("simnic")
    @CsvSource({
        "-p, depth=0, depth cannot be '0'",
        "-foe, false, damaged data",
        "-e, Send, No benchmark"
    })
    void badUsageIsNamed(String option, String value, String reason) {
        assertThat(Program.jar(JAR, "SendBandwidth", BRIEFLY, option, value).run().expect(2).err())
                .contains(reason);
    }

    @Test
    @Tag("simnic")
    void benchKeepsARunAgainstServeThatCompareReads() throws IOException {
        int port = Ports.free();
        String kept = folder.resolve("kept").toString();
        try (var server = Program.jperftest("serve", "-p", port, "--bind", Lab.address()).start()) {
            server.awaitListening(port);
            var args =
                    new ArrayList<>(
                            List.of("--host", Lab.address(), "-p", "" + port, "--out", kept));
            args.addAll(List.of("--filter", "ReadLatency|Rping", "--", "-f", "2"));
            args.addAll(BRIEFLY);
            assertThat(Lab.run("bench", args.toArray(String[]::new)).expect(0).out())
                    .isEqualTo(kept + "\n");
            server.awaitThat("two tests", () -> server.out().lines().count() == 2);
            assertThat(server.out().lines()).allMatch(line -> line.matches(".*passed.*new JVM.*"));
        }
        assertThat(Files.readString(Path.of(kept, "README.md"))).contains("simnic0 (software)");
        for (String file : List.of("README.md", "jmh.json")) {
            assertThat(Files.readString(Path.of(kept, file)))
                    .doesNotContain(
                            Lab.address(), kept, "" + Lab.home(), System.getProperty("java.home"));
        }
        assertThat(Lab.run("compare", kept, kept).expect(0).out()).contains("ReadLatency.read");
    }

    private List<String> toFile() {
        return List.of("-rf", "json", "-rff", folder.resolve("jmh.json").toString());
    }

    private JsonNode results() throws IOException {
        return Json.mapper().readTree(folder.resolve("jmh.json").toFile());
    }

    /** The benchmarks that have a score, its allocation, and this device if any. */
    private List<String> scoresOn(String device) throws IOException {
        var names = new ArrayList<String>();
        for (JsonNode result : results()) {
            assertThat(result.at("/primaryMetric/score").asDouble()).isPositive();
            assertThat(result.at("/secondaryMetrics/gc.alloc.rate.norm/scoreUnit").asText())
                    .isEqualTo("B/op");
            if (result.path("params").has("device")) {
                assertThat(result.at("/params/device").asText()).isEqualTo(device);
                assertThat(result.at("/secondaryMetrics/software/score").asInt()).isOne();
            }
            names.add(result.path("benchmark").asText().replaceFirst("^org.jperftest.\\w+.", ""));
        }
        return names;
    }
}
