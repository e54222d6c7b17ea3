package org.jperftest.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.analysis.compare.CompareCommand;
import org.jperftest.cluster.report.ClusterComparison;
import org.jperftest.cluster.report.ClusterFile;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.result.Problem;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompareTest {
    @TempDir Path folder;

    private String save(String name, ClusterResult result) throws IOException {
        Path out = Files.createDirectories(folder.resolve(name));
        Files.writeString(out.resolve(ClusterFile.NAME), ClusterFile.json(result));
        return out.toString();
    }

    private static Outcome compare(String... arguments) {
        return Outcome.of(new CompareCommand(new ClusterComparison()), arguments);
    }

    @Test
    void aResultReadsBackAsItWasWrittenWithALineForEachPair() throws IOException {
        ClusterResult result =
                new SimulatedFabric(4, 1).slow(SimulatedFabric.touches(1), 0.5).run();
        assertThat(ClusterFile.read(Path.of(save("a", result)))).isEqualTo(result);
        assertThat(
                        ClusterFile.json(result)
                                .lines()
                                .filter(
                                        line ->
                                                line.contains(
                                                        "\"from\": \"node2\", \"to\": \"node3\"")))
                .isNotEmpty();
    }

    @Test
    void namesTheNodeThatGotWorseAndWhatChangedInIt() throws IOException {
        String before = save("before", new SimulatedFabric(16, 1).run());
        String after =
                save(
                        "after",
                        new SimulatedFabric(15, 2)
                                .slow(flow -> flow.from() == 5, 0.5)
                                .pcie(5, "16.0 GT/s x8")
                                .run());
        assertThat(compare(before, after + "/cluster.json").expect(4).out())
                .containsPattern("node5 +write-bw +sending .* worse")
                .contains(
                        "1 of 15 nodes got worse by more than 5%: node5",
                        "node5: PCIe link changed from 16.0 GT/s x16 to 16.0 GT/s x8",
                        "not measured on both sides: node15",
                        "New suspect: node5");
        compare(after, before).expect(4);
        assertThat(compare(after, before, "--skip-bad").expect(0).out())
                .containsPattern("node5 .* better")
                .contains("No longer so: node5");
        assertThat(compare(before, after, "--format", "csv").expect(4).out().lines())
                .hasSize(1 + 15 * 2 * 2);
        assertThat(compare(before, after, "--format", "markdown").expect(4).out())
                .contains("| node5 | write-bw | sending |");
    }

    @Test
    void aClusterThatSlowedEvenlyRegressesAlthoughItHasNoSuspect() throws IOException {
        assertThat(
                        compare(
                                        save("a", new SimulatedFabric(8, 1).run()),
                                        save(
                                                "b",
                                                new SimulatedFabric(8, 2)
                                                        .slow(_ -> true, 0.8)
                                                        .run()))
                                .expect(4)
                                .out())
                .contains("8 of 8 nodes got worse");
    }

    @Test
    void noiseIsNoRegressionButFailsAStrictGate() throws IOException {
        String a = save("a", new SimulatedFabric(8, 1).noise(0.1).run("--tolerance", "60"));
        String b = save("b", new SimulatedFabric(8, 2).noise(0.1).run("--tolerance", "60"));
        assertThat(compare(a, b).expect(0).out()).contains("scatter too much");
        compare(a, b, "--strict").expect(4);
    }

    @Test
    void aClusterThatDidNotPassNeverPassesOnEitherSide() throws IOException {
        String good = save("a", new SimulatedFabric(8, 1).run());
        String damaged =
                save(
                        "b",
                        new SimulatedFabric(8, 2)
                                .troubled(flow -> flow.from() == 1, Problem.Kind.DAMAGE)
                                .run());
        compare(good, damaged).expect(3);
        assertThat(compare(damaged, good, "--skip-bad").expect(3).out().lines())
                .last()
                .asString()
                .contains("found damaged data", damaged);

        String slow =
                save("c", new SimulatedFabric(8, 1).slow(SimulatedFabric.touches(1), 0.5).run());
        assertThat(compare(slow, slow).expect(4).err()).contains("did not pass: node1");
        Files.copy(
                Path.of(damaged, ClusterFile.NAME), Path.of(good, ClusterFile.NAME + ".previous"));
        compare(good, good).expect(0);
        Files.writeString(Path.of(good, "node3.log"), "Validation FAILED\n");
        compare(good, good).expect(3);
    }

    @Test
    void whatCannotBeComparedIsRefusedInWords() throws IOException {
        String good = save("good", new SimulatedFabric(4, 1).run());
        String json = Files.readString(Path.of(good, ClusterFile.NAME));
        Path bad = folder.resolve("bad.json");
        for (String text :
                List.of(
                        json.substring(0, json.length() / 2),
                        "{\"format\": 1, \"tool\": \"cluster\"}")) {
            Files.writeString(bad, text);
            assertThat(compare(good, bad.toString()).expect(1).err())
                    .contains("is truncated or damaged");
        }
        Files.writeString(bad, "{\"format\": 1, \"tool\": \"write-bw\"}");
        assertThat(compare(good, bad.toString()).expect(1).err())
                .contains("is not a cluster's result");
        compare(good, save("incast", new SimulatedFabric(4, 1).run("--pattern", "incast")))
                .expect(2);
    }
}
