package org.jperftest.cluster.result;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An incast or an all-to-all.
 *
 * @param target absent in an all-to-all
 * @param gigabitsPerSecond all the data, over the time of the longest test
 * @param fairness Jain's index of the senders' rates: 1 if all are equal, 1/n if one takes all
 * @param counters by node, the port counters that moved
 */
public record Load(
        String test,
        int rail,
        @Nullable String target,
        double gigabitsPerSecond,
        double fairness,
        List<Share> senders,
        Map<String, Map<String, Long>> counters) {

    /** A sender's rate, and its fraction of all senders' rates. */
    public record Share(String node, double gigabitsPerSecond, double share) {}
}
