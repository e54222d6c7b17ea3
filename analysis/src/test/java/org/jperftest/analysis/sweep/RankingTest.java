package org.jperftest.analysis.sweep;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Point;
import org.jperftest.analysis.runs.Provenance;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.RunSetup;
import org.junit.jupiter.api.Test;

class RankingTest {
    private static CombinationRuns tally(String name, long bytes, double... p50s) {
        var tally = new CombinationRuns(new Combination(Map.of("x", name)));
        var setup = new RunSetup(RunSetup.DeviceKind.HARDWARE, Map.of(), Map.of());
        for (double p50 : p50s) {
            var point = new Point(bytes, Map.of(Metric.P50, p50), List.of());
            tally.passed.add(
                    new Run(
                            Path.of(name),
                            "read-lat",
                            false,
                            setup,
                            List.of(point),
                            new Provenance(null, Map.of(), Map.of(), null)));
        }
        return tally;
    }

    private static String ranking(CombinationRuns... tallies) {
        return new Ranking(
                        Stream.of(tallies)
                                .collect(
                                        toMap(
                                                tally -> tally.combination.label(),
                                                tally -> tally.passed)),
                        Metric.P50)
                .text();
    }

    @Test
    void theLowestLatencyWinsAndNoiseIsNotCalledReal() {
        assertThat(
                        ranking(
                                tally("slow", 2, 3.0, 3.1, 3.05),
                                tally("twin", 2, 2.0, 2.1, 2.06),
                                tally("best", 2, 2.0, 2.1, 2.05),
                                tally("last", 2, 3.0, 3.1, 3.06)))
                .startsWith("Ranked by p50 at 2 bytes\n")
                .containsPattern("1 +x=best")
                .containsPattern("2 +x=twin .* noise\n")
                .containsPattern("3 +x=slow .* real \\(against 2: real\\)")
                .containsPattern("4 +x=last .* real \\(against 3: may be noise\\)");
    }

    @Test
    void sizesAreRankedApartUnlessNothingElseVaries() {
        assertThat(
                        ranking(
                                tally("a", 2, 2),
                                tally("b", 2, 3),
                                tally("c", 64, 5),
                                tally("d", 64, 4)))
                .contains("at 2 bytes", "at 64 bytes", "One run cannot tell")
                .containsPattern("1 +x=d");
        assertThat(ranking(tally("a", 2, 2), tally("c", 64, 5)))
                .startsWith("Ranked by p50\n")
                .containsPattern("2 +x=c +64");
    }
}
