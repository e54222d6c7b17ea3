package org.jperftest.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jperftest.analysis.runs.ResultFile;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.RunSetup;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What release 0.1.0 stored with its defaults, beside what today's give. */
class ReleasedDefaultsTest {
    private static final Path RELEASED = Path.of("src/test/resources/released");
    private static final Path STORED = RELEASED.resolve("default/write-bw.json");

    @TempDir Path folder;

    private static Outcome run(String line) {
        List<String> words = List.of(line.split(" ", 2));
        return Outcome.of(Jperftest.command(words.getFirst()), words.getLast().split(" "));
    }

    /** Runs with equal settings are repeats. The hosts are the only ones that may differ here. */
    private static Map<String, String> settings(Path file) {
        Map<String, String> settings = ResultFile.read(file).getFirst().setup().settings();
        settings.keySet().removeAll(RunSetup.HOSTS);
        return settings;
    }

    private Path fresh(String name, String flags) {
        Path file = folder.resolve(name);
        run("write-bw --loopback -d shm0 --json " + file + flags).expect(0);
        return file;
    }

    @Test
    void aStoredDefaultRunIsARepeatOfTodaysAndAChosenLevelIsNot() throws IOException {
        assertThat(settings(fresh("today.json", ""))).isEqualTo(settings(STORED));
        Files.copy(STORED, folder.resolve("stored.json"));
        assertThat(
                        run("report --pool-hosts " + folder + " --out " + folder.resolve("a.html"))
                                .expect(0)
                                .err())
                .contains("1 configuration");
        for (String level : List.of("sequence", "full", "off")) {
            assertThat(settings(fresh(level, " -n 9 --warmup 0 --validate " + level)))
                    .containsEntry("validate", level)
                    .containsEntry("iters", "9");
        }
    }

    @Test
    void aStoredJmhSeriesGoesOnAndTwoLevelsOfOneFileStayApart() throws IOException {
        Path stored = RELEASED.resolve("bench/jmh.json");
        String then = Files.readString(stored);
        String now = then.replace("\"sequence\"", "\"auto\"");
        assertThat(settings(Files.writeString(folder.resolve("now.json"), now)))
                .isEqualTo(settings(stored));
        assertThat(ResultFile.read(Files.writeString(folder.resolve("both.json"), then + now)))
                .extracting(Run::setup)
                .extracting(setup -> setup.settings().get("validation"))
                .containsOnly("sequence", "default");
    }

    @ParameterizedTest
    @CsvSource({
        "stopped.csv, '1 outage in 7.2 s, of 2.0 s'",
        "sizes.csv, no outage in 5.2 s",
        "slow.csv, no outage in 8.1 s"
    })
    void aStoredSoakOpensAndOnlyItsStopIsAnOutage(String name, String words) {
        Path soak = RELEASED.resolve("soaks").resolve(name);
        assertThat(run("report " + soak + " --out " + folder.resolve("a.html")).expect(0).err())
                .contains(words);
    }
}
