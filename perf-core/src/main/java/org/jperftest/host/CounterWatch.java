package org.jperftest.host;

import java.nio.file.Path;
import java.time.Duration;
import org.jperftest.verbs.Resource;

/** Follows a port's counters for as long as it is open, so that none wraps unseen. */
public final class CounterWatch implements Resource {
    /** To pass half of 32 bits in this time, a counter would need 500 million counts a second. */
    private static final Duration PERIOD = Duration.ofSeconds(4);

    private final Path port;
    private final PortCounters first;
    private PortCounters raw;
    private PortCounters total;
    private boolean closed;

    public CounterWatch(String device, int port) {
        this(Sysfs.port(device, port), PERIOD);
    }

    CounterWatch(Path port, Duration period) {
        this.port = port;
        first = PortCounters.read(port);
        raw = first;
        total = first;
        if (!first.names().isEmpty()) {
            Thread.ofVirtual().name("jperftest-counters").start(() -> poll(period));
        }
    }

    /** The reading with which it began. */
    public PortCounters first() {
        return first;
    }

    /** The last reading that anyone took. */
    synchronized PortCounters latest() {
        return total;
    }

    /** Reads without waiting, so the values may be as old as the kernel's cache. */
    public synchronized PortCounters read() {
        PortCounters now = PortCounters.read(port);
        total = now.unwrapped(raw, total);
        raw = now;
        return total;
    }

    /** Waits about 20 ms for the kernel's cache to expire, so that the reading is current. */
    public PortCounters readFresh() {
        try {
            Thread.sleep(first.cached());
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        return read();
    }

    private synchronized void poll(Duration period) {
        try {
            while (!closed) {
                wait(period.toMillis());
                if (!closed) {
                    read();
                }
            }
        } catch (InterruptedException _) {
            // Nothing else knows this thread.
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        notifyAll();
    }
}
