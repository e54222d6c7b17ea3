package org.jperftest.session;

import java.util.Map;
import java.util.function.Supplier;
import org.jperftest.connect.PortCounters;
import org.jspecify.annotations.Nullable;

/** The change in the local port's counters over one row, which leaves out the warm-up. */
final class RowCounters {
    private final Supplier<PortCounters> port;
    private final boolean any;
    private @Nullable PortCounters before;

    RowCounters(Supplier<PortCounters> port) {
        this.port = port;
        any = !port.get().names().isEmpty();
    }

    /** Whether the port has counters at all. */
    boolean exist() {
        return any;
    }

    /** Starts a row, unless one is under way. */
    void begin() {
        if (any && before == null) {
            before = port.get();
        }
    }

    /**
     * Ends the row. Null on a port without counters.
     *
     * @param continues whether the next row starts here, so that no count falls between two periods
     */
    @Nullable Map<String, Long> end(boolean continues) {
        PortCounters earlier = before;
        if (earlier == null) {
            return null;
        }
        PortCounters now = port.get();
        before = continues ? now : null;
        return now.changeSince(earlier);
    }
}
