package org.jperftest.analysis.stats;

import java.util.Arrays;
import java.util.Collection;

/**
 * Contrasts that are judged together by Holm's method, so that there is at most a 5% chance that
 * any of them is called real when it is noise.
 */
public final class Family {
    /** The most runs a side that anyone is asked for. */
    public static final int MOST_RUNS = 1000;

    private final double[] ascendingPValues;
    private final int real;

    public Family(Collection<Contrast> members) {
        ascendingPValues =
                members.stream()
                        .filter(Contrast::isTestable)
                        .mapToDouble(Contrast::pValue)
                        .sorted()
                        .toArray();
        int rank = 0;
        while (rank < ascendingPValues.length && ascendingPValues[rank] <= level(rank)) {
            rank++;
        }
        real = rank;
    }

    /**
     * Judges one member. Its interval has the level of the step at which the method decided it, and
     * so leaves out zero exactly when the difference is real.
     */
    public RelativeChange judge(Contrast member) {
        if (!member.isTestable()) {
            return new RelativeChange(member.change(), null);
        }
        double pValue = member.pValue();
        long rank = Arrays.stream(ascendingPValues, 0, real).filter(p -> p < pValue).count();
        return new RelativeChange(member.change(), member.interval(level((int) rank)));
    }

    /**
     * The runs a side at which a member would no longer be undecided, if its change and its noise
     * stayed as they are. More than {@link #MOST_RUNS} stands for any higher number.
     */
    public int runsToDecide(Contrast member, double threshold, boolean higherIsBetter) {
        double alpha = level(Math.min(real, ascendingPValues.length - 1));
        int runs = Math.min(member.from().runs(), member.to().runs());
        RelativeChange expected;
        do {
            runs += 1 + runs / 20; // The noise is itself an estimate, so 5% steps are fine enough.
            expected = new RelativeChange(member.change(), member.withRuns(runs).interval(alpha));
        } while (runs <= MOST_RUNS && expected.isUndecided(threshold, higherIsBetter));
        return runs;
    }

    private double level(int rank) {
        return LogSample.ALPHA / (ascendingPValues.length - rank);
    }
}
