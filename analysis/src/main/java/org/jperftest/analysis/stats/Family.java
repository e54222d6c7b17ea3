package org.jperftest.analysis.stats;

import java.util.Arrays;
import java.util.Collection;

/**
 * Contrasts that are judged together by Holm's method, so that there is at most a 5% chance that
 * any of them is called real when it is noise.
 */
public final class Family {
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
    public Finding judge(Contrast member) {
        if (!member.isTestable()) {
            return new Finding(member.change(), null);
        }
        double pValue = member.pValue();
        long rank = Arrays.stream(ascendingPValues, 0, real).filter(p -> p < pValue).count();
        return new Finding(member.change(), member.interval(level((int) rank)));
    }

    private double level(int rank) {
        return LogSample.ALPHA / (ascendingPValues.length - rank);
    }
}
