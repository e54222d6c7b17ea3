package org.jperftest.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.cluster.SimulatedFabric.crosses;
import static org.jperftest.cluster.SimulatedFabric.touches;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jperftest.analysis.page.ReportCommand;
import org.jperftest.analysis.trend.TrendCommand;
import org.jperftest.cluster.report.ClusterFile;
import org.jperftest.cluster.report.ClusterPage;
import org.jperftest.cluster.report.StoredClusters;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * trend and report on the results of a simulated cluster. A change comes on the ninth of sixteen
 * nights.
 */
class TrendTest {
    @TempDir Path folder;

    private void save(int night, ClusterResult result) throws IOException {
        Files.writeString(
                Files.createDirectories(folder.resolve("job" + (100 - night)))
                        .resolve(ClusterFile.NAME),
                ClusterFile.json(result)
                        .replace(result.startedAt(), "2027-01-%02dT02:00:00Z".formatted(night)));
    }

    private Outcome trend(UnaryOperator<SimulatedFabric> change, String... flags)
            throws IOException {
        for (int night = 1; night <= 16; night++) {
            var fabric = new SimulatedFabric(12, 2, night).noise(0.005).tree(new SimulatedTree(4));
            save(night, (night < 9 ? fabric : change.apply(fabric)).run("--test", "write-bw"));
        }
        return Outcome.of(
                new TrendCommand(new StoredClusters()),
                Stream.concat(Stream.of(folder.toString()), Stream.of(flags))
                        .toArray(String[]::new));
    }

    private static List<String> worse(Outcome outcome) {
        return outcome.expect(4)
                .out()
                .lines()
                .dropWhile(line -> !line.equals("Worse now:"))
                .skip(1)
                .takeWhile(line -> !line.isEmpty())
                .map(String::strip)
                .toList();
    }

    @Test
    void aSteadyClusterPasses() throws IOException {
        assertThat(trend(fabric -> fabric).expect(0).out())
                .contains("16 nights from 2027-01-01 to 2027-01-16", "No lasting change");
    }

    @Test
    void aPortIsNamedWithItsNightAndWhatChangedInItsInventory() throws IOException {
        assertThat(
                        worse(
                                trend(
                                        fabric ->
                                                fabric.port(
                                                                node -> node == 5,
                                                                1,
                                                                port ->
                                                                        port.pcie(
                                                                                "8.0 GT/s x16",
                                                                                500))
                                                        .slow(
                                                                flow ->
                                                                        flow.from() == 5
                                                                                && flow.rail() == 1,
                                                                0.95))))
                .singleElement()
                .asString()
                .startsWith("node5 sim1, sending in write-bw")
                .endsWith("since 2027-01-09; PCIe link changed from 16.0 GT/s x16 to 8.0 GT/s x16");
    }

    @Test
    void aNodeStandsForAllItsPortsAndItsPartnersAreNotNamed() throws IOException {
        assertThat(worse(trend(fabric -> fabric.slow(touches(5), 0.5))))
                .hasSize(2)
                .allMatch(line -> line.startsWith("node5, ") && line.endsWith("since 2027-01-09"));
    }

    @Test
    void aSwitchStandsForItsPortsAndTheFabricForAll() throws IOException {
        assertThat(
                        worse(
                                trend(
                                        fabric ->
                                                fabric.slow(
                                                        flow -> flow.from() < 4 && flow.rail() == 0,
                                                        0.95))))
                .singleElement()
                .asString()
                .startsWith("the switch leaf0 on sim0 in write-bw");
        assertThat(worse(trend(fabric -> fabric.slow(_ -> true, 0.9))))
                .singleElement()
                .asString()
                .startsWith("the whole fabric in write-bw");
    }

    @Test
    void uplinksHaveAHistoryOfTheirOwnWhichSinceAccepts() throws IOException {
        UnaryOperator<SimulatedFabric> change =
                fabric ->
                        fabric.slow(crosses(node -> node < 4).and(flow -> flow.rail() == 1), 0.945);
        Path page = folder.resolve("trend.html");
        assertThat(worse(trend(change, "--out", page.toString())))
                .hasSize(2)
                .allMatch(line -> line.startsWith("the uplinks of leaf0 on sim1"));
        assertThat(page).content().contains("the uplinks of leaf0");
        trend(change, "--since", "2027-01-09").expect(0);
    }

    @Test
    void reportDrawsAClustersOwnPageAndKeepsItsExitCode() throws IOException {
        Path page = folder.resolve("page.html");
        ClusterResult slow =
                new SimulatedFabric(12, 1).tree(new SimulatedTree(4).uplinks("leaf1", 2)).run();
        save(1, slow);
        Outcome.of(
                        new ReportCommand(new StoredClusters()),
                        folder.resolve("job99").toString(),
                        "--out",
                        page.toString())
                .expect(4);
        assertThat(page)
                .hasContent(
                        ClusterPage.of(slow)
                                .html()
                                .replace(slow.startedAt(), "2027-01-01T02:00:00Z"));

        save(2, new SimulatedFabric(4, 1).run());
        String file = folder.resolve("job98").resolve(ClusterFile.NAME).toString();
        Outcome.of(
                        new ReportCommand(new StoredClusters()),
                        file,
                        "--out",
                        page.toString(),
                        "--title",
                        "Rack 4")
                .expect(0);
        assertThat(page).content().contains("\"title\":\"Rack 4\"", "\"headline\":\"Passed\"");
    }
}
