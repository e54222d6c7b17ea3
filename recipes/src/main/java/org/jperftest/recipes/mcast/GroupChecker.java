package org.jperftest.recipes.mcast;

import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import org.jperftest.recipes.mcast.SequenceWindow.Arrival;
import org.jperftest.verbs.Gid;

/** Checks and counts the messages of one group. */
final class GroupChecker {
    /** Further senders are received, but without a sequence check. */
    static final int MOST_SENDERS = 1024;

    private static final int NO_RUN = -1;

    private record SenderId(Gid address, int queuePair, int run) {}

    private final InetAddress address;
    private final TestPattern pattern;
    private final Map<SenderId, SequenceWindow> senders = new HashMap<>();
    private long sent;
    private long received;
    private long bytes;
    private long duplicated;
    private long reordered;
    private long corrupt;
    private long unsequenced;
    private long bytesCompared;
    private long firstNanos;
    private long lastNanos;

    GroupChecker(InetAddress address) {
        this.address = address;
        pattern = new TestPattern(address);
    }

    TestPattern pattern() {
        return pattern;
    }

    long sent() {
        return sent;
    }

    long arrived() {
        return received + corrupt;
    }

    void countSent(long length, long now) {
        count(length, now);
        sent++;
    }

    /** Returns whether the message is sound and the newest of its sender. */
    boolean accept(Gid source, int queuePair, int stamp, MemorySegment payload, long now) {
        Arrival arrival = sequence(source, queuePair, stamp);
        if (arrival == Arrival.DUPLICATE) {
            duplicated++;
            return false;
        }
        if (ImmediateData.isPatterned(stamp)
                && payload.mismatch(pattern.of(stamp, payload.byteSize())) >= 0) {
            corrupt++;
            return false;
        }
        count(payload.byteSize(), now);
        received++;
        bytesCompared += ImmediateData.isPatterned(stamp) ? payload.byteSize() : 0;
        reordered += arrival == Arrival.LATE ? 1 : 0;
        return arrival == Arrival.NEWEST;
    }

    GroupCounts counts() {
        long lost = senders.values().stream().mapToLong(SequenceWindow::lost).sum();
        return new GroupCounts(
                address.getHostAddress(),
                sent,
                received,
                bytes,
                (lastNanos - firstNanos) / 1e9,
                senders.size(),
                lost,
                duplicated,
                reordered,
                corrupt,
                unsequenced,
                bytesCompared);
    }

    private Arrival sequence(Gid source, int queuePair, int stamp) {
        var sender =
                new SenderId(
                        source,
                        queuePair,
                        ImmediateData.isOurs(stamp) ? ImmediateData.run(stamp) : NO_RUN);
        SequenceWindow window = senders.get(sender);
        if (window == null && senders.size() < MOST_SENDERS) {
            window = new SequenceWindow(ImmediateData.sequence(stamp));
            senders.put(sender, window);
        }
        if (window == null || sender.run() == NO_RUN) {
            unsequenced++;
            return Arrival.NEWEST;
        }
        return window.accept(ImmediateData.sequence(stamp));
    }

    private void count(long length, long now) {
        if (sent + received == 0) {
            firstNanos = now;
        }
        lastNanos = now;
        bytes += length;
    }
}
