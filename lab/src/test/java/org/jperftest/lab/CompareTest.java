package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** compare on real runs whose true rates are known. */
@Tag("simnic")
class CompareTest {
    @TempDir Path dir;

    @Test
    void findsAStepOfEightPercent() throws IOException {
        for (int repeat = 0; repeat < 5; repeat++) {
            run("2.5", dir.resolve("fast"), repeat);
            run("2.3", dir.resolve("slow"), repeat);
            run("2.5", dir.resolve("again"), repeat);
        }
        assertThat(compare("fast", "slow", 4))
                .containsPattern("bandwidth Gb/s .* 5/5 +-[6-9]\\.\\d% .* worse");
        assertThat(compare("slow", "fast", 0)).containsPattern("bandwidth Gb/s .* better");
        assertThat(compare("fast", "again", 0))
                .contains("set-ups do not differ")
                .doesNotContain("REGRESSION");
    }

    /** A low rate and 400 ms of traffic in the queue, so that even a busy host keeps up. */
    private static void run(String gigabits, Path folder, int repeat) throws IOException {
        String options = "--loopback --validate off --warmup 0 -s 1M -t 128 -n 400";
        Path result = Files.createDirectories(folder).resolve(repeat + ".json");
        Program.jperftest("write-bw", List.of(options.split(" ")), "--json", result)
                .env("SIMNIC_GBPS", gigabits)
                .run()
                .expect(0);
    }

    private String compare(String baseline, String candidate, int exit) {
        return Lab.run(
                        "compare",
                        dir.resolve(baseline).toString(),
                        dir.resolve(candidate).toString())
                .expect(exit)
                .out();
    }
}
