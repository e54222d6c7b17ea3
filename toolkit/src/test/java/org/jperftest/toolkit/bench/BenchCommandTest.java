package org.jperftest.toolkit.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What needs no benchmarks.jar; the lab runs the whole command. */
class BenchCommandTest {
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
    void keepsNoPathAndNoHostName() throws IOException {
        try (var result = new ResultFolder(folder)) {
            Files.writeString(
                    result.draft(),
                    """
                    [{"benchmark": "org.jperftest.benchmarks.Rping.roundTrip", "jvm": "/home/me/java",
                      "params": {"device": "shm0", "host": "node17"}}]\
                    """);
            JsonNode results = result.readDraft();
            result.keep(results, new Note(results, List.of("jperftest", "--filter", "a|b")));
        }
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("jmh.json", "README.md");
        assertThat(Files.readString(folder.resolve("jmh.json")))
                .contains("shm0")
                .doesNotContain("/home", "node17");
        assertThat(Files.readString(folder.resolve("README.md")))
                .contains(
                        "--filter 'a|b'",
                        "shm0 (software)",
                        "| Rping.roundTrip |",
                        System.getProperty("os.version"))
                .doesNotContain("node17");
    }
}
