package org.jperftest.verbs.shm;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jperftest.verbs.CompletionChannel;
import org.jperftest.verbs.VerbsException;

/** Waits for events in short sleeps: Java has no way to wake a thread of another process. */
final class ShmCompletionChannel extends ShmResource implements CompletionChannel {
    private static final long SHORTEST_SLEEP_NANOS = 20_000;
    private static final long LONGEST_SLEEP_NANOS = 1_000_000;

    private final List<ShmCompletionQueue> queues = new CopyOnWriteArrayList<>();

    ShmCompletionChannel(ShmDevice device) {
        super(device, "completion channel");
    }

    void attach(ShmCompletionQueue queue) {
        requireOpen();
        queues.add(queue);
    }

    void detach(ShmCompletionQueue queue) {
        queues.remove(queue);
    }

    @Override
    public boolean await(int timeoutMillis) {
        long start = System.nanoTime();
        while (true) {
            requireOpen();
            for (ShmCompletionQueue queue : queues) {
                if (queue.takeEvent()) {
                    return true;
                }
            }
            long waited = System.nanoTime() - start;
            if (waited >= TimeUnit.MILLISECONDS.toNanos(timeoutMillis)) {
                return false;
            }
            // The longer it has been quiet, the less a late answer matters.
            LockSupport.parkNanos(
                    Math.clamp(waited / 8, SHORTEST_SLEEP_NANOS, LONGEST_SLEEP_NANOS));
        }
    }

    @Override
    public void close() {
        if (!queues.isEmpty()) {
            throw new VerbsException(
                    "The completion channel is still in use.",
                    "close its completion queues first.");
        }
        closed = true;
        device.forget(this);
    }
}
