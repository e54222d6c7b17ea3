package org.jperftest.recipes.copy;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** Reads or writes chunks in order on a thread of its own, so that disk and network overlap. */
final class DiskWorker implements Resource {
    private final Thread thread;
    private final AtomicLong done = new AtomicLong();
    private volatile long allowed;
    private volatile boolean closed;
    private volatile @Nullable Failure failure;

    DiskWorker(LongConsumer work) {
        Thread network = Thread.currentThread();
        thread = Thread.ofPlatform().daemon().name("copy-disk").start(() -> run(work, network));
    }

    /** Lets it work on the chunks below this number. */
    void allow(long chunks) {
        if (chunks > allowed) {
            allowed = chunks;
            LockSupport.unpark(thread);
        }
    }

    /** The chunks finished. Throws what stopped the work, if anything did. */
    long done() {
        Failure stopped = failure;
        if (stopped != null) {
            throw stopped;
        }
        return done.get();
    }

    private void run(LongConsumer work, Thread network) {
        try {
            while (!closed) {
                if (done.get() < allowed) {
                    work.accept(done.get());
                    done.incrementAndGet();
                    LockSupport.unpark(network);
                } else {
                    LockSupport.park();
                }
            }
        } catch (RuntimeException | Error e) {
            failure = Failure.of(e);
        }
    }

    /** Waits for the chunk that is being read or written, since its slot is freed next. */
    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
