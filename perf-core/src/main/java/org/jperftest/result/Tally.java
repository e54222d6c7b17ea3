package org.jperftest.result;

import java.util.Collection;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * Counts of messages: a snapshot of a queue pair's counters, a sum of those, or the difference of
 * two.
 *
 * @param checked the messages that arrived
 * @param late those that were sound only at a second look at GPU memory
 * @param bytes the size of those that count toward {@link #bytesCheckedPercent}
 * @param bytesCompared how many of these bytes were compared with what was sent
 * @param firstBad the first that was not as expected, in words
 */
public record Tally(
        long checked,
        long lost,
        long duplicated,
        long reordered,
        long corrupt,
        long late,
        long bytes,
        long bytesCompared,
        @Nullable String firstBad) {
    public static final Tally EMPTY = new Tally(0, 0, 0, 0, 0, 0, 0, 0, null);

    /** The share of the bytes that was compared, rounded down so that 100 means all. */
    public @Nullable Double bytesCheckedPercent() {
        if (bytes <= 0) {
            return null;
        }
        return bytesCompared >= bytes
                ? 100
                : Math.min(Math.floor(1e4 * (double) bytesCompared / (double) bytes), 9999) / 100;
    }

    /** The same without its bytes, for traffic that is not measured and is compared in full. */
    public Tally withoutBytes() {
        return new Tally(checked, lost, duplicated, reordered, corrupt, late, 0, 0, firstBad);
    }

    /** The messages that arrived whole, each counted once. */
    public long passed() {
        return checked - duplicated - corrupt;
    }

    /** Whether something happened that this transport rules out. It holds for any part of a run. */
    public boolean violates(Transport transport) {
        return duplicated + corrupt > 0
                || (reordered > 0 && transport.isOrdered())
                || (lost > 0 && transport.isReliable());
    }

    /** Whether all that was sent was lost. Ask it of a whole run, not of one queue pair. */
    public boolean nothingArrived() {
        return lost > 0 && checked == 0;
    }

    public static Tally sum(Collection<Tally> tallies) {
        return tallies.stream().reduce(EMPTY, Tally::plus);
    }

    /** The sum, with this one's first bad message if it has one. */
    public Tally plus(Tally later) {
        return new Tally(
                checked + later.checked,
                lost + later.lost,
                duplicated + later.duplicated,
                reordered + later.reordered,
                corrupt + later.corrupt,
                late + later.late,
                bytes + later.bytes,
                bytesCompared + later.bytesCompared,
                firstBad != null ? firstBad : later.firstBad);
    }

    /**
     * What has been counted since an earlier snapshot. It names a bad message only if there is a
     * new one.
     */
    public Tally since(Tally earlier) {
        boolean newlyBad =
                lost != earlier.lost
                        || duplicated + reordered + corrupt
                                != earlier.duplicated + earlier.reordered + earlier.corrupt;
        return new Tally(
                checked - earlier.checked,
                lost - earlier.lost,
                duplicated - earlier.duplicated,
                reordered - earlier.reordered,
                corrupt - earlier.corrupt,
                late - earlier.late,
                bytes - earlier.bytes,
                bytesCompared - earlier.bytesCompared,
                newlyBad ? firstBad : null);
    }

    /** The same, with {@code where} in front of the first bad message. */
    public Tally at(String where) {
        return firstBad == null
                ? this
                : new Tally(
                        checked,
                        lost,
                        duplicated,
                        reordered,
                        corrupt,
                        late,
                        bytes,
                        bytesCompared,
                        where + ", " + firstBad);
    }
}
