package org.jperftest.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the checker saw. With level {@code off} there are no counts.
 *
 * @param checked the messages that arrived
 * @param firstBad the first message that was not as expected, in words
 * @param queuePairs the counts of each queue pair, if there are several
 */
public record Validation(
        String level,
        @Nullable Long checked,
        @Nullable Long lost,
        @Nullable Long duplicated,
        @Nullable Long reordered,
        @Nullable Long corrupt,
        @Nullable String firstBad,
        @Nullable List<Validation> queuePairs) {

    public static final Validation OFF =
            new Validation("off", null, null, null, null, null, null, null);
}
