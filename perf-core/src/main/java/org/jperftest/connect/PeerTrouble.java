package org.jperftest.connect;

import java.time.Duration;
import org.jperftest.result.Problem;

/** The failures that a side channel reports of its peer. */
public final class PeerTrouble {
    static final String SAME_FLAGS =
            "run the same tool on both ends, with the same -s, -n, -a, -b, -q, -c, -D, -R, -z and"
                    + " --reversed, and with -x on both or neither";

    private PeerTrouble() {}

    static Failure closed() {
        return Failure.of(
                Problem.Kind.PEER_LOST,
                "The peer closed the connection.",
                "look at its output: it was killed or has ended. With a stock peer, "
                        + SAME_FLAGS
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

    /** The peer sent something that is no part of the protocol. */
    public static Failure garbled(String what) {
        return Failure.of(
                Problem.Kind.PROTOCOL,
                "The peer sent " + what + ".",
                "check that the port belongs to jperftest or perftest, and " + SAME_FLAGS + ".");
    }

    /** A peer's words, without the control characters that would act on a terminal. */
    public static String printable(String text) {
        return text.replaceAll("[\\p{Cc}&&[^\\n]]", "?");
    }
}
