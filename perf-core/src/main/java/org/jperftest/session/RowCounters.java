package org.jperftest.session;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jperftest.host.CounterWatch;
import org.jperftest.host.PortCounters;
import org.jspecify.annotations.Nullable;

/**
 * The change in the local port's counters over each row, which leaves out the warm-up. A size's
 * first row waits out the kernel's cache at both its ends. Further rows do not: they are periods of
 * an endless run, or calls that JMH times, and a pause would lower their rate.
 */
final class RowCounters {
    /**
     * What a port counted from the start of the first row to the end of the last.
     *
     * @param stuck the counters that were at their maximum by then
     */
    record Total(Map<String, Long> changes, List<String> stuck) {
        Total {
            changes = new TreeMap<>(Map.copyOf(changes));
            stuck = List.copyOf(stuck);
        }
    }

    private final CounterWatch port;
    private @Nullable PortCounters first;
    private PortCounters latest;
    private boolean underWay;
    private boolean firstOfSize = true;
    private boolean fresh;

    RowCounters(CounterWatch port) {
        this.port = port;
        latest = port.first();
    }

    /** Whether the port has counters at all. */
    boolean exist() {
        return !port.first().names().isEmpty();
    }

    void newSize() {
        firstOfSize = true;
    }

    /** Starts a row, unless one is under way. */
    void begin() {
        if (exist() && !underWay) {
            begin(firstOfSize ? port.readFresh() : port.read());
        }
    }

    /** Starts the row of a peer that began to post as soon as it was connected. */
    void beginBeforeConnection() {
        if (exist()) {
            begin(port.first());
        }
    }

    private void begin(PortCounters start) {
        latest = start;
        first = first == null ? start : first;
        underWay = true;
    }

    /**
     * Ends the row. Null on a port without counters.
     *
     * @param continues whether the next row starts here, so that no count falls between two periods
     */
    @Nullable Map<String, Long> end(boolean continues) {
        if (!underWay) {
            return null;
        }
        PortCounters earlier = latest;
        fresh = firstOfSize && !continues;
        latest = fresh ? port.readFresh() : port.read();
        firstOfSize = false;
        underWay = continues;
        return latest.changeSince(earlier);
    }

    /** At the test's end. Null if there was no row, or the port has no counters. */
    @Nullable Total total() {
        if (first == null) {
            return null;
        }
        PortCounters last = fresh && !underWay ? latest : port.readFresh();
        return new Total(last.changeSince(first), last.stuck());
    }
}
