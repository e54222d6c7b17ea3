package org.jperftest.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the checker saw. With level {@code off} there are no counts.
 *
 * @param checked the messages that arrived
 * @param firstBad the first message that was not as expected, in words
 * @param queuePairs the counts of each queue pair, if there are several
 * @param bytesCheckedPercent the share of the measured bytes that was compared. Absent if none
 *     arrived, and in the files of release 0.1.0
 * @param late the messages that became visible in GPU memory only after their completion, and were
 *     sound then. Absent if there were none
 */
public record Validation(
        String level,
        @Nullable Long checked,
        @Nullable Long lost,
        @Nullable Long duplicated,
        @Nullable Long reordered,
        @Nullable Long corrupt,
        @Nullable String firstBad,
        @Nullable List<Validation> queuePairs,
        @Nullable Double bytesCheckedPercent,
        @Nullable Long late) {
    public static final Validation OFF =
            new Validation("off", null, null, null, null, null, null, null, null, null);

    /** Of these counts, unless the level is off. */
    public static Validation of(Level level, Tally counts, @Nullable List<Validation> queuePairs) {
        return level == Level.OFF
                ? OFF
                : new Validation(
                        level.toString(),
                        counts.checked(),
                        counts.lost(),
                        counts.duplicated(),
                        counts.reordered(),
                        counts.corrupt(),
                        counts.firstBad(),
                        queuePairs,
                        counts.bytesCheckedPercent(),
                        counts.late() == 0 ? null : Long.valueOf(counts.late()));
    }
}
