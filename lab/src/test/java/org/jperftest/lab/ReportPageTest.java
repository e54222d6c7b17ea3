package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.report.Json;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The pages of report and trend, in a real browser. */
@Tag("simnic")
class ReportPageTest {
    private static final String LABEL =
            "</script><script>alert(1)</script><img src=x onerror=alert(2)>";

    /** For each chart, the pixels in the first series' colour. */
    private static final String PAINTED =
            """
            [...document.querySelectorAll('canvas')].map(canvas => {
              const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
              copy.drawImage(canvas, 0, 0);
              return new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer)
                .filter(pixel => pixel === 0xffd06f1f).length;
            })
            """;

    /** In the first chart, the pixels of a translucent red mark. */
    private static final String SHADED =
            """
            [document.querySelector('canvas')].map(canvas => {
              const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
              copy.drawImage(canvas, 0, 0);
              return new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer)
                .filter(pixel => pixel >>> 24 === 0x40 && (pixel & 0xff) > 0xc0).length;
            })[0]
            """;

    /**
     * All that a reader would find cut off: by its table's frame, its column or the page's edge.
     */
    static final String CUT_OFF =
            """
            [...document.querySelectorAll('.scroll, td, th, figure, .legend, section, html')]
              .filter(box => box.checkVisibility() && box.scrollWidth > box.clientWidth + 1)
              .map(box => `${box.tagName} ${box.className}: ${box.innerText.slice(0, 60)}`)
            """;

    /** The labels that the charts paint from now on, as they do when their width changes. */
    private static final String RECORD_LABELS =
            """
            (paint => {
              window.labels = new Set();
              CanvasRenderingContext2D.prototype.fillText = function (text, ...at) {
                if (this.textAlign === 'right') labels.add(text);
                paint.call(this, text, ...at);
              };
            })(CanvasRenderingContext2D.prototype.fillText)
            """;

    /** The pixels across an A4 page, within a browser's usual margins. */
    static final int A4 = 718;

    @TempDir Path dir;

    @Test
    void drawsEveryChartAndKeepsLabelsAsText() {
        Path page = dir.resolve("page.html");
        Lab.run(
                        "report",
                        run("write-bw", "-a", "-n", 200),
                        run("read-lat"),
                        Lab.home().resolve("analysis/src/test/resources/saved/jmh.json").toString(),
                        "--label",
                        LABEL,
                        "--label",
                        "=1+1",
                        "--label",
                        "suite",
                        "--title",
                        "<script>",
                        "--out",
                        page.toString())
                .expect(0);

        try (var browser = new Browser()) {
            browser.open(page);
            assertThat(browser.texts("h1")).containsExactly("<script>");
            assertThat(browser.texts("td .name"))
                    .contains(LABEL + ": write-bw", "=1+1: read-lat", "suite: Fill.allocate");
            assertThat(browser.texts("main script, main img")).isEmpty();
            assertThat(browser.texts(".notice").getFirst()).contains("software device", "simnic0");
            assertThat(browser.texts("figcaption b"))
                    .containsExactly(
                            "Bandwidth against size",
                            "Throughput over time",
                            "Latency under load",
                            "Latency by percentile");
            assertThat(painted(browser)).hasSize(4).allMatch(pixels -> pixels > 10);

            assertThat(browser.texts("td")).contains("64 KiB");
            browser.click("option[value='1048576']");
            assertThat(browser.texts("td")).contains("1 MiB").doesNotContain("64 KiB");
            browser.click(".u-over");
            assertThat(browser.texts(".tip").getFirst()).contains("Gb/s " + LABEL);
            browser.click(".legend button");
            assertThat(painted(browser).getFirst()).isZero();

            assertThat(browser.evaluate("performance.getEntriesByType('resource').length").asInt())
                    .isZero();
            assertThat(browser.console()).isEmpty();
        }
    }

    @Test
    void opensWithItsVerdictAndShowsDamageOutagesAndTrends() throws IOException {
        Path damaged = dir.resolve("damaged.json");
        Program.jperftest(
                        "write-bw",
                        "--loopback",
                        "-n",
                        200,
                        "--validate",
                        "full",
                        "--warmup",
                        0,
                        "--json",
                        damaged)
                .env("SIMNIC_FAULT", "corrupt:50")
                .run()
                .expect(3);
        var csv =
                new StringBuilder(
                        "time,seconds,gigabitsPerSecond,messagesPerSecond,p50Nanos,counters/<img"
                                + " src=x>\n");
        for (int second = 10; second < 30; second++) {
            boolean frozen = second > 20 && second <= 23;
            csv.append(
                    "2027-01-04T02:00:"
                            + second
                            + (frozen ? "Z,1,0,0,,1\n" : "Z,1,25,47000,900,0\n"));
        }
        Path soak = Files.writeString(dir.resolve("soak.csv"), csv);
        Path report = dir.resolve("report.html");
        Lab.run("report", "" + damaged, "" + soak, "--out", "" + report).expect(3);

        String log =
                Files.readString(
                        Lab.home()
                                .resolve(
                                        "analysis/src/test/resources/saved/perftest-4.5/read-lat.txt"));
        Path nights = Files.createDirectory(dir.resolve("nights"));
        for (int day = 1; day <= 9; day++) {
            Files.writeString(
                    nights.resolve("2027-01-0" + day + ".log"),
                    day < 6 ? log : log.replace("2.06", "4.12").replace("Ethernet", "<img>"));
        }
        Path trend = dir.resolve("trend.html");
        Lab.run("trend", "" + nights, "--out", "" + trend, "--title", LABEL).expect(4);

        try (var browser = new Browser()) {
            browser.open(report);
            assertThat(browser.texts("header + .outcome .statement"))
                    .containsExactly(
                            "1 run found damaged data: " + damaged + ".",
                            soak + ": 1 outage in 20.0 s, of 3.0 s.");
            assertThat(browser.texts(".failure td")).anyMatch(cell -> cell.contains("was damaged"));
            assertThat(browser.texts(".failure dd"))
                    .anyMatch(text -> text.startsWith("jperftest write-bw"));
            assertThat(browser.texts(".notice").getFirst()).contains("software device");
            assertThat(browser.texts(".outages td"))
                    .containsExactly("2027-01-04 02:00:20", "2027-01-04 02:00:23", "3.0 s");
            assertThat(painted(browser)).hasSize(3).allMatch(pixels -> pixels > 10);
            assertThat(browser.evaluate(SHADED).asInt()).isGreaterThan(1000);
            assertThat(browser.texts("main script, main img")).isEmpty();

            browser.open(trend);
            assertThat(browser.texts("h1")).containsExactly(LABEL);
            assertThat(browser.texts(".statement"))
                    .anyMatch(
                            text ->
                                    text.contains("(+100%) since 2027-01-06")
                                            && text.contains("<img>"));
            assertThat(painted(browser)).hasSize(4).allMatch(pixels -> pixels > 10);
            assertThat(browser.evaluate(SHADED).asInt()).isGreaterThan(1000);
            assertThat(browser.texts("main script, main img")).isEmpty();
            assertThat(browser.console()).isEmpty();
        }
    }

    @Test
    void tablesAreWholeOnScreenAndOnPaperWhateverTheLabel() throws IOException {
        List<String> results =
                List.of(run("write-bw", "-a", "-n", 200), run("read-lat", "-a", "-n", 2000));
        for (int repeat = 0; repeat < 3; repeat++) {
            for (String result : results) {
                String name = repeat + "-" + Path.of(result).getFileName();
                save("before/" + name, scaled(result, 1 + repeat / 1e3));
                save("after/" + name, scaled(result, 1.04 + repeat / 1e3));
            }
        }
        Path page = dir.resolve("page.html");
        Lab.run(
                        "report",
                        dir + "/before",
                        dir + "/after",
                        "--label",
                        "x".repeat(119),
                        "--label",
                        "y".repeat(119),
                        "--out",
                        "" + page)
                .expect(0);

        try (var browser = new Browser()) {
            browser.open(page);
            assertThat(browser.texts("th")).contains("RateMpps", "Validation");
            assertThat(browser.texts(".verdict.doubtful"))
                    .contains("4% slower, within the threshold");
            for (boolean allSizes : new boolean[] {false, true}) {
                if (allSizes) {
                    browser.click("section:nth-last-of-type(2) option[value=all]");
                    browser.click("section:last-of-type option[value=all]");
                }
                browser.emulate("screen", 1280);
                assertThat(browser.evaluate(CUT_OFF)).as("on screen").isEmpty();
                browser.emulate("print", A4);
                assertThat(browser.evaluate(CUT_OFF)).as("on paper").isEmpty();
                browser.emulate("screen", 1280);
            }
        }
    }

    @Test
    void aLatencyAxisHasOneNotationAndSizesThatChangedTogetherAreOneFinding() throws IOException {
        Path soak =
                save(
                        "soak.csv",
                        """
                        time,seconds,gigabitsPerSecond,messagesPerSecond,p50Nanos,maxNanos
                        2027-01-04T02:00:01Z,1,0.01,600000,9000000,10000000
                        2027-01-04T02:00:02Z,1,0.01,1200000,9000000,900000000
                        """);
        Path report = dir.resolve("report.html");
        Lab.run("report", "" + soak, "--out", "" + report).expect(0);

        String result = run("write-bw", "-a", "-n", 200);
        for (int day = 1; day <= 9; day++) {
            ObjectNode night =
                    scaled(result, day < 6 ? 1 : 0.8)
                            .put("startedAt", "2027-01-0" + day + "T02:00:00Z");
            night.withObject("/local/adapter").put("firmware", day < 6 ? "28.39" : "28.41");
            save("nights/" + day + ".json", night);
        }
        Path failed = save("nights/2027-01-03.log", " Unable to init the socket connection\n");
        Path trend = dir.resolve("trend.html");
        Lab.run("trend", dir + "/nights", "--skip-bad", "--out", "" + trend).expect(4);

        try (var browser = new Browser()) {
            browser.open(report);
            browser.evaluate(RECORD_LABELS);
            browser.emulate("screen", 1000);
            browser.evaluate("null");
            assertThat(browser.evaluate("[...labels]").valueStream().map(JsonNode::asText))
                    .contains("10 ms", "500 ms", "1 s", "1M")
                    .noneMatch(label -> label.matches("\\d{4,}"));

            browser.emulate("screen", 1280);
            browser.open(trend);
            assertThat(browser.texts(".outcome .statement"))
                    .filteredOn(text -> text.contains("firmware"))
                    .containsExactly(
                            "Worse now: write-bw bandwidth at 23 sizes (2 to 8388608 bytes): -20%"
                                    + " since 2027-01-06; firmware changed from 28.39 to 28.41");
            assertThat(browser.texts(".outcome.bad .statement.bad"))
                    .anyMatch(text -> text.contains(failed.toString()));
            assertThat(browser.evaluate("document.body.scrollHeight").asInt()).isLessThan(1500);
            browser.click(".history option:last-child");
            assertThat(painted(browser)).hasSize(2).allMatch(pixels -> pixels > 10);
            assertThat(browser.console()).isEmpty();
        }
    }

    /** A result with its bandwidths and latencies multiplied. */
    private static ObjectNode scaled(String result, double factor) throws IOException {
        var json = (ObjectNode) Json.mapper().readTree(new File(result));
        for (String name : List.of("gigabitsPerSecond", "p50", "p99", "p999", "mean")) {
            json.findParents(name)
                    .forEach(
                            parent ->
                                    ((ObjectNode) parent)
                                            .put(name, parent.get(name).asDouble() * factor));
        }
        return json;
    }

    private Path save(String name, Object text) throws IOException {
        Files.createDirectories(dir.resolve(name).getParent());
        return Files.writeString(dir.resolve(name), text.toString());
    }

    private static List<Integer> painted(Browser browser) {
        return browser.evaluate(PAINTED).valueStream().map(JsonNode::asInt).toList();
    }

    private String run(String tool, Object... options) {
        Path result = dir.resolve(tool + ".json");
        Program.jperftest(tool, options, "--loopback", "--warmup", 0, "--json", result)
                .env("SIMNIC_GBPS", 25)
                .env("SIMNIC_LATENCY_NS", 2000)
                .run()
                .expect(0);
        return result.toString();
    }
}
