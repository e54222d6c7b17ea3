package org.jperftest.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jperftest.report.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On shm0 and without forks. The lab runs the jar, and the other devices. */
class BenchmarksTest {
    @Test
    void everyBenchmarkThatShm0CanRunGivesAScore(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("jmh.json");
        var err = new StringWriter();
        String brief =
                "-f 0 -wi 0 -i 1 -r 10ms -v SILENT -e GpuCopy -p device=shm0 -p size=256 -p pool=1M"
                        + " -rf json -rff";
        String[] args =
                Stream.concat(Stream.of(brief.split(" ")), Stream.of("" + file))
                        .toArray(String[]::new);

        assertThat(Benchmarks.run(new PrintWriter(err), args)).as("%s", err).isZero();

        assertThat(err.toString()).startsWith("Left out: Scatter.register.").hasLineCount(1);
        JsonNode results = Json.mapper().readTree(file.toFile());
        assertThat(results.valueStream())
                .hasSize(12)
                .allMatch(result -> result.at("/primaryMetric/score").asDouble() > 0)
                .allMatch(result -> result.path("secondaryMetrics").has("gc.alloc.rate.norm"));
    }
}
