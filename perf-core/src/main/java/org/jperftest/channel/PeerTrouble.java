package org.jperftest.channel;

import java.time.Duration;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;

/** The failures that a side channel reports of its peer. */
final class PeerTrouble {

    private PeerTrouble() {}

    static Failure closed() {
        return Failure.of(
                Problem.Kind.PEER_LOST,
                "The peer closed the connection.",
                "look at its output: it was killed or has ended. With a stock peer, "
                        + Failure.SAME_FLAGS
                        + ".");
    }

    static Failure silent(Duration timeout) {
        return Failure.of(
                Problem.Kind.PEER_LOST,
                "The peer has been silent for " + timeout.toMillis() / 1000.0 + " s.",
                "check that it still runs and can be reached, or raise --timeout.");
    }

    /** The peer's next message has not come, though its heartbeats may have. */
    static Failure overdue(Duration limit) {
        return Failure.of(
                Problem.Kind.PEER_LOST,
                "The peer has been silent for "
                        + limit.toMillis() / 1000.0
                        + " s, heartbeats aside.",
                "check that it still runs and is not stuck, or raise --timeout.");
    }
}
