package org.jperftest.analysis.stats;

import org.jspecify.annotations.Nullable;

/**
 * A relative change.
 *
 * @param interval absent if a side has only one run
 */
public record RelativeChange(double change, @Nullable ConfidenceInterval interval) {
    /** The change that matters, unless the user names another. */
    public static final int USUAL_THRESHOLD_PERCENT = 5;

    /** Steady runs prove the tiniest change. Up to this, one within the threshold is "same". */
    private static final double NEGLIGIBLE = 0.01;

    /** Keeps a change of exactly the threshold from passing it by rounding. */
    private static final double ROUNDING = 1e-12;

    /** Whether the change is known to be more than noise. */
    public boolean isReal() {
        return interval != null && (interval.low() > 0 || interval.high() < 0);
    }

    public boolean exceeds(double threshold) {
        return Math.abs(change) > threshold + ROUNDING;
    }

    /** Whether it is no regression, and yet the runs are too few or too noisy to rule one out. */
    public boolean isUndecided(double threshold, boolean higherIsBetter) {
        ChangeVerdict verdict = verdict(threshold, higherIsBetter);
        if (interval == null) {
            return verdict != ChangeVerdict.WORSE;
        }
        return verdict == ChangeVerdict.INCONCLUSIVE
                && (higherIsBetter ? -interval.low() : interval.high()) > threshold;
    }

    public ChangeVerdict verdict(double threshold, boolean higherIsBetter) {
        boolean within =
                interval == null
                        ? !exceeds(threshold)
                        : interval.low() >= -threshold && interval.high() <= threshold;
        if (within && !(isReal() && exceeds(NEGLIGIBLE))) {
            return ChangeVerdict.SAME;
        }
        if (interval != null && !isReal()) {
            return ChangeVerdict.INCONCLUSIVE;
        }
        return (change > 0) == higherIsBetter ? ChangeVerdict.BETTER : ChangeVerdict.WORSE;
    }
}
