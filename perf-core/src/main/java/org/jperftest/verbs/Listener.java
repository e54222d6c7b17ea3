package org.jperftest.verbs;

import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Waits for connection requests. The connections that it handed out outlive it. */
public interface Listener extends Resource {
    InetSocketAddress address();

    /** The next request, to accept or to close; null if none came in time. */
    @Nullable Connection next(Duration timeout);
}
