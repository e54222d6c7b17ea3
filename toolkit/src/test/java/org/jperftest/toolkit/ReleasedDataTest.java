package org.jperftest.toolkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jperftest.cluster.PortBuilder;
import org.jperftest.cluster.SimulatedFabric;
import org.jperftest.cluster.report.ClusterFile;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.recipes.mcast.SegmentFile;
import org.jperftest.report.Json;
import org.jperftest.result.TestResult;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the release stored still opens whole. */
class ReleasedDataTest {
    private static final Path RELEASED = Path.of("src/test/resources/released");

    @TempDir Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"results/send-bw.json", "results/write-lat.json", "results/rping.json"})
    void everyFieldOfAResultFileIsRead(String name) throws IOException {
        JsonNode stored = Json.mapper().readTree(RELEASED.resolve(name).toFile());
        TestResult read = Json.mapper().treeToValue(stored, TestResult.class);
        assertHolds(Json.mapper().readTree(Json.write(read)), stored, name);
    }

    @ParameterizedTest
    @CsvSource({
        "results, send-bw",
        "results, write-lat",
        "results, rping",
        "sweep, read-lat",
        "bench, ReadLatency"
    })
    void compareAndReportOpenAFolder(String name, String test) {
        Path stored = RELEASED.resolve(name);
        Path page = folder.resolve("page.html");
        assertThat(run("compare", stored, stored).expect(0).out()).contains(test);
        run("report", stored, "--out", page).expect(0);
        assertThat(page).content().contains(test);
    }

    @Test
    void aClustersResultIsReadWholeAndMeetsANewOneOnTheSameDevice() throws IOException {
        Path stored = RELEASED.resolve("cluster");
        ClusterResult read = ClusterFile.read(stored);
        assertHolds(
                Json.mapper().readTree(ClusterFile.json(read)),
                Json.mapper().readTree(stored.resolve(ClusterFile.NAME).toFile()),
                "cluster");
        assertThat(run("compare", stored, stored).expect(4).err())
                .contains("node2 simnic1 is slow");

        // The stored run had simnic1 as its only rail. A run on every port has it as the second.
        var fabric =
                new SimulatedFabric(3, 2, 1)
                        .noise(0)
                        .slow(flow -> flow.rail() == 1, 1 / SimulatedFabric.GIGABITS)
                        .late(_ -> true, 20.17 / 3.4);
        List.of(0, 1)
                .forEach(
                        rail ->
                                fabric.port(
                                        _ -> true,
                                        rail,
                                        _ -> new PortBuilder("simnic" + rail).software(true)));
        Files.writeString(folder.resolve(ClusterFile.NAME), ClusterFile.json(fabric.run()));
        assertThat(run("compare", stored, folder, "--skip-bad").expect(0).out())
                .containsPattern(
                        "node2 +write-bw on rail 1 \\(simnic1\\) +sending +0.5000 +1.000 .* better")
                .contains("Only the candidate has write-bw on rail 0 (simnic0)");
    }

    @Test
    void aDamagedRunStaysDamaged() {
        run("compare", RELEASED.resolve("results/send-bw.json"), RELEASED.resolve("damaged.json"))
                .expect(3);
    }

    @Test
    void aSweepResumesWithoutRunningAnythingAgain() throws IOException {
        Path sweep = copy("sweep");
        String flags =
                "read-lat --vary size=8,64 --repeat 2 --loopback -d shm0 -n 1000 --warmup 0 --out ";
        Outcome resumed = run("sweep", (Object[]) (flags + sweep).split(" ")).expect(0);
        assertThat(resumed.err()).contains("4 of 4 runs are saved already");
        assertThat(resumed.out()).contains("size=8", "size=64");
        assertThat(sweep.resolve("size=64/run-2.json"))
                .hasSameBinaryContentAs(RELEASED.resolve("sweep/size=64/run-2.json"));
    }

    @Test
    void aSegmentGivesItsMessageAndIsWrittenAlike() throws IOException {
        byte[] bytes = new byte[SegmentFile.CAPACITY];
        try (var segment = SegmentFile.forReading(copy("segment"))) {
            int length = segment.readNewer(MemorySegment.ofArray(bytes));
            assertThat(new String(bytes, 0, length, UTF_8)).isEqualTo("the newest");
        }
        try (var segment = SegmentFile.forWriting(folder.resolve("new"))) {
            segment.publish(MemorySegment.ofArray("an older message".getBytes(UTF_8)));
            segment.publish(MemorySegment.ofArray("the newest".getBytes(UTF_8)));
        }
        assertThat(folder.resolve("new")).hasSameBinaryContentAs(RELEASED.resolve("segment"));
    }

    private Path copy(String name) throws IOException {
        try (var files = Files.walk(RELEASED.resolve(name))) {
            for (Path file : files.toList()) {
                Files.copy(file, folder.resolve(RELEASED.relativize(file)));
            }
        }
        return folder.resolve(name);
    }

    private static Outcome run(String command, Object... arguments) {
        return Outcome.of(
                Jperftest.command(command),
                Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new));
    }

    /** A later release may have more fields. */
    private static void assertHolds(JsonNode now, JsonNode then, String path) {
        if (then.isValueNode()) {
            assertThat((Object) now).as(path).isEqualTo(then);
        }
        then.forEachEntry((name, value) -> assertHolds(now.path(name), value, path + "/" + name));
        for (int i = 0; then.isArray() && i < then.size(); i++) {
            assertHolds(now.path(i), then.get(i), path + "/" + i);
        }
    }
}
