package org.jperftest.analysis.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.jperftest.analysis.Samples.bandwidth;
import static org.jperftest.analysis.Samples.latencyOf;
import static org.jperftest.analysis.Samples.repeats;
import static org.jperftest.analysis.Samples.result;
import static org.jperftest.analysis.Samples.saved;
import static org.jperftest.analysis.Samples.sendBw;
import static org.jperftest.analysis.Samples.write;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jperftest.analysis.Samples;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What goes into the page. The lab opens it in a browser. */
class ReportCommandTest {
    @TempDir Path dir;

    private Outcome report(Object... args) {
        return Outcome.of(
                new ReportCommand(),
                Stream.concat(Stream.of("--out", dir.resolve("page.html")), Stream.of(args))
                        .map(String::valueOf)
                        .toArray(String[]::new));
    }

    private String page() throws IOException {
        return Files.readString(dir.resolve("page.html"));
    }

    private JsonNode data() throws IOException {
        return Samples.pageData(dir.resolve("page.html"));
    }

    @Test
    void aSweepIsSplitByWhatVariesAndJudgedAgainstTheFirst() throws IOException {
        for (int depth : new int[] {16, 128}) {
            var settings = new LinkedHashMap<String, Object>();
            settings.put("tx-depth", depth);
            settings.put("cq-mod", Math.min(depth, 100));
            repeats(
                    dir.resolve("sweep/" + depth),
                    3,
                    0.001,
                    noise -> result("send-bw", settings, bandwidth(64, depth * noise)));
        }
        report(dir.resolve("sweep")).expect(0);
        JsonNode section = data().at("/sections/0");
        assertThat(section.path("series").findValuesAsText("label"))
                .containsExactly("send-bw tx-depth=16", "send-bw tx-depth=128");
        assertThat(section.at("/rows/1/change/verdict").asText()).isEqualTo("better");
        assertThat(section.at("/rows/1/overTime/x").toString()).isEqualTo("[0.25,0.75]");
        assertThat(section.at("/rows/1/overTime/y/0").asDouble())
                .isCloseTo(128, withinPercentage(1));
    }

    @Test
    void percentilesComeFromMergedHistograms() throws IOException {
        write(dir.resolve("runs/a.json"), result("read-lat", Map.of(), latencyOf(2000, 3000)));
        write(dir.resolve("runs/b.json"), result("read-lat", Map.of(), latencyOf(2000, 90_000)));
        report(dir.resolve("runs")).expect(0);
        JsonNode curve = data().at("/sections/0/rows/0/percentiles");
        assertThat(curve.at("/x/20").asDouble()).isEqualTo(2);
        assertThat(curve.at("/y/20").asDouble()).isCloseTo(90, withinPercentage(0.2));
        assertThat(curve.at("/y/10").asDouble()).isCloseTo(2, withinPercentage(0.2));
    }

    @Test
    void validationShowsTheLeastShareOfBytesThatARunCompared() throws IOException {
        for (String percent : List.of("100", "99.9")) {
            write(
                    dir.resolve("runs/" + percent + ".json"),
                    sendBw(25)
                            .replace(
                                    "\"sequence\"",
                                    "\"auto\", \"bytesCheckedPercent\": " + percent));
        }

        report(dir.resolve("runs")).expect(0);

        assertThat(data().at("/sections/0/rows/0/validation").asText())
                .isEqualTo("auto, 99% of bytes");
    }

    @Test
    void everyKindOfFileFindsItsSection() throws IOException {
        report(
                        saved("jmh.json"),
                        saved("perftest-4.5/read-lat.txt"),
                        saved("perftest-4.5/send-bw-all.txt"))
                .expect(0);
        assertThat(data().findValuesAsText("kind")).containsExactly("BANDWIDTH", "LATENCY", "JMH");
        assertThat(data().at("/sections/1/rows/0/percentiles/y")).hasSize(3);
    }

    @Test
    void thePageIsSelfContainedAndLabelsStayData() throws IOException {
        String label = "</script><script>alert(1)</script> /* include report.js */ $1";
        report(write(dir.resolve("a.json"), sendBw(25)), "--label", label, "--title", "<!--")
                .expect(0);
        assertThat(data().at("/sections/0/series/0/label").asText()).startsWith(label);
        assertThat(page())
                .contains("var uPlot=", "default-src 'none'")
                .doesNotContain("<script>alert", "<!--", " src=", "href=\"http");
    }

    @Test
    void damageIsNamedOnThePageAndInTheExitCode() throws IOException {
        Path runs = repeats(dir.resolve("runs"), 2, 0, _ -> sendBw(25));
        write(runs.resolve("bad.json"), Samples.damaged());
        report(runs).expect(3);
        assertThat(data().at("/failures/0/sentence").asText())
                .contains("bad.json records damaged data");
        assertThat(data().at("/sections/0/rows/0/runs").asInt()).isEqualTo(2);
        report(runs, "--skip-bad").expect(3);
    }

    @Test
    void badInputIsExplainedAndOverwritesNothing() {
        Path good = write(dir.resolve("good.json"), sendBw(25));
        assertThat(report(good, "--out", good).expect(2).err()).contains("may be a result");
        assertThat(good).hasContent(sendBw(25));
        assertThat(report(good, "--label", "a", "--label", "b").expect(2).err())
                .contains("2 labels for 1 path");
        Path garbled = write(dir.resolve("garbled.json"), sendBw(25).replace("HISTF", "AAAAA"));
        assertThat(report(garbled).expect(1).err())
                .contains("garbled.json has a histogram that cannot be decoded");
    }
}
