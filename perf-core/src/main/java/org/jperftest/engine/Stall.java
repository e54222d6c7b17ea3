package org.jperftest.engine;

import java.time.Duration;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;

/** Nothing completed for the length of the timeout. */
public final class Stall extends Failure {
    Stall(Duration timeout) {
        super(
                Problem.Kind.STALL,
                "No message has got through for " + timeout.toMillis() / 1000.0 + " s.",
                "check that the peer still runs the same test and that the two GIDs can reach each"
                    + " other (-x); on a slow path raise --timeout. On UC and UD, a latency test"
                    + " cannot go on after a loss.");
    }
}
