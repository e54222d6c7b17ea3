package org.jperftest.analysis.trend;

import java.util.ArrayList;
import java.util.List;
import org.apache.commons.math3.stat.StatUtils;

/**
 * A part of a series between two steps. It holds the level {@code first} up to {@code driftFrom},
 * moves in a straight line, and holds {@code last} from {@code driftTo}. Most do not drift at all.
 *
 * @param to exclusive, unlike {@code driftTo}
 * @param residual the sum of squares that it leaves unexplained
 */
record Stretch(
        int from, int to, int driftFrom, int driftTo, double first, double last, double residual) {
    /** A change that takes fewer nights is a step. */
    private static final int SHORTEST_DRIFT = 8;

    /** A drift's start or end is chosen among many, and so fits noise better than a level does. */
    private static final int PARAMETERS_OF_A_BEND = 2;

    /**
     * The stretches of a series whose levels have these bounds. Segmentation sees a drift as one
     * step or a few. Where a line explains them better by Schwarz's criterion, it takes their
     * place.
     */
    static List<Stretch> fit(double[] series, List<Integer> bounds) {
        var levels = new ArrayList<Stretch>();
        for (int i = 1; i < bounds.size(); i++) {
            levels.add(level(series, bounds.get(i - 1), bounds.get(i)));
        }
        return withDrifts(series, levels);
    }

    boolean drifts() {
        return driftTo > driftFrom;
    }

    double at(int index) {
        return drifts()
                ? first
                        + (last - first)
                                * Math.clamp(index - driftFrom, 0, driftTo - driftFrom)
                                / (driftTo - driftFrom)
                : first;
    }

    private static List<Stretch> withDrifts(double[] series, List<Stretch> levels) {
        double bestGain = 0;
        Stretch best = null;
        for (int start = 0; start < levels.size(); start++) {
            // Only steps in one direction can be one drift.
            for (int end = start + 1;
                    end < levels.size() && rises(levels, end) == rises(levels, start + 1);
                    end++) {
                List<Stretch> steps = levels.subList(start, end + 1);
                int from = steps.getFirst().from;
                int to = steps.getLast().to;
                double residual = steps.stream().mapToDouble(Stretch::residual).sum();
                // What a parameter must explain to be worth having.
                double price = Math.log(to - from) * residual / (to - from - steps.size());
                Stretch drift = bestDrift(series, from, to, price);
                double gain = residual + price * (2 * steps.size() - 1) - drift.cost(price);
                if (drift.drifts() && gain > bestGain) {
                    bestGain = gain;
                    best = drift;
                }
            }
        }
        if (best == null) {
            return levels;
        }
        Stretch drift = best;
        var stretches =
                new ArrayList<>(
                        withDrifts(
                                series,
                                levels.stream().filter(one -> one.to <= drift.from).toList()));
        stretches.add(drift);
        stretches.addAll(
                withDrifts(series, levels.stream().filter(one -> one.from >= drift.to).toList()));
        return stretches;
    }

    private static boolean rises(List<Stretch> levels, int index) {
        return levels.get(index).first > levels.get(index - 1).first;
    }

    private double cost(double price) {
        int bends = (driftFrom > from ? 1 : 0) + (driftTo < to - 1 ? 1 : 0);
        return residual + price * (drifts() ? 2 + PARAMETERS_OF_A_BEND * bends : 1);
    }

    private static Stretch level(double[] series, int from, int to) {
        double mean = StatUtils.mean(series, from, to - from);
        double residual = StatUtils.populationVariance(series, mean, from, to - from) * (to - from);
        return new Stretch(from, to, from, from, mean, mean, residual);
    }

    /** Least squares for every start and end, each in constant time from running sums. */
    private static Stretch bestDrift(double[] series, int from, int to, double price) {
        Stretch flat = level(series, from, to);
        Stretch best = flat;
        int n = to - from;
        // What lies after each index, as a sum of deviations from the mean.
        var after = new double[n];
        for (int i = n - 2; i >= 0; i--) {
            after[i] = after[i + 1] + series[from + i + 1] - flat.first;
        }
        for (int start = 0; start < n; start++) {
            // The regressor is the number of nights drifted so far. Each further night of drift
            // adds one to it at all later indices.
            double sum = 0;
            double squares = 0;
            double products = 0;
            for (int end = start + 1; end < n; end++) {
                int length = end - start;
                sum += n - end;
                squares += (2.0 * length - 1) * (n - end);
                products += after[end - 1];
                double slope = products / (squares - sum * sum / n);
                double first = flat.first - slope * sum / n;
                var drift =
                        new Stretch(
                                from,
                                to,
                                from + start,
                                from + end,
                                first,
                                first + slope * length,
                                flat.residual - slope * products);
                if (length >= SHORTEST_DRIFT && drift.cost(price) < best.cost(price)) {
                    best = drift;
                }
            }
        }
        return best;
    }
}
