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
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.jperftest.analysis.Samples;
import org.jperftest.analysis.compare.CompareCommand;
import org.jperftest.analysis.trend.TrendCommand;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a report says first, and the evidence that it gives. */
class HeadlineTest {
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
        assertThat(page.at("/conclusion/statements/0/text").asText())
                .isEqualTo("after against before: " + conclusion);
        assertThat(page.at("/conclusion/statements/0/tone").asText()).isEqualTo("BAD");
        assertThat(page.path("losses").findValuesAsText("bytes")).containsExactly("128");
        assertThat(
                        report(0, before, after, "--threshold", "30", "--title", "Old")
                                .at("/conclusion/statements/0/tone")
                                .asText())
                .isEqualTo("DOUBTFUL");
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
        assertThat(page.at("/conclusion/statements/0/text").asText())
                .contains("Worse, though not gated: read-lat at 2 bytes (p99.9) is 1900% slower");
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

    private static String headline(JsonNode page) {
        return String.join(" ", page.at("/conclusion/statements").findValuesAsText("text"));
    }

    private static String tone(JsonNode page) {
        return page.at("/conclusion/statements/0/tone").asText();
    }

    @Test
    void aRealChangeWithinTheThresholdIsNotTheSame() throws IOException {
        Path before = repeats(dir.resolve("before"), 5, 0.0001, noise -> sendBw(25 * noise));
        Path after = repeats(dir.resolve("after"), 5, 0.0001, noise -> sendBw(24 * noise));
        String words = "4% slower, within the threshold";
        List<String> lines =
                Outcome.of(new CompareCommand(), "" + before, "" + after)
                        .expect(0)
                        .out()
                        .lines()
                        .toList();
        assertThat(lines)
                .anyMatch(line -> line.contains("bandwidth Gb/s") && line.endsWith(words))
                .noneMatch(line -> line.contains("same"));
        assertThat(lines.getLast()).startsWith("No regression").contains(words);
        JsonNode page = report(0, before, after);
        assertThat(headline(page)).contains(words);
        assertThat(tone(page)).isEqualTo("DOUBTFUL");
        assertThat(page.at("/sections/0/rows/1/change/verdict").asText()).isEqualTo(words);
    }

    @ParameterizedTest
    @CsvSource({"0, 3, BAD", "5, 3, BAD", "0, 1, DOUBTFUL"})
    void oneSlowHostInAFolderIsNamedAndNoOther(int slow, int runs, String tone) throws IOException {
        Path fleet = dir.resolve("fleet");
        for (int host = 0; host < 8; host++) {
            String name = "node" + host;
            double rate = host == slow ? 12.5 : 25;
            repeats(fleet.resolve(name), runs, 0.002, noise -> onHost(name, sendBw(rate * noise)));
        }
        JsonNode page = report(0, fleet);
        assertThat(tone(page)).isEqualTo(tone);
        assertThat(headline(page))
                .containsOnlyOnce("host=")
                .containsPattern("host=node" + slow + " .* is (49|50)[.\\d]*% slower");
        assertThat(page.at("/sections/0/rows/" + slow + "/change/verdict").asText())
                .isEqualTo("worse");
        assertThat(
                        Outcome.of(new CompareCommand(), "" + fleet, "" + fleet)
                                .expect(0)
                                .out()
                                .lines()
                                .toList()
                                .getLast())
                .contains("host=node" + slow);
        assertThat(
                        Outcome.of(new TrendCommand(), "" + fleet)
                                .expect(0)
                                .out()
                                .lines()
                                .toList()
                                .getLast())
                .contains("host=node" + slow);
    }

    @Test
    void theScatterOfSoundHostsBlamesNone() throws IOException {
        var random = new Random(64);
        for (int host = 0; host < 64; host++) {
            write(
                    dir.resolve("fleet/" + host + ".json"),
                    onHost("node" + host, sendBw(25 * (1 + 0.04 * random.nextGaussian()))));
        }
        JsonNode page = report(0, dir.resolve("fleet"));
        assertThat(headline(page)).isEqualTo("64 runs, and none failed.");
        assertThat(page.at("/sections/0/rows").findValuesAsText("verdict")).doesNotContain("worse");
    }

    private void combination(int depth, double gigabits) {
        repeats(
                dir.resolve("sweep/" + depth),
                3,
                0.01,
                noise ->
                        result(
                                "send-bw",
                                Map.of("tx-depth", depth),
                                bandwidth(64, gigabits * noise)));
    }

    @Test
    void aSweepNamesItsBestOrThoseThatCannotBeToldApart() throws IOException {
        combination(2, 10);
        combination(16, 25);
        assertThat(headline(report(0, dir.resolve("sweep"))))
                .startsWith("Best bandwidth: tx-depth=16. Worst: tx-depth=2, ");
        combination(128, 25);
        assertThat(headline(report(0, dir.resolve("sweep"))))
                .contains("tx-depth=128; tx-depth=16, which cannot be told apart");
        write(dir.resolve("sweep/128/bad.json"), Samples.damaged());
        assertThat(headline(report(3, dir.resolve("sweep"))))
                .contains("Best bandwidth: tx-depth=16.");
    }

    @Test
    void aSweepOfSizesNamesItsBestSize() throws IOException {
        for (int size : new int[] {64, 128}) {
            repeats(
                    dir.resolve("sweep/" + size),
                    3,
                    0.001,
                    noise -> result("send-bw", Map.of(), bandwidth(size, size * noise)));
        }
        assertThat(headline(report(0, dir.resolve("sweep"))))
                .startsWith("Best bandwidth: size=128.");
    }

    @Test
    void aWorseTailWithTheSameMedianIsInTheHeadlineOfASweep() throws IOException {
        for (int inline : new int[] {0, 64}) {
            repeats(
                    dir.resolve("sweep/" + inline),
                    3,
                    0,
                    _ ->
                            result(
                                    "read-lat",
                                    Map.of("inline_size", inline),
                                    latencyOf(2000, inline == 0 ? 3000 : 9000)));
        }
        JsonNode page = report(0, dir.resolve("sweep"));
        assertThat(tone(page)).isEqualTo("DOUBTFUL");
        assertThat(headline(page))
                .contains("inline_size=64 at 2 bytes (p99) is 200% slower than inline_size=0");
    }

    @Test
    void aDamagedRunGetsAPageWithItsFirstBadMessageAndItsCounters() throws IOException {
        String damaged =
                Files.readString(saved("format-1/damaged.json"))
                        .replaceFirst("\"counters\": \\{ }", "\"counters\": {\"symbol_error\": 7}");
        JsonNode page = report(3, write(dir.resolve("bad.json"), damaged));
        assertThat(page.at("/conclusion/statements/0/text").asText())
                .startsWith("1 run found damaged data: ")
                .endsWith("bad.json.");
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
        assertThat(page.at("/conclusion/statements/0/text").asText())
                .startsWith("1 run missed a limit: ");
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
