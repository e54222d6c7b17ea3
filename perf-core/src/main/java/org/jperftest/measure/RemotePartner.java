package org.jperftest.measure;

import org.jperftest.connect.Longs;
import org.jperftest.connect.SideChannel;
import org.jspecify.annotations.Nullable;

/** A partner across the side channel, where each lane has a topic of its own. */
record RemotePartner(SideChannel channel, int topic, int rails, Watch watch) implements Partner {
    /** A thread that sleeps here would start its run late, on a cold core. */
    private static final long SPIN_NANOS = 20_000_000;

    @Override
    public void check() {
        watch.check();
    }

    @Override
    public boolean stopRequested() {
        return watch.stopRequested();
    }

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
        return channel.receive(topic, watch::check);
    }

    private long[] decode(byte[] message) {
        return Longs.decode(message, rails, Rail.FIRST_SEQUENCE, Quota.ENDLESS);
    }
}
