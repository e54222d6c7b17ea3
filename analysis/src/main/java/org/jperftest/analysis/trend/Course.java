package org.jperftest.analysis.trend;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;

/**
 * What the logarithms of one figure did over its nights: its outliers, steps and drifts. Nights go
 * by their index.
 *
 * @param noise the standard deviation from night to night
 * @param fitted the level of each night, and NaN for an outlier
 * @param outliers the nights that stand alone
 */
public record Course(double noise, List<Double> fitted, List<Move> outliers, List<Move> changes) {
    public static final int FEWEST_NIGHTS = 2 * Segmentation.SHORTEST_LEVEL;

    /** A median of this many follows a step that lasts, and ignores one that does not. */
    private static final int WINDOW = 2 * Segmentation.SHORTEST_LEVEL - 1;

    private static final double OUTLIER_DEVIATIONS = 4.5;

    /** The median distance of two normal values, in standard deviations. */
    private static final double MEDIAN_DISTANCE = 0.6745 * Math.sqrt(2);

    /** A loss is measured only from a level that lasted this long, not from three lucky nights. */
    private static final int NIGHTS_OF_A_BASELINE = 7;

    /**
     * A change from one level to another.
     *
     * @param from the last night at the old level
     * @param to the first night at the new one
     */
    public record Move(int from, int to, double before, double after, boolean drift) {
        /** -0.08 is 8% less. */
        public double change() {
            return Math.expm1(after - before);
        }

        boolean isWorse(boolean higherIsBetter) {
            return (after < before) == higherIsBetter;
        }

        public boolean exceeds(double threshold) {
            return Math.abs(change()) > threshold;
        }
    }

    /**
     * Finds it.
     *
     * @param alpha the chance allowed of finding a change in mere noise
     * @param threshold no night within this of its neighbours is an outlier
     */
    public static Course of(double[] logs, double alpha, double threshold) {
        double noise = noise(logs);
        var outliers = new ArrayList<Move>();
        var kept = new ArrayList<Integer>();
        for (int night = 0; night < logs.length; night++) {
            // Hampel's filter.
            var distance = new Move(night, night, localMedian(logs, night), logs[night], false);
            if (logs.length >= WINDOW
                    && distance.exceeds(threshold)
                    && Math.abs(distance.after - distance.before) > OUTLIER_DEVIATIONS * noise) {
                outliers.add(distance);
            } else {
                kept.add(night);
            }
        }
        double[] series = kept.stream().mapToDouble(night -> logs[night]).toArray();
        var fitted = new Double[logs.length];
        Arrays.fill(fitted, Double.NaN);
        var changes = new ArrayList<Move>();
        Stretch previous = null;
        for (Stretch stretch : Stretch.fit(series, Segmentation.bounds(logs, kept, alpha))) {
            if (previous != null) {
                changes.add(
                        new Move(
                                kept.get(stretch.from() - 1),
                                kept.get(stretch.from()),
                                previous.last(),
                                stretch.first(),
                                false));
            }
            if (stretch.drifts()) {
                changes.add(
                        new Move(
                                kept.get(stretch.driftFrom()),
                                kept.get(stretch.driftTo()),
                                stretch.first(),
                                stretch.last(),
                                true));
            }
            for (int i = stretch.from(); i < stretch.to(); i++) {
                fitted[kept.get(i)] = stretch.at(i);
            }
            previous = stretch;
        }
        return new Course(noise, List.of(fitted), outliers, changes);
    }

    /**
     * The change from the best level that the figure has held to today's, if today's is worse by
     * more than the threshold and than noise.
     */
    public Optional<Move> loss(boolean higherIsBetter, double threshold) {
        Move worst = null;
        for (int i = 0; i < changes.size(); i++) {
            Move leaving = changes.get(i);
            Move latest = changes.getLast();
            var way = new Move(leaving.from, latest.to, leaving.before, latest.after, false);
            int nightsThen =
                    (leaving.drift ? leaving.to : leaving.from)
                            + 1
                            - (i == 0 ? 0 : levelBegan(changes.get(i - 1)));
            int nightsNow = fitted.size() - levelBegan(latest);
            // The last change has passed its test. Levels further apart have had none.
            boolean real =
                    leaving.equals(latest)
                            || Math.abs(way.after - way.before)
                                    > 3 * noise * Math.sqrt(1.0 / nightsThen + 1.0 / nightsNow);
            if ((i == 0 || nightsThen >= NIGHTS_OF_A_BASELINE)
                    && real
                    && way.isWorse(higherIsBetter)
                    && way.exceeds(threshold)
                    && (worst == null || Math.abs(way.change()) > Math.abs(worst.change()))) {
                worst = way;
            }
        }
        return Optional.ofNullable(worst);
    }

    /** A drift's level rests on all its nights. */
    private static int levelBegan(Move move) {
        return move.drift ? move.from : move.to;
    }

    /** From the distances of neighbours, on which steps and outliers have little effect. */
    private static double noise(double[] logs) {
        double[] distances =
                IntStream.range(1, logs.length)
                        .mapToDouble(i -> Math.abs(logs[i] - logs[i - 1]))
                        .toArray();
        return distances.length == 0 ? 0 : StatUtils.percentile(distances, 50) / MEDIAN_DISTANCE;
    }

    private static double localMedian(double[] logs, int night) {
        int length = Math.min(WINDOW, logs.length);
        return StatUtils.percentile(
                logs, Math.clamp(night - WINDOW / 2, 0, logs.length - length), length, 50);
    }
}
