package org.jperftest.connect;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jperftest.result.Problem;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** Where a server waits for side channels. */
public interface LinkListener extends Resource {
    int port();

    /** The next client, or null if none came in time. */
    @Nullable Link accept(Duration wait);

    /** Waits for a client without limit. */
    default Link accept(BooleanSupplier interrupted) {
        while (!interrupted.getAsBoolean()) {
            Link link = accept(Duration.ofMillis(100));
            if (link != null) {
                return link;
            }
        }
        throw Failure.of(
                Problem.Kind.INTERRUPTED,
                "Interrupted before a client came.",
                "start a client while the server waits.");
    }
}
