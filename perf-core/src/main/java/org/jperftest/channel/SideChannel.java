package org.jperftest.channel;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * The side channel between two jperftest ends: whole messages on numbered topics, a heartbeat, and
 * one end's failure shown on the other. A frame is a topic and a length, each a big-endian int32,
 * and that many bytes. Any thread may send; each topic has one reader. Made on a virtual thread, it
 * uses virtual threads too, so that a node's platform threads do not grow with its peers.
 */
public final class SideChannel implements Resource {
    public static final int MAX_MESSAGE_BYTES = 4 << 20;

    /** Topics run from 0, which {@link #exchange} uses, to one below this. */
    public static final int TOPICS = 257;

    private static final int HEARTBEAT = -1;
    private static final int STOP = -2;
    private static final int ABORT = -3;
    private static final int GOODBYE = -4;
    private static final int ASK_COUNTS = -5;

    private static final int HEADER_BYTES = 8;
    private static final int MAX_UNREAD_BYTES = 2 * MAX_MESSAGE_BYTES;
    private static final int MAX_REASON_BYTES = 4096;
    private static final int FIRST_BUFFER_BYTES = 4096;
    private static final long HEARTBEAT_NANOS = 400_000_000;
    private static final int NAP_MILLIS = 500;
    private static final Duration FAREWELL = Duration.ofSeconds(1);
    private static final Duration SILENCE_AFTER_INTERRUPT = Duration.ofSeconds(2);

    /**
     * Room for the longest warm-up, so that a peer that only sends heartbeats is not waited for
     * without end.
     */
    private static final Duration LONGEST_STEP = Duration.ofSeconds(90);

    private final Link link;
    private final boolean client;
    private final Duration timeout;
    private final BooleanSupplier interrupted;
    private final Object writing = new Object();
    private final Map<Integer, Deque<byte[]>> inbox = new HashMap<>();
    private final Map<Integer, AtomicInteger> unread = new ConcurrentHashMap<>();
    private final Thread reader;
    private final Thread heart;
    private volatile Supplier<byte[]> counts = () -> new byte[0];
    private volatile byte[] peerCounts = new byte[0];
    private volatile CountDownLatch answer = new CountDownLatch(0);
    private volatile int unreadBytes;
    private volatile long lastHeard = System.nanoTime();
    private volatile @Nullable Failure failure;
    private volatile boolean peerStops;
    private volatile boolean closing;

    /** Starts the control threads. The caller closes the link, after this channel. */
    public SideChannel(Link link, boolean client, Duration timeout, BooleanSupplier interrupted) {
        this.link = link;
        this.client = client;
        this.timeout = timeout;
        this.interrupted = interrupted;
        Thread.Builder threads =
                Thread.currentThread().isVirtual()
                        ? Thread.ofVirtual()
                        : Thread.ofPlatform().daemon();
        reader = threads.name("side-channel").unstarted(this::readFrames);
        heart = threads.name("heartbeat").unstarted(this::beatUntilClosed);
        reader.start();
        heart.start();
    }

    /** One heartbeat, for a link whose channel is yet to be made. */
    public static void beatOnce(Link link) {
        link.write(frame(HEARTBEAT, new byte[0]));
    }

    static byte[] frame(int topic, byte[] message) {
        return ByteBuffer.allocate(HEADER_BYTES + message.length)
                .putInt(topic)
                .putInt(message.length)
                .put(message)
                .array();
    }

    static byte[] abortFrame(Failure why) {
        String text = (char) why.status().code() + why.problem().kind().name() + "\0" + why.text();
        byte[] reason = text.getBytes(StandardCharsets.UTF_8);
        return frame(ABORT, Arrays.copyOf(reason, Math.min(reason.length, MAX_REASON_BYTES)));
    }

    static boolean isAbortFrame(byte[] start) {
        return ByteBuffer.wrap(start).getInt() == ABORT;
    }

    /** Sends what {@code counts} yields with each heartbeat, and before a failure. */
    public void publish(Supplier<byte[]> counts) {
        this.counts = counts;
    }

    /**
     * Asks the peer for a heartbeat and waits up to 100 ms for it, so that {@link #peerCounts} is
     * current. A peer that still owes an answer is not asked again. For one thread at a time.
     */
    public void refreshPeerCounts() {
        if (answer.getCount() > 0 || closing || failure != null) {
            return;
        }
        answer = new CountDownLatch(1);
        send(ASK_COUNTS, new byte[0]);
        try {
            var _ = answer.await(100, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** What the peer has published last; empty if nothing. */
    public byte[] peerCounts() {
        return peerCounts;
    }

    /**
     * How many messages wait on a topic, for a polling loop to watch. Only this channel changes it.
     */
    public AtomicInteger unread(int topic) {
        return unread.computeIfAbsent(topic, _ -> new AtomicInteger());
    }

    /** Whether this end called the other. */
    public boolean isClient() {
        return client;
    }

    /** Trades one message for the peer's. */
    public byte[] exchange(byte[] mine) {
        send(0, mine);
        return receiveStep();
    }

    /** Waits for a message on topic 0, for as long as any step of the peer's can take. */
    public byte[] receiveStep() {
        return receive(0, longestStep());
    }

    /** How long a peer may send nothing but heartbeats. */
    public Duration longestStep() {
        return LONGEST_STEP.plus(timeout);
    }

    /** From any thread: ends every wait, because the peer has been overdue for that long. */
    public void giveUp() {
        failure = PeerTrouble.overdue(longestStep());
    }

    /** A peer that has gone shows at the next receive or check, which know the reason. */
    public void send(int topic, byte[] message) {
        write(frame(topic, message));
    }

    private void write(byte[] frame) {
        synchronized (writing) {
            link.write(frame);
        }
    }

    /** Waits for a message for as long as the peer's heartbeat comes. */
    public byte[] receive(int topic) {
        return receive(topic, () -> {});
    }

    /** The same, running {@code watch} now and then, which ends the wait by throwing. */
    public synchronized byte[] receive(int topic, Runnable watch) {
        byte[] message;
        while ((message = poll(topic)) == null) {
            check();
            watch.run();
            nap(NAP_MILLIS);
        }
        return message;
    }

    /** Waits for a message for at most {@code limit}, heartbeat or not. */
    public byte[] receive(int topic, Duration limit) {
        long start = System.nanoTime();
        return receive(
                topic,
                () -> {
                    if (System.nanoTime() - start > limit.toNanos()) {
                        throw PeerTrouble.overdue(limit);
                    }
                });
    }

    /** The next message if one is waiting. Cheap enough for a measuring loop. */
    public byte @Nullable [] poll(int topic) {
        if (unreadBytes == 0) {
            return null;
        }
        synchronized (this) {
            Deque<byte[]> queue = inbox.get(topic);
            byte[] message = queue == null ? null : queue.poll();
            if (message != null) {
                unreadBytes = unreadBytes - HEADER_BYTES - message.length;
                unread(topic).decrementAndGet();
            }
            return message;
        }
    }

    /** Throws if the peer is known to have failed or gone. Makes no system call. */
    public void check() {
        Failure known = failure;
        if (known != null) {
            throw known;
        }
    }

    /** Whether a user of either end has asked for the run to end early. */
    public boolean stopRequested() {
        return peerStops || interrupted.getAsBoolean();
    }

    /** The time since the peer was last heard. */
    public Duration silence() {
        return Duration.ofNanos(System.nanoTime() - lastHeard);
    }

    /** Whether the last heartbeat is recent. */
    public boolean peerIsAlive() {
        return failure == null && System.nanoTime() - lastHeard < 2 * HEARTBEAT_NANOS;
    }

    /**
     * Tells the peer why this end gives up, and waits briefly for it to stop. Call it before
     * closing the queue pairs, or the peer would blame them.
     *
     * @return the failure to report here: the peer's own or its death, if that came first
     */
    public Failure abort(Throwable thrown) {
        if (thrown instanceof VerbsException) {
            // A device sees a dead peer before the socket does.
            awaitPeerEnd(Duration.ofMillis(100));
        }
        Failure first = failure;
        Failure mine = first != null && !(thrown instanceof Failure) ? first : Failure.of(thrown);
        beat();
        write(abortFrame(mine));
        // The peer's answer brings its last counts, which may show damage.
        awaitPeerEnd(peerIsAlive() && !stopRequested() ? FAREWELL.multipliedBy(3) : FAREWELL);
        closing = true;
        return mine;
    }

    /** Sends a heartbeat now. */
    public void beat() {
        synchronized (writing) { // Or older counts could follow newer ones.
            send(HEARTBEAT, counts.get());
        }
    }

    /** Says goodbye, waits briefly for the peer's, and ends the control threads. */
    @Override
    public void close() {
        if (!closing) {
            closing = true;
            send(GOODBYE, new byte[0]);
            awaitPeerEnd(FAREWELL);
        }
        link.sever();
        LockSupport.unpark(heart);
        try {
            reader.join();
            heart.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void awaitPeerEnd(Duration limit) {
        long start = System.nanoTime();
        while (failure == null && System.nanoTime() - start < limit.toNanos()) {
            nap(10);
        }
    }

    @SuppressWarnings("WaitNotInLoop") // Both callers loop.
    private synchronized void nap(int millis) {
        try {
            wait(millis);
        } catch (InterruptedException e) {
            throw Failure.of(
                    Problem.Kind.INTERRUPTED,
                    "Interrupted while waiting for the peer.",
                    "let the run finish.");
        }
    }

    private void beatUntilClosed() {
        while (!closing && failure == null) {
            if (interrupted.getAsBoolean()) {
                send(STOP, new byte[0]);
            }
            beat();
            LockSupport.parkNanos(HEARTBEAT_NANOS);
        }
    }

    private void readFrames() {
        Failure end;
        try {
            do {
                var header = ByteBuffer.wrap(readFully(HEADER_BYTES));
                end = readFrame(header.getInt(), header.getInt());
            } while (end == null);
        } catch (RuntimeException e) {
            end = Failure.of(e);
            link.sever(); // Frees a thread that is stuck writing to a frozen peer.
        }
        synchronized (this) {
            failure = end;
            notifyAll();
        }
    }

    /** Returns why the channel ends, if this is the peer's last frame. */
    private @Nullable Failure readFrame(int topic, int length) {
        int limit =
                topic >= 0
                        ? MAX_MESSAGE_BYTES
                        : topic == ABORT || topic == HEARTBEAT ? MAX_REASON_BYTES : 0;
        if (topic < ASK_COUNTS || topic >= TOPICS || length < 0 || length > limit) {
            throw Failure.garbled(
                    "a frame of "
                            + length
                            + " bytes on topic "
                            + topic
                            + ", which is past the limits");
        }
        byte[] body = readFully(length);
        switch (topic) {
            case HEARTBEAT -> {
                peerCounts = body;
                answer.countDown();
            }
            case ASK_COUNTS -> LockSupport.unpark(heart);
            case STOP -> peerStops = true;
            case ABORT -> {
                return peerFailure(body);
            }
            case GOODBYE -> {
                return PeerTrouble.closed();
            }
            default -> deliver(topic, body);
        }
        return null;
    }

    private Failure peerFailure(byte[] body) {
        String text = new String(body, StandardCharsets.UTF_8);
        ExitStatus status = ExitStatus.BROKEN;
        for (ExitStatus known : ExitStatus.values()) {
            if (known != ExitStatus.PASSED && text.indexOf(known.code()) == 0) {
                status = known;
            }
        }
        String[] parts = text.substring(Math.min(1, text.length())).split("\0", 2);
        Problem.Kind kind =
                Arrays.stream(Problem.Kind.values())
                        .filter(known -> parts.length > 1 && known.name().equals(parts[0]))
                        .findAny()
                        .orElse(null);
        return Failure.reportedBy(
                client ? Problem.End.SERVER : Problem.End.CLIENT,
                status,
                kind,
                Failure.printable(parts[parts.length - 1]));
    }

    private synchronized void deliver(int topic, byte[] message) {
        unreadBytes = unreadBytes + HEADER_BYTES + message.length;
        if (unreadBytes > MAX_UNREAD_BYTES) {
            throw Failure.garbled("more messages than the protocol has room for");
        }
        inbox.computeIfAbsent(topic, _ -> new ArrayDeque<>()).add(message);
        unread(topic).incrementAndGet();
        notifyAll();
    }

    /**
     * The whole piece must come within the timeout, so a trickle of bytes does not hold us. The
     * length is only the peer's claim, so the buffer grows with the bytes that come.
     */
    private byte[] readFully(int length) {
        byte[] bytes = new byte[Math.min(length, FIRST_BUFFER_BYTES)];
        long start = System.nanoTime();
        for (int at = 0; at < length; ) {
            if (at == bytes.length) {
                bytes = Arrays.copyOf(bytes, Math.min(length, 2 * at));
            }
            int count = link.read(bytes, at, bytes.length - at, NAP_MILLIS);
            if (count == Link.CLOSED) {
                throw PeerTrouble.closed();
            }
            at += count;
            Duration limit = interrupted.getAsBoolean() ? SILENCE_AFTER_INTERRUPT : timeout;
            if (at < length && System.nanoTime() - start > limit.toNanos()) {
                throw PeerTrouble.silent(limit);
            }
        }
        lastHeard = System.nanoTime();
        return bytes;
    }
}
