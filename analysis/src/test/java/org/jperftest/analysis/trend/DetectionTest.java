package org.jperftest.analysis.trend;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.DoubleSupplier;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.jperftest.analysis.trend.Course.Move;
import org.junit.jupiter.api.Test;

/**
 * How often a change is found and how often noise passes for one, on seeded series of 60 nights
 * with 2% noise, each judged as one of 20 gated figures. docs/trends.md has these rates, which
 * {@code -Dtrials=500} prints.
 */
class DetectionTest {
    private static final int TRIALS = Integer.getInteger("trials", 200);
    private static final int NIGHTS = 60;
    private static final int FIGURES = 20;
    private static final double ALPHA = Trend.ALPHA_OF_GATED / FIGURES;
    private static final double THRESHOLD = 0.03;

    private final Random random = new Random(2027);

    private Course course(IntToDoubleFunction level, DoubleSupplier noise, int nights) {
        double[] logs =
                IntStream.range(0, nights)
                        .mapToDouble(
                                night ->
                                        Math.log(
                                                level.applyAsDouble(night)
                                                        * (1 + 0.02 * noise.getAsDouble())))
                        .toArray();
        return Course.of(logs, ALPHA, THRESHOLD);
    }

    private Course course(IntToDoubleFunction level) {
        return course(level, random::nextGaussian, NIGHTS);
    }

    private static double rate(String what, BooleanSupplier trial) {
        double rate =
                IntStream.range(0, TRIALS).filter(_ -> trial.getAsBoolean()).count()
                        / (double) TRIALS;
        if (System.getProperty("trials") != null) {
            System.out.printf("%s: %.1f%%%n", what, 100 * rate);
        }
        return rate;
    }

    private static boolean isStepNear(Move move, int night) {
        return !move.drift() && Math.abs(move.to() - night) <= 1;
    }

    private static boolean fails(Course course) {
        return course.loss(true, THRESHOLD).isPresent();
    }

    @Test
    void aStepOfSixPercentIsDatedToWithinOneNight() {
        for (double factor : new double[] {0.94, 1.06}) {
            BooleanSupplier dated =
                    () -> {
                        int night = 5 + random.nextInt(NIGHTS - 9);
                        Course course = course(n -> n < night ? 1 : factor);
                        return course.changes().size() == 1
                                && isStepNear(course.changes().getFirst(), night)
                                && course.loss(factor < 1, THRESHOLD).isPresent();
                    };
            assertThat(rate("step to " + factor + " dated and gated", dated))
                    .isGreaterThanOrEqualTo(0.9);
        }
    }

    /** An alarm is any change at all here, however far below the threshold. */
    @Test
    void flatHistoriesRaiseFewAlarms() {
        assertThat(rate("alarms, normal noise", () -> anyAlarm(random::nextGaussian)))
                .isLessThanOrEqualTo(0.05);
        DoubleSupplier skewed = () -> 5 * Math.exp(random.nextGaussian());
        assertThat(rate("alarms, skewed noise", () -> anyAlarm(skewed))).isLessThanOrEqualTo(0.05);
    }

    private boolean anyAlarm(DoubleSupplier noise) {
        return IntStream.range(0, FIGURES)
                .anyMatch(_ -> !course(_ -> 1, noise, NIGHTS).changes().isEmpty());
    }

    @Test
    void oneBadNightOrTwoAreNoChangeEvenAtTheEnd() {
        BooleanSupplier ignored =
                () -> {
                    int first =
                            random.nextBoolean()
                                    ? NIGHTS - 1 - random.nextInt(2)
                                    : random.nextInt(NIGHTS);
                    int length = 1 + random.nextInt(2);
                    Course course = course(n -> n >= first && n < first + length ? 0.7 : 1);
                    return course.changes().isEmpty()
                            && course.outliers().stream().anyMatch(night -> night.to() == first);
                };
        assertThat(rate("bad nights ignored", ignored)).isGreaterThanOrEqualTo(0.98);
    }

    @Test
    void aBadNightDoesNotHideAStep() {
        BooleanSupplier dated =
                () -> {
                    List<Move> changes = course(n -> n == 12 ? 0.3 : n < 40 ? 1 : 0.94).changes();
                    return changes.size() == 1 && isStepNear(changes.getFirst(), 40);
                };
        assertThat(rate("step beside an outlier dated", dated)).isGreaterThanOrEqualTo(0.9);
    }

    @Test
    void aDriftThatNoNightShowsIsFound() {
        IntToDoubleFunction slowly = night -> 1 - 0.001 * night;
        assertThat(rate("drift of 0.1% a night gated", () -> fails(course(slowly))))
                .isGreaterThanOrEqualTo(0.85);
        BooleanSupplier named =
                () -> {
                    Course course = course(night -> 1 - 0.002 * night);
                    return fails(course) && course.changes().stream().allMatch(Move::drift);
                };
        assertThat(rate("drift of 0.2% a night gated as a drift", named))
                .isGreaterThanOrEqualTo(0.85);
    }

    @Test
    void aRegressionThatWasPutRightIsFoundAndPasses() {
        BooleanSupplier both =
                () -> {
                    Course course = course(n -> n >= 30 && n < 35 ? 0.85 : 1);
                    List<Move> changes = course.changes();
                    return changes.size() == 2
                            && isStepNear(changes.get(0), 30)
                            && isStepNear(changes.get(1), 35)
                            && !fails(course);
                };
        assertThat(rate("five bad nights found and passed", both)).isGreaterThanOrEqualTo(0.95);
    }

    @Test
    void aLargeStepShowsOnItsThirdNightEvenInAShortHistory() {
        for (int nights : new int[] {8, NIGHTS}) {
            BooleanSupplier gated =
                    () ->
                            fails(
                                    course(
                                            n -> n < nights - 3 ? 1 : 0.7,
                                            random::nextGaussian,
                                            nights));
            assertThat(rate("30% gated on its third night of " + nights, gated))
                    .isGreaterThanOrEqualTo(0.9);
        }
    }

    @Test
    void aGainThatLastedIsTheNewStandardAndThreeLuckyNightsAreNot() {
        assertThat(fails(course(n -> n < 20 ? 1 : n < 40 ? 1.4 : 1.2, () -> 0, NIGHTS))).isTrue();
        assertThat(fails(course(n -> n >= 20 && n < 23 ? 1.4 : 1, () -> 0, NIGHTS))).isFalse();
        assertThat(course(_ -> 1.1, () -> 0, NIGHTS).changes()).isEmpty();
    }
}
