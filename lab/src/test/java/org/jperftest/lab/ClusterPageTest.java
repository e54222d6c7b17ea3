package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.cluster.SimulatedFabric.crosses;
import static org.jperftest.cluster.SimulatedFabric.touches;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jperftest.cluster.SimulatedFabric;
import org.jperftest.cluster.SimulatedTree;
import org.jperftest.cluster.report.ClusterPage;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Grade;
import org.jperftest.result.Problem;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The page of a simulated cluster, as a reader sees it in a browser. */
@Tag("simnic")
class ClusterPageTest {
    private static final String RED = "#c01818";
    private static final String ORANGE = "#e0700d";
    private static final String PURPLE = "#7a1fa2";
    private static final String GREY = "#6b7480";

    /** The names that the map paints beside its rows. */
    private static final String RECORD_LABELS =
            """
            (paint => {
              window.labels = [];
              CanvasRenderingContext2D.prototype.fillText = function (text, ...at) {
                if (this.textAlign === 'right') labels.push(text);
                paint.call(this, text, ...at);
              };
              map.draw();
              return labels;
            })(CanvasRenderingContext2D.prototype.fillText)
            """;

    private static Browser browser;

    @TempDir Path folder;

    @BeforeAll
    static void start() {
        browser = new Browser();
    }

    @AfterAll
    static void stop() {
        browser.close();
    }

    @AfterEach
    void theScriptRanWithoutComplaint() {
        assertThat(browser.console()).isEmpty();
    }

    private Path open(ClusterResult result) throws IOException {
        Path page =
                Files.writeString(
                        Files.createTempFile(folder, "report", ".html"),
                        ClusterPage.of(result).html());
        browser.emulate("screen", 1280);
        browser.open(page);
        return page;
    }

    /** Where the map draws a node's row or column, in pixels of the canvas. */
    private static String at(int node, String axis) {
        return "(map.margin + (Math.floor((%d - map.views.at(-1).%s) / map.step) + 0.2) * map.size)"
                .formatted(node, axis);
    }

    private static void click(int from, int to) {
        browser.evaluate(
                """
                (box => map.canvas.dispatchEvent(new MouseEvent("click", {clientY: box.top + %s, clientX: box.left + %s})))(map.canvas.getBoundingClientRect())
                """
                        .formatted(at(from, "row"), at(to, "column")));
    }

    private static String colourAt(String x, String y) {
        return browser.evaluate(
                        """
                        (scale => {
                          const copy = new OffscreenCanvas(1, 1).getContext('2d');
                          copy.drawImage(map.canvas, -Math.round(scale * %s), -Math.round(scale * %s));
                          return '#' + [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)].map(part => part.toString(16).padStart(2, '0')).join('');
                        })(map.canvas.width / map.side)
                        """
                                .formatted(x, y))
                .asText();
    }

    private static String cell(int from, int to) {
        return colourAt(at(to, "column"), at(from, "row"));
    }

    /** The mark between a row's name and its cells. */
    private static String mark(int node) {
        return colourAt("(map.margin - 5)", at(node, "row"));
    }

    private static List<String> visible(String selector) {
        return browser.evaluate(
                        "[...document.querySelectorAll('%s')].filter(e => e.checkVisibility()).map(e => e.innerText)"
                                .formatted(selector))
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    private static boolean isInView(String selector) {
        return browser.evaluate(
                        "(box => box.top >= 0 && box.bottom <= innerHeight)(document.querySelector('%s').getBoundingClientRect())"
                                .formatted(selector))
                .asBoolean();
    }

    private static void find(String name) {
        browser.evaluate(
                "(input => { input.value = '%s'; input.oninput(); })(document.querySelector('.find input'))"
                        .formatted(name));
    }

    @Test
    void aHealthyRunShowsItsVerdictDevicesRateAndCoverageOnTheFirstScreen() throws IOException {
        open(new SimulatedFabric(8, 4, 1).run());
        assertThat(visible(".outcome").getFirst())
                .startsWith("Passed")
                .contains(
                        "32 of 32 InfiniBand ports (sim[0-3], 400 Gb/s)",
                        "224 of 224 directed pairs",
                        "98% of the port",
                        "node[0-7]");
        assertThat(isInView(".outcome")).isTrue();
    }

    @Test
    void theMapIsInTheOrderOfTheSwitchesAndTheTreeMarksTheBadUplink() throws IOException {
        String hostile = "<img src=x onerror=alert(1)>";
        open(
                new SimulatedFabric(12, 1)
                        .tree(
                                new SimulatedTree(4)
                                        .uplinks("leaf1", 0.5)
                                        .renamed(Map.of("leaf0", "z-leaf", "leaf2", hostile)))
                        .run());
        assertThat(browser.evaluate("page.nodes.map(node => node.name).join()").asText())
                .startsWith("node8,node9,node10,node11,node4,");
        assertThat(browser.evaluate(RECORD_LABELS.replace("'right'", "'center'")).toString())
                .contains("leaf1", "z-leaf");
        assertThat(colourAt("2", at(4, "row"))).isEqualTo(RED);
        assertThat(colourAt("2", at(8, "row"))).isNotEqualTo(RED);
        assertThat(colourAt(at(1, "column"), "(map.margin + 4 * map.size - 0.5)"))
                .isEqualTo("#1b2430");
        assertThat(cell(4, 0)).isEqualTo(RED);
        assertThat(mark(4)).isNotEqualTo(RED);
        assertThat(visible(".tree b")).containsExactly("spine", hostile, "leaf1", "z-leaf");
        assertThat(visible(".tree li.bad"))
                .singleElement()
                .asString()
                .contains("leaf1", "node[4-7]", "has slow uplinks");
        assertThat(
                        browser.evaluate(
                                        "getComputedStyle(document.querySelector('.tree li.bad'),"
                                                + " '::before').borderTopColor")
                                .asText())
                .isEqualTo("rgb(192, 24, 24)");
    }

    @Test
    void suspectsComeFirstAndAClickShowsAPair() throws IOException {
        open(
                new SimulatedFabric(8, 1)
                        .noise(0)
                        .slow(flow -> flow.from() == 5, 0.5)
                        .troubled(flow -> flow.from() == 1 && flow.to() == 2, Problem.Kind.DAMAGE)
                        .run());
        assertThat(visible(".suspect h3"))
                .satisfiesExactly(
                        link ->
                                assertThat(link)
                                        .isEqualTo(
                                                "The link between node1 and node2 on sim0 damages"
                                                        + " data from node1 to node2"),
                        node ->
                                assertThat(node)
                                        .startsWith("node5 sim0 (GUID")
                                        .endsWith("is slow when sending"));
        click(5, 3);
        assertThat(browser.texts(".panel").getFirst().replace('\u00a0', ' '))
                .contains("node5 to node3", "196 Gb/s (50%)", "The other direction392 Gb/s");
        click(1, 2);
        assertThat(browser.texts(".panel .notice"))
                .containsExactly("Simulated </script><b>trouble</b>.");
    }

    @Test
    void twoHalvesWithASlowPathBetweenThemHaveEighteenRedCells() throws IOException {
        open(new SimulatedFabric(6, 1).noise(0).slow(crosses(node -> node < 3), 0.4).run());
        assertThat(IntStream.range(0, 36).filter(i -> cell(i / 6, i % 6).equals(RED)))
                .hasSize(18)
                .allMatch(i -> (i / 6 < 3) != (i % 6 < 3));
        assertThat(visible(".nodes tbody tr").subList(0, 3))
                .allMatch(row -> row.contains("suspect") && row.contains("(40%)"));
    }

    @Test
    void aMissedLimitDamageInARetestAndMissingNodesAreMarkedOnTheMap() throws IOException {
        open(
                new SimulatedFabric(8, 1)
                        .troubled(flow -> flow.from() == 2, Problem.Kind.LIMIT)
                        .run());
        assertThat(cell(2, 5)).isEqualTo(ORANGE);

        var fabric = new SimulatedFabric(8, 1).slow(flow -> flow.from() == 4, 0.5);
        ClusterResult result =
                fabric.troubled(
                                flow -> flow.from() == 4 && fabric.steps.size() > 28,
                                Problem.Kind.DAMAGE)
                        .run();
        assertThat(result.pairs()).noneMatch(pair -> pair.grade() == Grade.DAMAGED);
        open(result);
        assertThat(IntStream.range(0, 8).mapToObj(to -> cell(4, to))).contains(PURPLE);

        var large = new SimulatedFabric(1024, 1);
        IntStream.range(500, 530).forEach(large::kill);
        open(large.run("--test", "write-bw"));
        assertThat(mark(510)).isEqualTo(GREY);
        assertThat(mark(100)).isNotEqualTo(GREY);
        assertThat(visible(".suspect h3")).containsExactly("Each of node[500-529] is missing");
    }

    @ParameterizedTest
    @ValueSource(ints = {52, 76})
    void longNamesAreShortenedToThePartThatDiffers(int length) throws IOException {
        open(
                new SimulatedFabric(4, 1)
                        .names(
                                node ->
                                        "gpu-pool.rack-".repeat(6).substring(0, length - 3)
                                                + "-n"
                                                + node)
                        .run());
        assertThat(browser.evaluate(RECORD_LABELS).valueStream().map(JsonNode::asText))
                .containsExactly("…n0", "…n1", "…n2", "…n3");
    }

    @ParameterizedTest
    @ValueSource(ints = {1160, 800, 390})
    void inANarrowWindowDetailsComeIntoViewAndTextStaysReadable(int width) throws IOException {
        open(new SimulatedFabric(8, 1).slow(touches(5), 0.5).run());
        browser.emulate("screen", width);
        click(5, 3);
        assertThat(isInView(".panel h3")).isTrue();
        // The map's text has the size that it is painted in only if the canvas is not scaled.
        assertThat(browser.evaluate("map.side").asInt())
                .isEqualTo(browser.evaluate("map.canvas.clientWidth").asInt());
        assertThat(browser.evaluate(ReportPageTest.CUT_OFF)).isEmpty();
    }

    @Test
    void suspectsComeWorstFirstAndPaperHasThemAll() throws IOException {
        var fabric = new SimulatedFabric(40, 1).noise(0);
        IntStream.range(0, 14)
                .forEach(node -> fabric.slow(flow -> flow.from() == node, 0.8 - 0.05 * node));
        IntStream.range(30, 33).forEach(fabric::kill);
        open(fabric.run());
        assertThat(visible(".suspect h3"))
                .hasSize(10)
                .startsWith("Each of node[30-32] is missing")
                .element(1)
                .asString()
                .startsWith("node13 ");
        browser.emulate("print", ReportPageTest.A4);
        assertThat(visible(".suspect h3")).hasSize(15).last().asString().startsWith("node0 ");
        assertThat(browser.evaluate(ReportPageTest.CUT_OFF)).isEmpty();
    }

    @Test
    void aSuspectsDetailsShowItsOwnTestAndRail() throws IOException {
        open(
                new SimulatedFabric(8, 4, 1)
                        .slow(touches(1).and(flow -> flow.rail() == 0), 0.5)
                        .late(flow -> flow.from() == 6 && flow.rail() == 2, 5)
                        .run());
        browser.click(".suspect + .suspect button.link");
        assertThat(visible(".panel h3")).containsExactly("node6");
        assertThat(visible(".panel h4"))
                .contains("Its pairs in read-lat on rail 2 (sim2), worst first");
        assertThat(cell(6, 3)).isEqualTo(RED);
    }

    @Test
    void aClusterOf1024NodesWithEightPortsStaysUsable() throws IOException {
        ClusterResult large =
                new SimulatedFabric(1024, 8, 1)
                        .slow(flow -> flow.from() == 700 && flow.rail() == 5, 0.5)
                        .run();
        assertThat(Files.size(open(large))).isLessThan(32_000_000);
        assertThat(visible(".nodes tbody tr"))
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
            click(700, Integer.parseInt(partner.substring("node".length())));
        }
        assertThat(visible(".panel h3")).containsExactly("node700 to " + partner);

        find("node2000");
        assertThat(visible(".find")).singleElement().asString().contains("No such node");
        assertThat(visible(".panel h3")).isEmpty();
        find("node200");
        assertThat(visible(".panel h3")).containsExactly("node200");
        assertThat(colourAt("(map.margin + 50)", "(map.margin + 6 * map.size - 0.5)"))
                .isEqualTo("#000000");
    }

    @Test
    void anIncastShowsEverySendersShareAndLatency() throws IOException {
        open(
                new SimulatedFabric(40, 1)
                        .noise(0)
                        .late(flow -> flow.from() == 17, 20e6 / 3400)
                        .run("--pattern", "incast", "--probe", "read-lat"));
        assertThat(visible(".senders tbody tr"))
                .hasSize(39)
                .allMatch(row -> row.contains("2.6%"))
                .first()
                .asString()
                .startsWith("node17")
                .containsPattern("20(.0\\d)? ms");
        assertThat(visible(".suspect h3"))
                .singleElement()
                .asString()
                .contains("node17", "high latency");
    }

    @Test
    void commandsAndHostListsHaveACopyButton() throws IOException {
        open(new SimulatedFabric(8, 1).slow(touches(5), 0.5).run());
        assertThat(visible(".copyable button")).hasSize(4).containsOnly("Copy");
        browser.evaluate(
                "document.addEventListener('copy', () => window.copied ="
                        + " getSelection().toString())");
        browser.click(".lists button");
        assertThat(browser.evaluate("copied").asText()).isEqualTo("node[0-4,6-7]");
        browser.click(".suspect .copy");
        assertThat(browser.evaluate("copied").asText())
                .isEqualTo("jperftest write-bw -d sim0 --server");
    }
}
