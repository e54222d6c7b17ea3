package org.jperftest.toolkit.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jperftest.analysis.runs.ResultFile;
import org.jperftest.analysis.runs.Run;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What needs no benchmarks.jar; the lab runs the whole command. */
class BenchCommandTest {
    private static final Instant STARTED = Instant.parse("2027-01-04T02:00:00Z");

    @TempDir Path folder;

    @Test
    void saysWhereItLookedForTheJar() {
        assertThat(Outcome.of(new BenchCommand()).expect(1).err())
                .contains("benchmarks.jar", "-Djperftest.home");
    }

    @Test
    void refusesAPortWithoutAHost() {
        assertThat(Outcome.of(new BenchCommand(), "-p", "1").expect(2).err()).contains("--host");
    }

    @Test
    void neverOverwritesAResult() throws IOException {
        Path old = Files.writeString(folder.resolve("jmh.json"), "old");
        assertThatThrownBy(() -> new ResultFolder(folder)).hasMessageContaining("is not empty");
        assertThatThrownBy(() -> new ResultFolder(old)).hasMessageContaining("Cannot write into");
        assertThat(old).hasContent("old");
    }

    @Test
    void keepsBothEndsButNoPathAndNoHostName() throws IOException {
        try (var result = new ResultFolder(folder)) {
            Files.writeString(
                    result.draft(),
                    """
                    [{"benchmark": "org.jperftest.benchmarks.Rping.roundTrip", "jvm": "/home/me/java",
                      "mode": "avgt", "primaryMetric": {"scoreUnit": "ns/op", "rawData": [[9]]},
                      "params": {"device": "shm0", "host": "node17"}}]\
                    """);
            Files.writeString(
                    result.hosts(),
                    """
                    {"local": {"hostname": "node16", "kernel": "Linux 6.1", "adapter": {"name": "shm0", "software": true}},\
                     "remote": {"hostname": "node17", "address": "10.0.0.17", "kernel": "Linux 6.8", "adapter": \
                    {"name": "mlx5_1", "firmware": "28.41", "portGigabitsPerSecond": 400.0, "pcieLink": "32.0 GT/s x16", \
                    "gid": "::ffff:10.0.0.17"}}}
                    """);
            JsonNode results = result.readDraft();
            List<String> command = List.of("jperftest", "--filter", "a|b");
            result.keep(
                    results,
                    new Note(results, command, STARTED, "v2|rc", new Ends(result.hosts())));
        }
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("jmh.json", "README.md");
        assertThat(Files.readString(folder.resolve("jmh.json")))
                .contains("shm0")
                .doesNotContain("/home", "node1", "10.0.0.17");
        Run run = ResultFile.read(folder.resolve("jmh.json")).getFirst();
        assertThat(run.provenance().date()).isEqualTo(STARTED);
        assertThat(run.setup().facts())
                .containsEntry("tag", "v2|rc")
                .containsEntry("kernel", "Linux 6.1")
                .containsEntry("remote device", "mlx5_1")
                .containsEntry("remote firmware", "28.41")
                .containsEntry("remote port rate", "400.0 Gb/s")
                .containsEntry("remote PCIe link", "32.0 GT/s x16")
                .containsEntry("remote kernel", "Linux 6.8");
        assertThat(Files.readString(folder.resolve("README.md")))
                .contains(
                        "--filter 'a|b'",
                        "shm0 (software)",
                        "| Rping.roundTrip |",
                        "| Tag | v2\\|rc |",
                        "| Peer's device | mlx5_1, firmware 28.41",
                        "| Kernel | Linux 6.1 |")
                .doesNotContain("node17");
    }
}
