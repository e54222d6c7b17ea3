package org.jperftest.session;

import java.util.function.Supplier;
import org.jperftest.engine.RunLimit;
import org.jperftest.engine.SizeRun;
import org.jperftest.result.Problem;
import org.jperftest.result.Tally;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jspecify.annotations.Nullable;

/** Where a session stands. Its own thread writes this, and any other may read it. */
public final class Progress {
    private volatile Problem.Phase phase = Problem.Phase.GREETING;
    private volatile Supplier<Tally> counts = () -> Tally.EMPTY;
    private volatile Runnable askPeer = () -> {};
    private volatile @Nullable Run run;

    /** A run that is under way. */
    public record Run(
            SizeRun trial, RunLimit quota, long streams, long movedBefore, long startedAt) {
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
        return phase.words();
    }

    Problem.Phase currentPhase() {
        return phase;
    }

    /**
     * All that both ends have checked so far. The peer's part of the run under way is up to half a
     * second old.
     */
    public Tally counts() {
        return counts.get();
    }

    /** The same, with the peer's part as it is now if the peer answers. For one thread only. */
    Tally currentCounts() {
        askPeer.run();
        return counts();
    }

    void countWith(Runnable askPeer, Supplier<Tally> counts) {
        this.askPeer = askPeer;
        this.counts = counts;
    }

    public @Nullable Run run() {
        return run;
    }

    void enter(Problem.Phase phase) {
        this.phase = phase;
        run = null;
    }

    void enter(Plan plan, SizeRun trial, RunLimit quota) {
        phase = quota.measured() ? Problem.Phase.MEASUREMENT : Problem.Phase.UNMEASURED_RUN;
        long streams =
                plan.get(Flags.QUEUE_PAIRS)
                        * (plan.get(Flags.BIDIRECTIONAL) && plan.hasSink() ? 2L : 1L);
        run = new Run(trial, quota, streams, trial.moved(), System.nanoTime());
    }
}
