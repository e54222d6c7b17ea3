package org.jperftest.channel;

import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.verbs.Resource;

/** The unframed side channel of stock perftest: each step trades two messages of one length. */
public final class StockChannel implements Resource {
    /** Stock sleeps a second after connecting, and calibrates its clock between steps. */
    private static final Duration SHORTEST_TIMEOUT = Duration.ofSeconds(3);

    private static final Duration WITHOUT_LIMIT = Duration.ofNanos(Long.MAX_VALUE);
    private static final int NAP_MILLIS = 100;
    private static final int FAREWELL_MILLIS = 500;

    private final Link link;
    private final boolean client;
    private final Duration timeout;
    private final BooleanSupplier interrupted;
    private final byte[] buffer = new byte[512];
    private int buffered;
    private volatile boolean closed;

    public StockChannel(Link link, boolean client, Duration timeout, BooleanSupplier interrupted) {
        this.link = link;
        this.client = client;
        this.timeout = Collections.max(List.of(timeout, SHORTEST_TIMEOUT));
        this.interrupted = interrupted;
    }

    /** Whether this end called the other. It speaks first in an exchange. */
    public boolean isClient() {
        return client;
    }

    public byte[] exchange(byte[] mine) {
        return exchange(mine, timeout);
    }

    private byte[] exchange(byte[] mine, Duration patience) {
        if (client) {
            write(mine);
        }
        byte[] theirs = read(mine.length, mine.length, patience);
        if (!client) {
            write(mine);
        }
        return theirs;
    }

    /** An exchange that follows the peer's own run, which lasts as long as the peer says. */
    public byte[] exchangeAfterPeerRun(byte[] mine) {
        return exchange(mine, WITHOUT_LIMIT);
    }

    /**
     * Looks for news while the data path is idle. True if the peer has moved on to its next step.
     */
    public synchronized boolean hasSpoken() {
        if (buffered == 0) {
            fill(1, 1);
        }
        return buffered > 0;
    }

    public void check() {
        if (closed) {
            throw PeerTrouble.closed();
        }
    }

    public boolean stopRequested() {
        return interrupted.getAsBoolean();
    }

    /** Waits briefly for the peer to close first: an old release fails if its last word bounces. */
    @Override
    public void close() {
        long start = System.nanoTime();
        while (!closed && System.nanoTime() - start < FAREWELL_MILLIS * 1_000_000L) {
            buffered = 0;
            fill(buffer.length, NAP_MILLIS);
        }
    }

    /**
     * Half an exchange, for a message whose length only its sender knows. Stock sends each in one
     * piece and then waits, so what comes with the first {@code least} bytes is all of it.
     */
    public byte[] read(int least, int most) {
        return read(least, most, timeout);
    }

    /** Half an exchange. */
    public void write(byte[] message) {
        if (!link.write(message)) {
            throw PeerTrouble.closed();
        }
    }

    private byte[] read(int length, int most, Duration patience) {
        long start = System.nanoTime();
        long firstByte = start;
        while (buffered < length) {
            check();
            if (stopRequested()) {
                throw Failure.of(
                        Problem.Kind.INTERRUPTED,
                        "Interrupted while waiting for the peer.",
                        "let the run finish.");
            }
            long now = System.nanoTime();
            if (buffered == 0) {
                firstByte = now;
                if (now - start > patience.toNanos()) {
                    throw PeerTrouble.silent(patience);
                }
            } else if (now - firstByte > timeout.toNanos()) {
                throw Failure.garbled("only " + buffered + " bytes of a message of " + length);
            }
            fill(most - buffered, NAP_MILLIS);
        }
        byte[] message = Arrays.copyOf(buffer, buffered);
        buffered = 0;
        return message;
    }

    /** Never reads ahead, because after the greeting the link may pass to a framed channel. */
    private void fill(int most, int timeoutMillis) {
        int count = link.read(buffer, buffered, most, timeoutMillis);
        closed |= count == Link.CLOSED;
        buffered += Math.max(count, 0);
    }
}
