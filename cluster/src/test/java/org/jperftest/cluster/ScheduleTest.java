package org.jperftest.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.cluster.plan.Schedule;
import org.junit.jupiter.api.Test;

class ScheduleTest {
    @Test
    void everyTwoNodesMeetOnceAndNoNodeIsInTwoPairsOfARound() {
        for (int count = 2; count <= 33; count++) {
            List<Integer> nodes = IntStream.range(0, count).map(i -> 3 * i).boxed().toList();
            var met = new ArrayList<Set<Integer>>();
            for (int round = 0; round < Schedule.roundsForAll(count); round++) {
                List<Schedule.Pair> pairs = Schedule.round(nodes, round, 40);
                assertThat(pairs.stream().flatMap(pair -> Stream.of(pair.from(), pair.to())))
                        .doesNotHaveDuplicates();
                pairs.forEach(pair -> met.add(Set.of(pair.from(), pair.to())));
            }
            assertThat(new HashSet<>(met).size())
                    .isEqualTo(met.size())
                    .isEqualTo(count * (count - 1) / 2);
        }
    }

    @Test
    void fewRoundsSpreadANodesPartnersOverTheCluster() {
        List<Integer> nodes = IntStream.range(0, 1024).boxed().toList();
        var blocks = new HashSet<Integer>();
        for (int round = 0; round < 32; round++) {
            Schedule.round(nodes, round, 32).stream()
                    .filter(pair -> pair.from() == 500 || pair.to() == 500)
                    .forEach(pair -> blocks.add((pair.from() + pair.to() - 500) / 64));
        }
        assertThat(blocks).hasSize(16);
    }
}
