package org.jperftest.analysis.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.analysis.Samples.bandwidth;
import static org.jperftest.analysis.Samples.latencyOf;
import static org.jperftest.analysis.Samples.onHost;
import static org.jperftest.analysis.Samples.pageData;
import static org.jperftest.analysis.Samples.repeats;
import static org.jperftest.analysis.Samples.result;
import static org.jperftest.analysis.Samples.saved;
import static org.jperftest.analysis.Samples.sendBw;
import static org.jperftest.analysis.Samples.write;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.jperftest.analysis.compare.CompareCommand;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a report says first, and the evidence that it gives. */
class VerdictTest {
    @TempDir Path dir;

    private JsonNode report(int exit, Object... args) throws IOException {
        Path page = dir.resolve("page.html");
        Outcome.of(
                        new ReportCommand(),
                        Stream.concat(Stream.of("--out", page), Stream.of(args))
                                .map(String::valueOf)
                                .toArray(String[]::new))
                .expect(exit);
        return pageData(page);
    }

    private Path sizes(String name, double at128) {
        return repeats(
                dir.resolve(name),
                3,
                0.001,
                noise ->
                        result(
                                "send-bw",
                                Map.of(),
                                bandwidth(128, at128 * noise),
                                bandwidth(65536, 25 * noise)));
    }

    @Test
    void opensWithTheConclusionOfCompareAndARegressionAtAnySize() throws IOException {
        Path before = sizes("before", 5);
        Path after = sizes("after", 4);
        String conclusion =
                Outcome.of(new CompareCommand(), "" + before, "" + after)
                        .expect(4)
                        .out()
                        .lines()
                        .toList()
                        .getLast();
        JsonNode page = report(0, before, after);
        assertThat(page.at("/verdict/0/text").asText())
                .isEqualTo("after against before: " + conclusion);
        assertThat(page.at("/verdict/0/tone").asText()).isEqualTo("BAD");
        assertThat(page.path("losses").findValuesAsText("bytes")).containsExactly("128");
        assertThat(
                        report(0, before, after, "--threshold", "30", "--t", "Old")
                                .at("/verdict/0/tone")
                                .asText())
                .isEqualTo("GOOD");
    }

    @Test
    void aTwentyfoldTailIsNotTheSame() throws IOException {
        String calm = result("read-lat", Map.of(), latencyOf(2000, 10_000));
        String spikes = calm.replace("\"p999\": 10000", "\"p999\": 200000");
        JsonNode page =
                report(
                        0,
                        repeats(dir.resolve("calm"), 3, 0, _ -> calm),
                        repeats(dir.resolve("spikes"), 3, 0, _ -> spikes));
        assertThat(page.at("/verdict/0/text").asText())
                .contains("Worse, though not gated: 1 figure");
        assertThat(page.at("/losses/0/metric").asText()).isEqualTo("p99.9");
        assertThat(page.at("/sections/0/rows/1/figures/p99.9/change/verdict").asText())
                .isEqualTo("worse");
        assertThat(page.at("/sections/0/rows/1/figures/max/text").asText()).isEqualTo("10.00");
    }

    @Test
    void twoSweepsAreMatchedCombinationByCombination() throws IOException {
        for (int depth : new int[] {2, 128}) {
            Map<String, Object> settings = Map.of("tx-depth", depth);
            repeats(
                    dir.resolve("fast/" + depth),
                    3,
                    0,
                    _ -> result("send-bw", settings, bandwidth(64, depth)));
            repeats(
                    dir.resolve("slow/" + depth),
                    3,
                    0,
                    _ -> result("send-bw", settings, bandwidth(64, depth * 0.8)));
        }
        JsonNode rows = report(0, dir.resolve("fast"), dir.resolve("slow")).at("/sections/0/rows");
        assertThat(
                        rows.valueStream()
                                .map(
                                        row ->
                                                row.at("/change/against").asText()
                                                        + row.at("/change/text").asText()))
                .containsExactly("", "", "0-20.0%", "1-20.0%");
    }

    @Test
    void hostsAreConfigurationsOfTheirOwn() throws IOException {
        write(dir.resolve("runs/a.json"), onHost("node1", sendBw(25)));
        write(dir.resolve("runs/b.json"), onHost("node2", sendBw(12)));
        assertThat(
                        report(0, dir.resolve("runs"))
                                .at("/sections/0/series")
                                .findValuesAsText("label"))
                .containsExactly("send-bw host=node1", "send-bw host=node2");
    }

    @Test
    void aDamagedRunGetsAPageWithItsFirstBadMessageAndItsCounters() throws IOException {
        String damaged =
                Files.readString(saved("format-1/damaged.json"))
                        .replaceFirst("\"counters\": \\{ }", "\"counters\": {\"symbol_error\": 7}");
        JsonNode page = report(3, write(dir.resolve("bad.json"), damaged));
        assertThat(page.at("/verdict/0/text").asText()).isEqualTo("1 run found damaged data.");
        JsonNode failure = page.at("/failures/0");
        assertThat(failure.at("/counts/0/seen/firstBad").asText())
                .contains("message 50 was damaged");
        assertThat(failure.at("/counters/symbol_error").asInt()).isEqualTo(7);
        assertThat(failure.at("/origin/Date").asText()).isEqualTo("2026-12-25 16:09:38 UTC");
        assertThat(failure.at("/origin/Command").asText())
                .contains("jperftest write-bw", "--validate full");
        assertThat(failure.at("/origin/Other end").asText())
                .startsWith("vm · simnic0 · firmware 1.0");
        assertThat(report(3, saved("format-1/damaged.txt")).at("/failures/0/words").asText())
                .contains("message 50");
    }

    @Test
    void aFailedRunGetsAPageAndKeepsItsExitCode() throws IOException {
        String failed =
                sendBw(25)
                        .replace(
                                "\"passed\": true",
                                "\"passed\": false, \"problem\": {\"kind\": \"%s\", \"cause\":"
                                        + " \"Why.\"}");
        Path runs = write(dir.resolve("runs/a.json"), failed.formatted("A_LATER_KIND")).getParent();
        assertThat(report(1, runs).at("/failures/0/words").asText()).isEqualTo("Why.");
        report(1, runs, "--skip-bad");
        write(runs.resolve("b.json"), sendBw(25));
        report(0, runs, "--skip-bad");
        JsonNode page = report(4, write(dir.resolve("limit.json"), failed.formatted("LIMIT")));
        assertThat(page.at("/verdict/0/text").asText()).isEqualTo("1 run missed a limit.");
        assertThat(page.at("/sections/0/rows")).hasSize(1);
    }

    @Test
    void anEndlessRunIsOneRunAndIsChartedWhole() throws IOException {
        JsonNode row = report(0, saved("format-1/endless.json")).at("/sections/0/rows/0");
        assertThat(row.path("runs").asInt()).isOne();
        JsonNode seconds = row.at("/overTime/x");
        assertThat(seconds.get(seconds.size() - 1).asDouble()).isBetween(5.0, 5.2);
    }
}
