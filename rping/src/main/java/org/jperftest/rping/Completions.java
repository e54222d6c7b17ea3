package org.jperftest.rping;

import java.util.concurrent.TimeUnit;
import org.jperftest.engine.IdleTime;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem.Kind;
import org.jperftest.verbs.CompletionChannel;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.CompletionStatus;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.Device;

/**
 * Counts a link's completions, and bounds every wait for them. A wait spins first, so that a round
 * trip includes no wake-up, and then sleeps, so that many clients can share a few cores.
 */
final class Completions {
    /** Request ids. A completion that did not succeed has no other sign of its kind. */
    static final long SEND = 0;

    static final long RECEIVE = 1;

    private static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(5);

    /** Until then it yields between polls, in case the peer needs this very core. */
    private static final long AWAKE_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

    /** It checks for a disconnect between sleeps, which grow while the peer is silent. */
    private static final int SHORTEST_SLEEP_MILLIS = 20;

    private static final int LONGEST_SLEEP_MILLIS = 100;

    /** How long a ping that is under way may still take after Ctrl-C. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

    final CompletionQueue queue;

    private final Connection connection;
    private final CompletionChannel events;
    private final int messageBytes;
    private final long timeoutNanos;
    private final Terminal terminal;
    private final IdleTime idle = new IdleTime();
    private long sent;
    private long received;
    private boolean peerLeft;
    private boolean abandoned;

    Completions(
            Connection connection,
            Device device,
            int entries,
            int messageBytes,
            PingSettings settings,
            Terminal terminal) {
        this.connection = connection;
        this.messageBytes = messageBytes;
        this.terminal = terminal;
        timeoutNanos = settings.timeout().toNanos();
        events = device.createCompletionChannel();
        queue = device.createCompletionQueue(entries, 1, events);
    }

    /** Whether a wait ended because the peer disconnected. */
    boolean peerLeft() {
        return peerLeft;
    }

    /** Whether a wait ended because the user stopped this end. */
    boolean abandoned() {
        return abandoned;
    }

    /** Waits until this many requests of each queue have completed since the link was made. */
    void await(long sends, long receives) {
        while (sent < sends || received < receives) {
            if (queue.poll() == 0) {
                awaitOne();
            }
            count();
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Nothing but speed rests on the yield.
    private void awaitOne() {
        idle.reset();
        while (queue.poll() == 0) {
            long waited = idle.add(System.nanoTime());
            if (waited > AWAKE_NANOS) {
                sleepUntilOne();
                return;
            }
            if (waited > SPIN_NANOS) {
                Thread.yield();
            } else {
                Thread.onSpinWait();
            }
        }
    }

    private void sleepUntilOne() {
        while (true) {
            queue.arm();
            if (queue.poll() > 0) {
                return;
            }
            long waited = idle.nanos();
            long millis = TimeUnit.NANOSECONDS.toMillis(Math.min(waited, timeoutNanos - waited));
            boolean gone =
                    !events.await(Math.clamp(millis, SHORTEST_SLEEP_MILLIS, LONGEST_SLEEP_MILLIS))
                            && connection.isDisconnected();
            // Polled after asking, since the peer's last message comes just before its disconnect.
            if (queue.poll() > 0) {
                return;
            }
            if (gone) {
                throw disconnected();
            }
            throwIfWaitedTooLong(idle.add(System.nanoTime()));
        }
    }

    private void throwIfWaitedTooLong(long waitedNanos) {
        if (waitedNanos > GRACE_NANOS && terminal.stopped()) {
            abandoned = true;
            throw Failure.of(
                    Kind.INTERRUPTED,
                    "Interrupted while the peer was silent.",
                    "check that it runs.");
        }
        if (waitedNanos > timeoutNanos) {
            throw Failure.of(
                    Kind.PEER_LOST,
                    "The peer has been silent for %.1f s.".formatted(timeoutNanos / 1e9),
                    "check that it is not stopped and that the link is up, or raise --timeout.");
        }
    }

    private void count() {
        if (!queue.succeeded(0)) {
            if (queue.id(0) == RECEIVE && queue.status(0) == CompletionStatus.LOC_LEN_ERR) {
                throw bogus("above " + messageBytes);
            }
            if (connection.isDisconnected()) {
                throw disconnected();
            }
            queue.requireSuccess(0);
        }
        if (queue.id(0) == SEND) {
            sent++;
        } else if (queue.byteCount(0) == messageBytes) {
            received++;
        } else {
            throw bogus(Integer.toString(queue.byteCount(0)));
        }
    }

    private Failure disconnected() {
        peerLeft = true;
        return Failure.of(
                Kind.PEER_LOST,
                "The peer disconnected.",
                "look at its output: it was ended, or refused the ping (a stock server needs the"
                        + " client's -S).");
    }

    private static Failure bogus(String size) {
        return Failure.of(
                Kind.PROTOCOL,
                "Received bogus data, size " + size + ".",
                "run rping on both ends of this port.");
    }
}
