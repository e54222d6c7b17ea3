package org.jperftest.scatter;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class SendPlannerTest {
    /** A negative length stands for an unregistered piece. One planner sees several lists. */
    @Property(seed = "7", tries = 300)
    void bouncesNoMoreThanTheBestOfAllChoices(
            @ForAll @Size(max = 4)
                    List<@Size(max = 10) List<@IntRange(min = -20, max = 99) Integer>> lists,
            @ForAll @IntRange(min = 1, max = 6) int limit) {
        var planner = new SendPlanner(limit);
        for (List<Integer> lengths : lists) {
            long fewest = fewestBounced(listOf(lengths), limit);
            for (int repeat = 0; repeat < 2; repeat++) {
                ScatterList list = listOf(lengths);
                assertThat(planner.fit(list)).isEqualTo(fewest);
                assertThat(entries(list, i -> list.get(i).direct)).isLessThanOrEqualTo(limit);
            }
        }
    }

    private static ScatterList listOf(List<Integer> lengths) {
        var list = new ScatterList();
        lengths.forEach(n -> list.append(null, MemorySegment.NULL, 0, Math.abs(n), n > 0));
        return list;
    }

    private static long fewestBounced(ScatterList list, int limit) {
        long fewest = Long.MAX_VALUE;
        for (int choice = 0; choice < 1 << list.size(); choice++) {
            int kept = choice;
            IntPredicate direct = i -> list.get(i).direct && (kept >> i & 1) == 1;
            if (entries(list, direct) <= limit) {
                var bounced = IntStream.range(0, list.size()).filter(direct.negate());
                fewest = Math.min(fewest, bounced.mapToLong(i -> list.get(i).length).sum());
            }
        }
        return fewest;
    }

    private static long entries(ScatterList list, IntPredicate direct) {
        return IntStream.range(0, list.size())
                .filter(i -> i == 0 || direct.test(i) || direct.test(i - 1))
                .count();
    }
}
