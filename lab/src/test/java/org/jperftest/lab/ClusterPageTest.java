package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jperftest.cluster.SimulatedFabric;
import org.jperftest.cluster.report.ClusterPage;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.result.Problem;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page of a simulated cluster, in a browser. */
@Tag("simnic")
class ClusterPageTest {
    @TempDir Path folder;

    private void open(Browser browser, ClusterResult result) throws IOException {
        browser.open(
                Files.writeString(folder.resolve("report.html"), ClusterPage.of(result).html()));
    }

    /** Clicks where the map draws this pair, or the block that holds it. */
    private static void click(Browser browser, int from, int to) {
        browser.evaluate(
                """
                (() => {
                  const box = map.canvas.getBoundingClientRect(), view = map.views.at(-1);
                  const at = node => (map.margin + (node + 0.5) / map.step * map.size) * box.width / SIDE;
                  return map.canvas.dispatchEvent(new MouseEvent("click",
                      {clientY: box.top + at(%d - view.row), clientX: box.left + at(%d - view.column)}));
                })()\
                """
                        .formatted(from, to));
    }

    @Test
    void suspectsComeFirstAndAClickShowsAPairAtEightNodesAndAt1024() throws IOException {
        try (var browser = new Browser()) {
            open(
                    browser,
                    new SimulatedFabric(8, 1)
                            .noise(0)
                            .slow(flow -> flow.from() == 5, 0.5)
                            .troubled(
                                    flow -> flow.from() == 1 && flow.to() == 2, Problem.Kind.DAMAGE)
                            .run());
            assertThat(browser.texts("section:first-of-type h3"))
                    .containsExactly(
                            "The link between node1 and node2 on sim0 damages data from node1 to"
                                    + " node2",
                            "node5 sim0 is slow when sending");
            click(browser, 5, 3);
            assertThat(browser.texts(".panel").getFirst())
                    .contains("node5 to node3", "196 Gb/s (50%)", "The other direction392 Gb/s");
            click(browser, 1, 2);
            assertThat(browser.texts(".panel .notice"))
                    .containsExactly("Simulated </script><b>trouble</b>.");
            browser.click(".suspect button");
            assertThat(browser.texts(".panel").getFirst())
                    .contains("node1, rank 1", "firmware", "Retests");

            ClusterResult large =
                    new SimulatedFabric(1024, 1).slow(flow -> flow.from() == 700, 0.5).run();
            open(browser, large);
            assertThat(Files.size(folder.resolve("report.html"))).isLessThan(4_000_000);
            assertThat(browser.texts(".nodes tbody tr"))
                    .hasSize(16)
                    .first()
                    .asString()
                    .startsWith("node700 suspect");
            String partner =
                    large.pairs().stream()
                            .filter(pair -> pair.from().equals("node700"))
                            .findFirst()
                            .orElseThrow()
                            .to();
            for (int level = 0; level < 2; level++) {
                click(browser, 700, Integer.parseInt(partner.substring("node".length())));
            }
            assertThat(browser.evaluate("map.step").asInt()).isEqualTo(1);
            assertThat(browser.texts(".panel h3")).containsExactly("node700 to " + partner);
            browser.click(".zoom-out");
            assertThat(browser.evaluate("map.step").asInt()).isEqualTo(32);
            assertThat(browser.console()).isEmpty();
        }
    }
}
