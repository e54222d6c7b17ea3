package org.jperftest.analysis.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import org.apache.commons.math3.stat.inference.TTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatisticsTest {
    private static LogSample ofLogs(double... logs) {
        return LogSample.of(Arrays.stream(logs).map(Math::exp).toArray(), 0);
    }

    /** Five runs a side with a standard error of 0.01 and 8 degrees of freedom. */
    private static Contrast withT(double t) {
        return new Contrast(new LogSample(5, 0, 0.00025, 0), new LogSample(5, t / 100, 0.00025, 0));
    }

    @Test
    void aMeansIntervalUsesStudentsT() {
        ConfidenceInterval interval = ofLogs(1, 2, 3).interval().orElseThrow();
        assertThat(Math.log(interval.high())).isCloseTo(2 + 4.3027 / Math.sqrt(3), within(1e-4));
        assertThat(ofLogs(1).interval()).isEmpty();
    }

    @Test
    void agreesWithTheLibrarysWelchTestOnUnequalSamples() {
        double[] steady = {1.00, 1.01, 0.99, 1.02, 0.98, 1.00};
        double[] noisy = {1.05, 1.30, 1.18};
        assertThat(new Contrast(ofLogs(steady), ofLogs(noisy)).pValue())
                .isCloseTo(new TTest().tTest(steady, noisy), within(1e-9));
    }

    @Test
    void holmRelaxesAfterEachDiscoveryAndStopsAtTheFirstMiss() {
        // With 8 degrees of freedom, 5%, 2.5% and 1.67% lie at t = 2.306, 2.752 and 3.016.
        assertThat(real(3.1, 2.8, 2.4)).containsExactly(true, true, true);
        assertThat(real(3.1, 2.7, 2.4)).containsExactly(true, false, false);
        assertThat(real(2.9, 2.8, 2.4)).containsExactly(false, false, false);
        RelativeChange alone = new Family(List.of(withT(3))).judge(withT(3));
        assertThat(Math.log1p(alone.interval().low())).isCloseTo(0.03 - 0.02306, within(1e-5));
    }

    @Test
    void figuresRoundedToTheSameDigitsNeedNoVariance() {
        var equal = new Contrast(ofLogs(1, 1, 1), ofLogs(1, 1, 1));
        var apart = new Contrast(ofLogs(1, 1, 1), ofLogs(2, 2, 2));
        var family = new Family(List.of(equal, apart));
        assertThat(family.judge(equal).verdict(0.05, true)).isEqualTo(ChangeVerdict.SAME);
        assertThat(family.judge(apart).verdict(0.05, true)).isEqualTo(ChangeVerdict.BETTER);
    }

    @ParameterizedTest
    @CsvSource({
        "-0.04, 0.04, SAME",
        "-0.041, -0.039, WORSE",
        "-0.006, -0.004, SAME",
        "-0.10, -0.02, WORSE",
        "0.02, 0.10, BETTER",
        "-0.10, 0.01, INCONCLUSIVE"
    })
    void theIntervalGivesTheVerdict(double low, double high, ChangeVerdict expected) {
        assertThat(
                        new RelativeChange((low + high) / 2, new ConfidenceInterval(low, high))
                                .verdict(0.05, true))
                .isEqualTo(expected);
    }

    private static List<Boolean> real(double... ts) {
        List<Contrast> members = Arrays.stream(ts).mapToObj(StatisticsTest::withT).toList();
        var family = new Family(members);
        return members.stream().map(member -> family.judge(member).isReal()).toList();
    }
}
