package org.jperftest.host;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jperftest.result.Failure;

/** For work that a virtual thread must not do on its carrier, such as spinning or pinning. */
public final class PlatformThread {
    private PlatformThread() {}

    /** Runs the task on the calling thread, or if that is virtual on a new one of this name. */
    public static <T> T call(String name, Supplier<T> task) {
        if (!Thread.currentThread().isVirtual()) {
            return task.get();
        }
        try {
            return CompletableFuture.supplyAsync(
                            task, Thread.ofPlatform().daemon().name(name)::start)
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException thrown
                    ? thrown
                    : Failure.of(requireNonNull(e.getCause()));
        }
    }
}
