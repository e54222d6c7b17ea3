package org.jperftest.recipes.mcast;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.Random;
import java.util.TreeSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jperftest.verbs.Gid;
import org.junit.jupiter.api.Test;

class GroupCheckerTest {
    private static final Gid HOST = Gid.of(InetAddress.ofLiteral("192.0.2.1"));
    private static final InetAddress GROUP = InetAddress.ofLiteral("239.1.1.1");

    @Property(seed = "7", tries = 50)
    void countsEqualThoseOfAnUnboundedRecordAcrossTheWrap(@ForAll long seed) {
        var random = new Random(seed);
        var checker = new GroupChecker(GROUP);
        var seen = new TreeSet<Long>();
        long first = (1L << ImmediateData.SEQUENCE_BITS) - random.nextInt(10_000);
        long duplicated = 0;
        long reordered = 0;
        for (long number = first, i = 0; i < 3000; i++) {
            boolean newest = seen.isEmpty() || number > seen.last();
            boolean fresh = seen.add(number);
            duplicated += fresh ? 0 : 1;
            reordered += fresh && !newest ? 1 : 0;
            assertThat(accept(checker, 5, ImmediateData.of(1, number, false))).isEqualTo(newest);
            number =
                    seen.last()
                            + (random.nextInt(200) == 0
                                    ? random.nextInt(1 - SequenceWindow.SIZE, 9000)
                                    : random.nextInt(-4, 6));
        }
        GroupCounts counts = checker.counts();
        assertThat(counts.received()).isEqualTo(seen.size());
        assertThat(counts.lost()).isEqualTo(seen.last() - first + 1 - seen.tailSet(first).size());
        assertThat(counts.duplicated()).isEqualTo(duplicated);
        assertThat(counts.reordered()).isEqualTo(reordered);
    }

    @Test
    void eachSenderAndEachRestartHasItsOwnSequence() {
        var checker = new GroupChecker(GROUP);
        for (int number : new int[] {0, 1, 3}) {
            accept(checker, 5, ImmediateData.of(1, number, false));
            accept(checker, 6, ImmediateData.of(1, number, false));
            accept(checker, 5, ImmediateData.of(2, number, false));
        }
        assertThat(checker.counts())
                .extracting("senders", "received", "lost", "duplicated")
                .containsExactly(3, 9L, 3L, 0L);
    }

    @Test
    void sendersPastTheLimitAreReceivedUnchecked() {
        var checker = new GroupChecker(GROUP);
        for (int sender = 0; sender < GroupChecker.MOST_SENDERS + 2; sender++) {
            accept(checker, sender, ImmediateData.of(1, 0, false));
        }
        assertThat(checker.counts())
                .extracting("senders", "unsequenced")
                .containsExactly(GroupChecker.MOST_SENDERS, 2L);
    }

    @Test
    void mckeysConstantImmediateIsNotADuplicate() {
        var checker = new GroupChecker(GROUP);
        accept(checker, 17, 17);
        assertThat(accept(checker, 17, 17)).isTrue();
        assertThat(checker.counts())
                .extracting("received", "duplicated", "unsequenced")
                .containsExactly(2L, 0L, 2L);
    }

    @Test
    void anotherGroupsOrAnEarlierTestMessageIsCorrupt() {
        var checker = new GroupChecker(GROUP);
        var own = new TestPattern(GROUP);
        var other = new TestPattern(InetAddress.ofLiteral("239.1.1.2"));
        assertThat(checker.accept(HOST, 5, stamp(0), own.of(stamp(0), 100), 0)).isTrue();
        assertThat(checker.accept(HOST, 5, stamp(1), other.of(stamp(1), 100), 0)).isFalse();
        assertThat(checker.accept(HOST, 5, stamp(2), own.of(stamp(0), 100), 0)).isFalse();
        assertThat(checker.counts())
                .extracting("received", "corrupt", "lost")
                .containsExactly(1L, 2L, 0L);
    }

    private static int stamp(int sequence) {
        return ImmediateData.of(1, sequence, true);
    }

    private static boolean accept(GroupChecker checker, int queuePair, int stamp) {
        return checker.accept(HOST, queuePair, stamp, MemorySegment.NULL, 0);
    }
}
