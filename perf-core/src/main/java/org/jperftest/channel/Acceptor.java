package org.jperftest.channel;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * The accept loop of every server. Each connection gets a thread, so a silent one delays no other.
 * A connection is pending until its handler admits it. The pending ones are limited in number, and
 * an old one is dropped to make room for a new one, so they cannot keep a real peer out.
 *
 * @param <C> the connection, which its handler must close
 */
public final class Acceptor<C extends Resource> {
    /** The limit over rdma_cm, where each connection holds a queue pair and pinned memory. */
    public static final int MOST_PENDING_OVER_CM = 32;

    public static final int MOST_PENDING_OVER_TCP = 256;

    /** No connection is dropped sooner, so a real peer can speak even in a flood of others. */
    private static final long GRACE_NANOS = 500_000_000;

    private static final Duration WAIT = Duration.ofMillis(200);
    private static final Duration SHORT_WAIT = Duration.ofMillis(2);

    private final Function<Duration, @Nullable C> listener;
    private final int mostPending;
    private final Thread.Builder threads;
    private final BiConsumer<C, Ticket> handler;

    // The pending connections before and after their greeting, oldest first.
    private final SequencedSet<Ticket> silent = new LinkedHashSet<>();
    private final SequencedSet<Ticket> greeted = new LinkedHashSet<>();
    private final Set<Ticket> running = ConcurrentHashMap.newKeySet();

    /** Through this a handler admits its connection, or learns that it was dropped. */
    public static final class Ticket {
        private final long since = System.nanoTime();
        private final Acceptor<?> acceptor;
        private final Thread thread;
        private volatile boolean dropped;
        private volatile Runnable sever = () -> {};

        private <C extends Resource> Ticket(Acceptor<C> acceptor, C connection) {
            this.acceptor = acceptor;
            thread = acceptor.threads.unstarted(() -> acceptor.handle(connection, this));
        }

        /** Says how to wake the handler when the connection is dropped. */
        void onDrop(Runnable sever) {
            this.sever = sever;
            if (dropped) {
                sever.run();
            }
        }

        /** From now on a flood of silent connections does not push this one out. */
        void markGreeted() {
            synchronized (acceptor) {
                if (acceptor.silent.remove(this)) {
                    acceptor.greeted.add(this);
                }
            }
        }

        /** Ends the pending state. Returns false if the connection was dropped first. */
        public boolean admit() {
            synchronized (acceptor) {
                acceptor.forget(this);
                return !dropped;
            }
        }

        public boolean isDropped() {
            return dropped;
        }

        private void drop() {
            acceptor.forget(this);
            dropped = true;
            sever.run();
        }
    }

    /**
     * @param listener yields the next connection, or null if none came in that time
     */
    public Acceptor(
            Function<Duration, @Nullable C> listener,
            int mostPending,
            Thread.Builder threads,
            BiConsumer<C, Ticket> handler) {
        this.listener = listener;
        this.mostPending = mostPending;
        this.threads = threads;
        this.handler = handler;
    }

    /**
     * Accepts on this thread until told to stop, and then drops what is pending.
     *
     * @param trouble hears why a connection could not be taken, and may end the loop by throwing
     */
    public void runUntil(BooleanSupplier stop, Consumer<Failure> trouble) {
        try {
            long lastArrival = System.nanoTime() - 2 * WAIT.toNanos();
            while (!stop.getAsBoolean()) {
                try {
                    if (!makeRoom(mostPending)) {
                        LockSupport.parkNanos(SHORT_WAIT.toNanos());
                    } else if (acceptOne(waitAfter(System.nanoTime() - lastArrival))) {
                        lastArrival = System.nanoTime();
                    }
                } catch (UncheckedIOException | VerbsException | Failure | OutOfMemoryError e) {
                    recover(Failure.of(e), trouble);
                }
            }
        } finally {
            dropPending();
        }
    }

    /**
     * Short just after an arrival, since that handler may soon stop the loop. Then ever longer,
     * since each wake-up takes time from the test that the handler has begun.
     */
    private static Duration waitAfter(long quietNanos) {
        return Duration.ofNanos(Math.clamp(quietNanos / 2, SHORT_WAIT.toNanos(), WAIT.toNanos()));
    }

    private void recover(Failure failure, Consumer<Failure> trouble) {
        int held = pending();
        if (failure.problem().kind() == Problem.Kind.PEER_LOST) {
            trouble.accept(failure);
        } else if (held == 0) {
            trouble.accept(failure);
            LockSupport.parkNanos(WAIT.toNanos());
        } else if (!makeRoom(Math.ceilDiv(held, 2))) {
            // The pending connections may hold the descriptors, threads or memory that ran out.
            LockSupport.parkNanos(SHORT_WAIT.toNanos());
        }
    }

    private boolean acceptOne(Duration wait) {
        C connection = listener.apply(wait);
        if (connection == null) {
            return false;
        }
        var ticket = new Ticket(this, connection);
        synchronized (this) {
            silent.add(ticket);
        }
        running.add(ticket);
        try {
            ticket.thread.start();
        } catch (OutOfMemoryError e) {
            release(ticket);
            connection.close();
            throw e;
        }
        return true;
    }

    private void handle(C connection, Ticket ticket) {
        try {
            handler.accept(connection, ticket);
        } finally {
            release(ticket);
        }
    }

    /** Gets below the limit by dropping the oldest of the larger group, if it is old enough. */
    private synchronized boolean makeRoom(int limit) {
        while (pending() >= limit) {
            Ticket oldest = (silent.size() >= greeted.size() ? silent : greeted).getFirst();
            if (System.nanoTime() - oldest.since < GRACE_NANOS) {
                return false;
            }
            oldest.drop();
        }
        return true;
    }

    private synchronized int pending() {
        return silent.size() + greeted.size();
    }

    private synchronized void dropPending() {
        while (pending() > 0) {
            (silent.isEmpty() ? greeted : silent).getFirst().drop();
        }
    }

    private synchronized void forget(Ticket ticket) {
        silent.remove(ticket);
        greeted.remove(ticket);
    }

    private void release(Ticket ticket) {
        forget(ticket);
        running.remove(ticket);
    }

    /** After {@link #runUntil}: drops the admitted connections too. */
    public void dropAll() {
        running.forEach(Ticket::drop);
    }

    /** After {@link #runUntil}: waits for the handlers, and returns whether all have ended. */
    public boolean awaitHandlers(Duration limit) {
        long start = System.nanoTime();
        try {
            for (Ticket ticket : running) {
                if (!ticket.thread.join(limit.minusNanos(System.nanoTime() - start))) {
                    return false;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return true;
    }
}
