package org.jperftest.analysis.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Point;
import org.jperftest.analysis.runs.Provenance;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.RunSetup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How often the gate is wrong, on seeded samples. */
class FalseAlarmTest {
    private static final RunSetup SETUP =
            new RunSetup(RunSetup.DeviceKind.SOFTWARE, Map.of(), Map.of());

    private final Random random = new Random(2026);

    /** With no threshold to hide behind, only the test and its correction keep the gate quiet. */
    @ParameterizedTest
    @CsvSource({"1, 5, 5, 0.10", "23, 5, 5, 0.01", "23, 3, 3, 0.20", "23, 10, 4, 0.10"})
    void oneDistributionRaisesAtMostFivePercentFalseAlarms(
            int sizes, int runsBefore, int runsAfter, double noise) {
        int trials = 400;
        long alarms =
                Stream.generate(
                                () ->
                                        Comparison.of(
                                                side(sizes, runsBefore, noise, _ -> 1),
                                                side(sizes, runsAfter, noise, _ -> 1),
                                                0))
                        .limit(trials)
                        .filter(
                                comparison ->
                                        comparison.rows().stream()
                                                        .filter(Comparison.Row::regression)
                                                        .count()
                                                > 0)
                        .count();
        assertThat(alarms).isLessThanOrEqualTo(trials * 5 / 100);
    }

    @Test
    void aLossOfEightPercentAtOneOfTwentyThreeSizesIsAlwaysFound() {
        for (int trial = 0; trial < 200; trial++) {
            int hit = 1 + trial % 23;
            Comparison comparison =
                    Comparison.of(
                            side(23, 5, 0.01, _ -> 1),
                            side(23, 5, 0.01, power -> power == hit ? 0.92 : 1),
                            0.05);
            assertThat(comparison.rows().stream().filter(Comparison.Row::regression))
                    .extracting(row -> row.pair().subject().bytes())
                    .containsExactly(1L << hit);
        }
    }

    private Side side(int sizes, int runs, double noise, IntToDoubleFunction factor) {
        List<Run> all = Stream.generate(() -> run(sizes, noise, factor)).limit(runs).toList();
        return new Side("side", Map.of("send-bw", all));
    }

    private Run run(int sizes, double noise, IntToDoubleFunction factor) {
        List<Point> points =
                IntStream.rangeClosed(1, sizes)
                        .mapToObj(
                                power -> {
                                    double gigabits =
                                            25
                                                    * factor.applyAsDouble(power)
                                                    * (1 + noise * random.nextGaussian());
                                    return new Point(
                                            1L << power,
                                            Map.of(Metric.BANDWIDTH, gigabits),
                                            List.of());
                                })
                        .toList();
        return new Run(
                Path.of("run.json"),
                "send-bw",
                false,
                SETUP,
                points,
                new Provenance(null, Map.of(), Map.of(), null));
    }
}
