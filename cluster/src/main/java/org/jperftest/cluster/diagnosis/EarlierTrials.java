package org.jperftest.cluster.diagnosis;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.Suspect.Way;

/**
 * How often each node fell short in the earlier passes of a burn-in. A stall that is too rare for
 * any one pass stands out in their sum.
 */
public final class EarlierTrials {
    private final Map<TestSpec, Tally> tallies = new HashMap<>();

    Tally of(TestSpec test) {
        return tallies.computeIfAbsent(test, _ -> new Tally());
    }

    /** Trials, and the bad ones among them. */
    record Count(long all, long bad) {
        static final Count NONE = new Count(0, 0);

        Count plus(Count other) {
            return new Count(all + other.all, bad + other.bad);
        }
    }

    /** Those of one test. */
    static final class Tally {
        /** Fisher's test takes an int. Earlier passes are forgotten at this many trials. */
        private static final long MOST_TRIALS = 1 << 30;

        private final Map<Integer, Count> sent = new HashMap<>();
        private final Map<Integer, Count> received = new HashMap<>();

        /** For each node, up to two partners of its bad trials. */
        private final Map<Integer, Set<Integer>> partners = new HashMap<>();

        Count total = Count.NONE;
        int passes;

        void add(Pair pair, boolean bad) {
            if (total.all() == MOST_TRIALS) {
                sent.clear();
                received.clear();
                total = Count.NONE;
            }
            var one = new Count(1, bad ? 1 : 0);
            total = total.plus(one);
            sent.merge(pair.from(), one, Count::plus);
            received.merge(pair.to(), one, Count::plus);
            for (Pair way : bad ? List.of(pair, pair.reversed()) : List.<Pair>of()) {
                Set<Integer> own = partners.computeIfAbsent(way.from(), _ -> new HashSet<>());
                if (own.size() < 2) {
                    own.add(way.to());
                }
            }
        }

        Count of(int node, Way way) {
            return (way == Way.RECEIVING ? Count.NONE : sent.getOrDefault(node, Count.NONE))
                    .plus(
                            way == Way.SENDING
                                    ? Count.NONE
                                    : received.getOrDefault(node, Count.NONE));
        }

        boolean wasBadOnlyWithin(int node, Pair pair) {
            return List.of(pair.from(), pair.to())
                    .containsAll(partners.getOrDefault(node, Set.of()));
        }
    }
}
