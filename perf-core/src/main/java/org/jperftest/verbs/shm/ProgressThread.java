package org.jperftest.verbs.shm;

import java.util.Collection;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.VerbsException;

/**
 * A device's one thread. It notices dead peers, so that posting needs no system call, and moves
 * waiting sends whose poster does not poll.
 */
final class ProgressThread implements Resource {
    private static final long PERIOD_MILLIS = 50;

    private final CountDownLatch stop = new CountDownLatch(1);
    private final PeerMappings mappings;
    private final Collection<ShmQueuePair> queuePairs;
    private final Thread thread;

    ProgressThread(PeerMappings mappings, Collection<ShmQueuePair> queuePairs) {
        this.mappings = mappings;
        this.queuePairs = queuePairs;
        thread = Thread.ofPlatform().daemon().name("shm0-progress").start(this::run);
    }

    private void run() {
        try {
            while (!stop.await(PERIOD_MILLIS, TimeUnit.MILLISECONDS)) {
                mappings.dropClosed();
                mappings.dropOrphans();
                queuePairs.forEach(ProgressThread::makeProgress);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void makeProgress(ShmQueuePair queuePair) {
        try {
            queuePair.makeProgress();
        } catch (VerbsException unmappable) {
            // The request stays first in its queue, so its poster meets this at the next poll.
        }
    }

    @Override
    public void close() {
        stop.countDown();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
