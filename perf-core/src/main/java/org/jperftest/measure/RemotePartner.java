package org.jperftest.measure;

import org.jperftest.connect.Longs;
import org.jperftest.connect.SideChannel;
import org.jspecify.annotations.Nullable;

/** A partner across the side channel, where each lane has a topic of its own. */
record RemotePartner(SideChannel channel, int topic, int rails, Crew crew) implements Partner {
    /** A thread that sleeps here would start its run late, on a cold core. */
    private static final long SPIN_NANOS = 50_000_000;

    /** The thread that brought the word may still hold the core that the partner needs. */
    private static final long READER_NANOS = 200_000;

    @Override
    public void announceReady() {
        channel.send(topic, new byte[0]);
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Yields to the side channel's reader.
    public void awaitReady() {
        for (long start = System.nanoTime();
                System.nanoTime() - start < SPIN_NANOS;
                Thread.yield()) {
            if (channel.poll(topic) != null) {
                Spin.during(READER_NANOS);
                return;
            }
        }
        await();
    }

    @Override
    public void reportSent(long[] sent) {
        channel.send(topic, Longs.encode(sent));
    }

    @Override
    public long @Nullable [] pollSent() {
        byte[] message = channel.poll(topic);
        return message == null ? null : decode(message);
    }

    @Override
    public long[] awaitSent() {
        return decode(await());
    }

    private byte[] await() {
        return channel.receive(topic, crew::check);
    }

    private long[] decode(byte[] message) {
        return Longs.decode(message, rails, Rail.FIRST_SEQUENCE, Quota.ENDLESS);
    }
}
