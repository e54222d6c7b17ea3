package org.jperftest.analysis.trend;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.StatUtils;

/**
 * Finds where a series changes its level, by circular binary segmentation: the part whose mean
 * differs most from the rest is cut out if it passes a permutation test, and the search goes on in
 * each piece.
 */
final class Segmentation {
    /** A level must last this long. Anything shorter is an outlier. */
    static final int SHORTEST_LEVEL = 3;

    private static final int SHUFFLES = 2000;

    /** The share of the false alarms that single cuts may raise. Excursions get the rest. */
    private static final double SHARE_OF_CUTS = 0.8;

    /**
     * The part that differs most from the rest of some values.
     *
     * @param explained the sum of squares that the two means account for
     * @param candidates how many parts were tried
     */
    private record Part(int from, int to, double explained, int candidates) {}

    private final double[] logs;
    private final List<Integer> kept;
    private final double[] series;
    private final double alpha;
    private final List<Integer> bounds = new ArrayList<>();

    /** Seeded, so that one history always gets one answer. */
    private final SplittableRandom random = new SplittableRandom(1);

    private Segmentation(double[] logs, List<Integer> kept, double alpha) {
        this.logs = logs;
        this.kept = kept;
        this.series = kept.stream().mapToDouble(night -> logs[night]).toArray();
        this.alpha = alpha;
    }

    /**
     * Where each level begins, as an index into {@code kept}, and last that list's size.
     *
     * @param kept the indices of the nights that are no outliers
     * @param alpha the chance allowed of finding a change in mere noise
     */
    static List<Integer> bounds(double[] logs, List<Integer> kept, double alpha) {
        var search = new Segmentation(logs, kept, alpha);
        search.divide(0, kept.size());
        search.bounds.add(kept.size());
        search.revise();
        return search.bounds;
    }

    private void divide(int from, int to) {
        Optional<Part> found =
                real(from, to, Segmentation::bestCut, alpha * SHARE_OF_CUTS)
                        .or(
                                () ->
                                        real(
                                                from,
                                                to,
                                                Segmentation::bestExcursion,
                                                alpha * (1 - SHARE_OF_CUTS)));
        if (found.isEmpty()) {
            bounds.add(from);
            return;
        }
        Part part = found.get();
        if (part.from() > 0) {
            divide(from, from + part.from());
        }
        divide(from + part.from(), from + part.to());
        divide(from + part.to(), to);
    }

    /** A cut that was placed among several changes may be off, or needless. Its neighbours tell. */
    private void revise() {
        for (int i = 1; i < bounds.size() - 1; i++) {
            int from = bounds.get(i - 1);
            double[] values = Arrays.copyOfRange(series, from, bounds.get(i + 1));
            Part cut = bestCut(values);
            if (passesStudent(values, new Part(0, cut.to(), cut.explained(), 1), alpha)) {
                bounds.set(i, from + cut.to());
            } else {
                bounds.remove(/* index */ i--);
            }
        }
    }

    /**
     * Student's test is cheap and reaches any level, even with few nights, but trusts the noise to
     * be normal. The shuffles trust nothing, but cannot go below one in their number. Both must
     * agree.
     */
    private Optional<Part> real(int from, int to, Function<double[], Part> search, double level) {
        double[] values = Arrays.copyOfRange(series, from, to);
        Part part = search.apply(values);
        if (!passesStudent(values, part, level)) {
            return Optional.empty();
        }
        // Where outliers are common, three will meet by chance and survive the filter. So the
        // shuffles get the others back, though no larger than the values that were kept.
        double low = StatUtils.min(values);
        double high = StatUtils.max(values);
        double[] shuffled =
                Arrays.stream(logs, kept.get(from), kept.get(to - 1) + 1)
                        .map(value -> Math.clamp(value, low, high))
                        .toArray();
        int mayBeat = Math.max(0, (int) (level * SHUFFLES) - 1);
        for (int round = 1; round < SHUFFLES; round++) {
            shuffle(shuffled);
            // A tie is the same nights on each side in another order, which a short history has.
            if (search.apply(shuffled).explained() > part.explained() * (1 + 1e-9)
                    && --mayBeat < 0) {
                return Optional.empty();
            }
        }
        return Optional.of(part);
    }

    /** With Bonferroni's correction for the parts that were tried. */
    private static boolean passesStudent(double[] values, Part part, double level) {
        // Rounding leaves this much of a difference between equal values.
        if (part.explained() < 1e-18) {
            return false;
        }
        int freedom = values.length - 2;
        double unexplained = StatUtils.variance(values) * (values.length - 1) - part.explained();
        double t = Math.sqrt(part.explained() / Math.max(unexplained / freedom, 1e-24));
        return 2 * new TDistribution(null, freedom).cumulativeProbability(-t) * part.candidates()
                <= level;
    }

    /** The best part that starts with the values. */
    private static Part bestCut(double[] values) {
        int n = values.length;
        double[] sums = centredSums(values);
        int best = 0;
        double most = 0;
        for (int length = SHORTEST_LEVEL; length <= n - SHORTEST_LEVEL; length++) {
            double explained = explained(sums[length], length, n);
            if (explained > most) {
                most = explained;
                best = length;
            }
        }
        return new Part(0, best, most, n - 2 * SHORTEST_LEVEL + 1);
    }

    /**
     * The best part in the middle, such as a regression that was put right. Lengths grow by a
     * quarter, which keeps the shuffles fast; {@link #revise} then finds the exact ends.
     */
    private static Part bestExcursion(double[] values) {
        int n = values.length;
        double[] sums = centredSums(values);
        var best = new Part(0, 0, 0, 0);
        int candidates = 0;
        for (int length = SHORTEST_LEVEL;
                length <= n - 2 * SHORTEST_LEVEL;
                length += 1 + length / 4) {
            int start = 0;
            double largest = 0;
            for (int from = SHORTEST_LEVEL; from + length <= n - SHORTEST_LEVEL; from++) {
                double sum = Math.abs(sums[from + length] - sums[from]);
                if (sum > largest) {
                    largest = sum;
                    start = from;
                }
                candidates++;
            }
            if (explained(largest, length, n) > best.explained()) {
                best = new Part(start, start + length, explained(largest, length, n), 0);
            }
        }
        return new Part(best.from(), best.to(), best.explained(), candidates);
    }

    private static double explained(double centredSum, int length, int n) {
        return centredSum * centredSum * n / ((double) length * (n - length));
    }

    /** At each index, the sum of the deviations from the mean before it. */
    private static double[] centredSums(double[] values) {
        double mean = StatUtils.sum(values) / values.length;
        var sums = new double[values.length + 1];
        for (int i = 0; i < values.length; i++) {
            sums[i + 1] = sums[i] + (values[i] - mean);
        }
        return sums;
    }

    private void shuffle(double[] values) {
        for (int i = values.length - 1; i > 0; i--) {
            int other = random.nextInt(i + 1);
            double kept = values[i];
            values[i] = values[other];
            values[other] = kept;
        }
    }
}
