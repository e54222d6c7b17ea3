package org.jperftest.session;

import org.jperftest.measure.Quota;
import org.jperftest.measure.Trial;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Plan;
import org.jspecify.annotations.Nullable;

/** Where a session stands. Its own thread writes this, and any other may read it. */
public final class Progress {
    private volatile String phase = "the greeting";
    private volatile @Nullable Run run;

    /** A run that is under way. */
    public record Run(Trial trial, Quota quota, long streams, long movedBefore, long startedAt) {
        public int messageBytes() {
            return trial.messageBytes();
        }

        public long messages() {
            return trial.moved() - movedBefore;
        }

        public double seconds() {
            return (System.nanoTime() - startedAt) / 1e9;
        }

        /** From 0 to 1. */
        public double fraction() {
            return Math.max(
                    seconds() * 1e9 / quota.nanos(),
                    (double) messages() / streams / quota.messages());
        }
    }

    /** In words that can follow "during". */
    public String phase() {
        return phase;
    }

    public @Nullable Run run() {
        return run;
    }

    void enter(String phase) {
        this.phase = phase;
        run = null;
    }

    void enter(Plan plan, Trial trial, Quota quota) {
        phase = quota.measured() ? "the measurement" : "an unmeasured run";
        long streams =
                plan.get(Flags.QUEUE_PAIRS)
                        * (plan.get(Flags.BIDIRECTIONAL) && plan.hasSink() ? 2L : 1L);
        run = new Run(trial, quota, streams, trial.moved(), System.nanoTime());
    }
}
