package org.jperftest.channel;

import org.jperftest.verbs.Resource;

/** What perftest's protocol needs of a side channel, whoever the peer is. */
public interface Channel extends Resource {
    /** Whether this end called the other. It speaks first in an exchange. */
    boolean isClient();

    /** Trades one message for the peer's. */
    byte[] exchange(byte[] mine);

    /** Throws if the peer is known to have failed or gone. Makes no system call. */
    void check();

    /** Whether a user has asked for the run to end early. */
    boolean stopRequested();
}
