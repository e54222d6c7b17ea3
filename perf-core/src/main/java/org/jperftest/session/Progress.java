package org.jperftest.session;

import java.util.function.Supplier;
import org.jperftest.engine.RunLimit;
import org.jperftest.engine.SizeRun;
import org.jperftest.result.Problem;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Plan;

/** Where a session stands. Its own thread writes this, and any other may read it. */
final class Progress {
    private volatile Supplier<Observer.Status> status = between(Problem.Phase.GREETING);

    Observer.Status status() {
        return status.get();
    }

    Problem.Phase phase() {
        return status().phase();
    }

    void enter(Problem.Phase phase) {
        status = between(phase);
    }

    /** Says that a run begins. */
    void enter(Plan plan, SizeRun size, RunLimit limit) {
        Problem.Phase phase =
                limit.isMeasured() ? Problem.Phase.MEASUREMENT : Problem.Phase.UNMEASURED_RUN;
        long streams =
                plan.queues().queuePairs() * (plan.bidirectional() && plan.receives() ? 2L : 1L);
        long movedBefore = size.moved();
        long start = System.nanoTime();
        status =
                () -> {
                    long messages = size.moved() - movedBefore;
                    double nanos = (double) (System.nanoTime() - start);
                    double fraction =
                            Math.max(
                                    nanos / (double) limit.nanos(),
                                    (double) messages / streams / limit.messages());
                    return new Observer.Status(
                            phase, size.messageBytes(), messages, nanos / 1e9, fraction);
                };
    }

    private static Supplier<Observer.Status> between(Problem.Phase phase) {
        return () -> new Observer.Status(phase, 0, 0, 0, 0);
    }
}
