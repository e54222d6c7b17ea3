package org.jperftest.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.verbs.CompletionStatus.SUCCESS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A copy of one completion. */
public record Polled(
        long id,
        CompletionStatus status,
        int queuePair,
        int bytes,
        Optional<Integer> immediate,
        boolean announcesWrite,
        int source) {
    /** Long enough for an emulated processor on a busy host. */
    public static final Duration DEADLINE = Duration.ofSeconds(60);

    private static final Duration QUIET = Duration.ofMillis(60);

    /** Polls until there are this many, and fails if a batch brings more. */
    public static List<Polled> from(CompletionQueue queue, int count) {
        var all = new ArrayList<Polled>();
        await(count + " completions", () -> collect(queue, all) >= count);
        assertThat(all).hasSize(count);
        return all;
    }

    public static Polled from(CompletionQueue queue) {
        return from(queue, 1).getFirst();
    }

    /** Fails if one of the queues reports anything for a while. */
    static void none(CompletionQueue... queues) {
        var all = new ArrayList<Polled>();
        for (long start = System.nanoTime(); System.nanoTime() - start < QUIET.toNanos(); ) {
            for (CompletionQueue queue : queues) {
                collect(queue, all);
            }
            LockSupport.parkNanos(1_000_000);
        }
        assertThat(all).isEmpty();
    }

    public static void await(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > DEADLINE.toNanos()) {
                throw new AssertionError("Waited in vain for " + what);
            }
            LockSupport.parkNanos(50_000);
        }
    }

    /** Polls once, and returns the list's new size. */
    public static int collect(CompletionQueue queue, List<Polled> into) {
        for (int i = 0, count = queue.poll(); i < count; i++) {
            assertThat(queue.succeeded(i)).isEqualTo(queue.status(i) == SUCCESS);
            into.add(
                    new Polled(
                            queue.id(i),
                            queue.status(i),
                            queue.queuePair(i),
                            queue.byteCount(i),
                            queue.hasImmediate(i)
                                    ? Optional.of(queue.immediate(i))
                                    : Optional.empty(),
                            queue.announcesWrite(i),
                            queue.sourceQueuePair(i)));
        }
        return into.size();
    }

    public Polled expect(long expectedId, CompletionStatus... anyOf) {
        assertThat(status).as("status of request %d", id).isIn((Object[]) anyOf);
        assertThat(id).isEqualTo(expectedId);
        return this;
    }
}
