package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The HTML report of real runs, in a real browser. */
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
