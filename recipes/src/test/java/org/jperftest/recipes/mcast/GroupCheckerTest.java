package org.jperftest.recipes.mcast;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jperftest.verbs.Gid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

    /** simnic has no multicast, so its four faults are made here, each to the second of three. */
    @ParameterizedTest
    @CsvSource({"drop, 1, 0, 0", "duplicate, 0, 1, 0", "stale, 0, 0, 1", "corrupt, 0, 0, 1"})
    void eachFaultIsCounted(String fault, long lost, long duplicated, long corrupt) {
        var checker = new GroupChecker(GROUP);
        var pattern = new TestPattern(GROUP);
        checker.accept(HOST, 5, stamp(0), pattern.of(stamp(0), 1000), 0);
        MemorySegment second = pattern.of(stamp(fault.equals("stale") ? 0 : 1), 1000);
        if (fault.equals("corrupt")) {
            second.set(
                    ValueLayout.JAVA_BYTE,
                    500,
                    (byte) (second.get(ValueLayout.JAVA_BYTE, 500) ^ 1));
        }
        for (int copy = 0; copy < 1 - lost + duplicated; copy++) {
            checker.accept(HOST, 5, stamp(1), second, 0);
        }
        checker.accept(HOST, 5, stamp(2), pattern.of(stamp(2), 1000), 0);
        assertThat(checker.counts())
                .extracting("lost", "duplicated", "corrupt")
                .containsExactly(lost, duplicated, corrupt);
    }

    @Test
    void theVerdictSaysHowMuchWasCompared() {
        var ours = new GroupChecker(GROUP);
        ours.accept(HOST, 5, stamp(0), new TestPattern(GROUP).of(stamp(0), 999), 0);
        var mckeys = new GroupChecker(GROUP);
        mckeys.accept(HOST, 17, 17, MemorySegment.ofArray(new byte[1]), 0);
        assertThat(McastCommand.passed(List.of(ours.counts())))
                .isEqualTo(
                        "Validation passed: 1 messages (0 lost, 0 duplicated, 0 reordered), every"
                                + " byte compared.");
        assertThat(McastCommand.passed(List.of(ours.counts(), mckeys.counts())))
                .contains("99% of their bytes compared");
        assertThat(McastCommand.passed(List.of(mckeys.counts())))
                .startsWith("Not validated: 1 messages without sequence numbers, no byte compared");
    }

    private static int stamp(int sequence) {
        return ImmediateData.of(1, sequence, true);
    }

    private static boolean accept(GroupChecker checker, int queuePair, int stamp) {
        return checker.accept(HOST, queuePair, stamp, MemorySegment.NULL, 0);
    }
}
