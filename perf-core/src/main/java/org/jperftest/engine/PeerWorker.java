package org.jperftest.engine;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jperftest.channel.Longs;
import org.jperftest.channel.SideChannel;

/**
 * What a worker says to, and hears from, the same worker of another jperftest end: first that it is
 * ready, and at the end how many messages it has sent.
 *
 * @param unread how many messages {@code inbox} would yield without waiting
 */
record PeerWorker(AtomicInteger unread, Supplier<byte[]> inbox, Consumer<byte[]> outbox) {
    /** Across the side channel, where each worker has a topic of its own. */
    static PeerWorker across(SideChannel channel, int worker) {
        int topic = 1 + worker;
        return new PeerWorker(
                channel.unread(topic),
                () -> channel.receive(topic),
                message -> channel.send(topic, message));
    }

    /** The two ends of a warm-up, which share a thread. */
    static List<PeerWorker> pair() {
        List<AtomicInteger> unread = List.of(new AtomicInteger(), new AtomicInteger());
        List<Queue<byte[]>> queues = List.of(new ArrayDeque<>(), new ArrayDeque<>());
        var ends = new ArrayList<PeerWorker>();
        for (int end = 0; end < 2; end++) {
            int mine = end;
            ends.add(
                    new PeerWorker(
                            unread.get(mine),
                            () -> {
                                unread.get(mine).decrementAndGet();
                                return queues.get(mine).remove();
                            },
                            message -> {
                                queues.get(1 - mine).add(message);
                                unread.get(1 - mine).incrementAndGet();
                            }));
        }
        return ends;
    }

    boolean hasSpoken() {
        return unread.get() > 0;
    }

    void sendReady() {
        outbox.accept(new byte[0]);
    }

    void receiveReady() {
        byte[] _ = inbox.get();
    }

    /** Reports each queue pair's next sequence number, after the last completion. */
    void sendCounts(long[] sent) {
        outbox.accept(Longs.encode(sent));
    }

    long[] receiveCounts(int queuePairs) {
        return Longs.decode(
                inbox.get(), queuePairs, QueuePairContext.FIRST_SEQUENCE, RunLimit.ENDLESS);
    }
}
