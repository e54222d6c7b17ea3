package org.jperftest.recipes.mcast;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jperftest.recipes.IdleWait;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem.Kind;

/** The sending and the receiving loop of {@code jperftest mcast}. */
final class McastRun {
    private static final long LONGEST_SLEEP_NANOS = 50_000_000;
    private static final long LONGEST_CATCH_UP_NANOS = 1_000_000;

    private final McastOptions options;
    private final Map<Integer, SegmentFile> segments;
    private final BooleanSupplier interrupted;
    private final MemorySegment update = MemorySegment.ofArray(new byte[SegmentFile.CAPACITY]);
    private final long wanted;
    private long start;
    private volatile long messages;

    McastRun(
            McastOptions options, Map<Integer, SegmentFile> segments, BooleanSupplier interrupted) {
        this.options = options;
        this.segments = segments;
        this.interrupted = interrupted;
        wanted = options.messagesPerGroup();
    }

    /** The messages sent or delivered so far. Any thread may ask. */
    long messages() {
        return messages;
    }

    void deliver(int group, MemorySegment payload) {
        requireWithinSize(group, payload.byteSize());
        SegmentFile segment = segments.get(group);
        if (segment != null) {
            segment.publish(payload);
        }
    }

    /** Returns false if the run ended because no message came within the timeout. */
    boolean receive(MulticastGroups groups) {
        start = System.nanoTime();
        var idleWait = new IdleWait(options.timeout);
        long total = 0;
        long counted = 0;
        while (counted / options.groups.size() < wanted && goesOn()) {
            int arrived = groups.poll();
            total += arrived;
            messages = total;
            long before = counted;
            counted = arrived > 0 ? countedTowardsGoal(groups) : counted;
            // A busy group that has its count must not prolong the wait for one that lost some.
            if (!idleWait.withinTimeout(counted > before, arrived > 0) && options.counts()) {
                return false;
            }
        }
        return true;
    }

    private long countedTowardsGoal(MulticastGroups groups) {
        long counted = 0;
        for (int group = 0; group < options.groups.size(); group++) {
            counted += Math.min(groups.checker(group).arrived(), wanted);
        }
        return counted;
    }

    /** Returns false if the run ended because the segments stayed unchanged. */
    boolean send(MulticastGroups groups) {
        if (wanted > 0) {
            pauseUntil(System.nanoTime() + options.settleTime().toNanos(), interrupted);
        }
        start = System.nanoTime();
        long interval = options.rate == null ? 0 : Math.round(1e9 / options.rate);
        var idleWait = new IdleWait(options.timeout);
        long due = start;
        long total = 0;
        boolean inTime = true;
        while (inTime && total / options.groups.size() < wanted) {
            pauseUntil(due, () -> !goesOn());
            if (!goesOn()) {
                break;
            }
            int sent = sendRound(groups);
            total += sent;
            messages = total;
            if (sent > 0 && interval > 0) {
                // Catches up after a late round, but by at most 1 ms, so that a pause is not
                // followed by a burst.
                due = Math.max(due + interval, System.nanoTime() - LONGEST_CATCH_UP_NANOS);
            }
            inTime = idleWait.withinTimeout(sent > 0) || !options.counts();
        }
        groups.flush();
        return inTime;
    }

    private int sendRound(MulticastGroups groups) {
        int sent = 0;
        for (int group = 0; group < options.groups.size(); group++) {
            if (groups.checker(group).sent() < wanted && sendNext(groups, group)) {
                sent++;
            }
        }
        return sent;
    }

    private boolean sendNext(MulticastGroups groups, int group) {
        SegmentFile segment = segments.get(group);
        if (segment == null) {
            groups.sendTestMessage(group, options.testMessageBytes());
            return true;
        }
        int length = segment.readNewer(update);
        if (length == SegmentFile.NOTHING) {
            return false;
        }
        requireWithinSize(group, length);
        groups.send(group, update.asSlice(0, length));
        return true;
    }

    private void requireWithinSize(int group, long length) {
        if (options.size != null && length > options.size) {
            throw Failure.of(
                    Kind.UNSUPPORTED,
                    "A message for %s has %d bytes, and -S allows %d."
                            .formatted(
                                    options.groups.get(group).getHostAddress(),
                                    length,
                                    options.size),
                    "raise -S, or leave it out.");
        }
    }

    private boolean goesOn() {
        Duration duration = options.duration;
        return !interrupted.getAsBoolean()
                && (duration == null || System.nanoTime() - start < duration.toNanos());
    }

    private static void pauseUntil(long due, BooleanSupplier stop) {
        for (long left; (left = due - System.nanoTime()) > 0 && !stop.getAsBoolean(); ) {
            LockSupport.parkNanos(Math.min(left, LONGEST_SLEEP_NANOS));
        }
    }
}
