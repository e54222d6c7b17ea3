package org.jperftest.channel;

import java.time.Duration;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** Where a server waits for side channels. */
public interface LinkListener extends Resource {
    int port();

    /** The next connection, or null if none came in time. */
    @Nullable Link accept(Duration wait);

    /** How many connections may wait for their greeting at once. */
    int mostPending();
}
