package org.jperftest.session;

import org.jperftest.result.Measurement;

/** Hears of a session as it goes, on the session's thread. */
public interface Observer {
    Observer NONE = new Observer() {};

    /** The queue pairs are connected. */
    default void connected(Setup setup) {}

    /** The runs of a message size are about to start. */
    default void starting(int messageBytes) {}

    /** A row is ready; the samples are there if -H or -U asked for them. */
    default void measured(Measurement measurement, long[] samples) {}

    /** Something that the user should know, and that does not stop the run. */
    default void notice(String text) {}
}
