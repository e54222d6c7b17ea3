package org.jperftest.session;

import java.util.function.BooleanSupplier;
import org.jperftest.channel.Greeting;
import org.jperftest.channel.Link;

/** Runs the tests of clients that ask for a new JVM, which {@code jperftest serve} offers. */
public interface FreshServers {
    /**
     * Returns once the test has ended. It throws only before it has relayed anything, so that the
     * client can still be told why.
     *
     * @param beforeTeardown to be run once the verdict is known
     */
    void run(Link link, Greeting client, BooleanSupplier stopping, Runnable beforeTeardown);
}
