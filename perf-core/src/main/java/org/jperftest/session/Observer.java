package org.jperftest.session;

import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.result.Interval;
import org.jperftest.result.Measurement;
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

    /** A peer has answered. Any thread may read {@code progress} from now on. */
    default void following(Progress progress) {}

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
}
