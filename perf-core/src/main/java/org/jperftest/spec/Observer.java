package org.jperftest.spec;

import java.util.function.Supplier;
import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.result.Interval;
import org.jperftest.result.Measurement;
import org.jperftest.result.Problem;
import org.jspecify.annotations.Nullable;

/** Hears of a session as it goes, on the session's thread. */
public interface Observer {
    Observer NONE = new Observer() {};

    /**
     * Where measured latency samples go besides the histogram, if anywhere. Asked once, at the
     * start.
     */
    default @Nullable SingleWriterRecorder recorder() {
        return null;
    }

    /** A server for one client has begun to listen. */
    default void listening(int port) {}

    /**
     * Where a session stands.
     *
     * @param messageBytes of the run under way; 0 between runs, and then so is the rest
     * @param fraction how much of that run is done, from 0 to 1
     */
    record Status(
            Problem.Phase phase,
            int messageBytes,
            long messages,
            double seconds,
            double fraction) {}

    /** A peer has answered. Any thread may ask for the status from now on. */
    default void following(Supplier<Status> status) {}

    /** The queue pairs are connected. */
    default void connected(Setup setup) {}

    /** The runs of a message size are about to start. */
    default void starting(int messageBytes) {}

    /** A row is ready; the samples are there if -H or -U asked for them. */
    default void measured(Measurement measurement, long[] samples) {}

    /** An interval of {@code --interval} has ended. Unlike the others, this comes on any thread. */
    default void sampled(Interval interval) {}

    /** Something that the user should know, and that does not stop the run. */
    default void notice(String text) {}

    /** The verdict is known, and only the teardown is left. */
    default void ended() {}
}
