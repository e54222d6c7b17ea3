package org.jperftest.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.jperftest.result.Level;
import org.jperftest.result.Tally;
import org.jperftest.verbs.Transport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SequenceCheckerTest {
    private static final int MESSAGES = 400;

    /** The last two start just short of where a 32-bit count would turn over. */
    private static final long[] FIRSTS = {0, (1L << 31) - 100, (1L << 32) - 100};

    @Property(tries = 200, seed = "1")
    void countsEachFaultExactly(@ForAll @IntRange(min = 1, max = 600) int size, @ForAll long seed) {
        var random = new Random(seed);
        var transfer = new Transfer(size, Level.FULL, seed);
        long first = FIRSTS[random.nextInt(FIRSTS.length)];
        long end = first + MESSAGES;
        SequenceChecker checker = transfer.checker(first, true);
        long lost = 0;
        long duplicated = 0;
        long reordered = 0;
        long corrupt = 0;
        for (long next = first; next < end; next++) {
            int fault = random.nextInt(20);
            if (fault == 0) {
                lost++;
            } else if (fault == 1) {
                duplicated++;
                deliver(transfer, checker, next, next);
            } else if (fault == 2 && next + 1 < end) {
                reordered++;
                deliver(transfer, checker, next + 1, next);
                next++;
            } else if (fault == 3 && size >= Long.BYTES) {
                corrupt++;
                transfer.send(next);
                transfer.target.flip(random.nextInt(size * Byte.SIZE));
                checker.received(0, true);
            } else {
                deliver(transfer, checker, next);
            }
        }
        Tally tally = transfer.endRun(checker, end);
        assertThat(tally.withoutBytes())
                .isEqualTo(
                        new Tally(
                                MESSAGES - lost + duplicated,
                                lost,
                                duplicated,
                                reordered,
                                corrupt,
                                0,
                                0,
                                0,
                                tally.firstBad()));
        assertThat(tally.passed()).isEqualTo(MESSAGES - lost - corrupt);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    0 1 2 3   | 4 | 0 | 0 | 0 |
                    0 1       | 2 | 2 | 0 | 0 | message 3 was lost
                    1 2 3     | 3 | 1 | 0 | 0 | message 1 was lost
                    0 1 2 3 3 | 5 | 0 | 1 | 0 | message 4 arrived twice
                    0 2 3 1   | 4 | 0 | 0 | 1 | message 2 arrived after a later one
                    0 3 1 1   | 4 | 1 | 1 | 1 | message 2 arrived after a later one
                    """)
    void namesTheFirstBadMessage(
            String arrivals,
            long checked,
            long lost,
            long duplicated,
            long reordered,
            String first) {
        var transfer = new Transfer(64, Level.SEQUENCE, 1);
        SequenceChecker checker = transfer.checker(0, true);
        deliver(
                transfer,
                checker,
                Arrays.stream(arrivals.split(" ")).mapToLong(Long::parseLong).toArray());
        assertThat(transfer.endRun(checker, 4).withoutBytes())
                .isEqualTo(new Tally(checked, lost, duplicated, reordered, 0, 0, 0, 0, first));
        deliver(transfer, checker, 4, 5);
        assertThat(transfer.endRun(checker, 6).withoutBytes())
                .as("the next run")
                .isEqualTo(new Tally(2, 0, 0, 0, 0, 0, 0, 0, null));
    }

    @Test
    void aFlippedBitInAShortCounterIsDamageInAnyMessageTheLastToo() {
        for (int size = 1; size < Long.BYTES; size++) {
            for (int bit = 0; bit < size * Byte.SIZE; bit++) {
                for (int damaged = 0; damaged < 5; damaged++) {
                    var transfer = new Transfer(size, Level.FULL, 0);
                    SequenceChecker checker = transfer.checker(0, true);
                    for (int message = 0; message < 5; message++) {
                        transfer.send(message);
                        if (message == damaged) {
                            transfer.target.flip(bit);
                        }
                        checker.received(0, true);
                    }
                    assertThat(transfer.endRun(checker, 5).violates(Transport.RC))
                            .as("bit %d of message %d, of %d bytes", bit, damaged, size)
                            .isTrue();
                }
            }
        }
    }

    @Property(tries = 100, seed = "2")
    void burstsOfLossThatWrapAShortCounterAreOnlyLoss(
            @ForAll @IntRange(min = 1, max = 9) int size, @ForAll long seed) {
        var random = new Random(seed);
        var transfer = new Transfer(size, Level.SEQUENCE, seed);
        SequenceChecker checker = transfer.checker(0, false);
        long next = 0;
        for (int i = 0; i < MESSAGES; i++) {
            next += random.nextInt(10) == 0 ? random.nextInt(100_000) : 0;
            deliver(transfer, checker, next++);
        }
        Tally tally = transfer.endRun(checker, next);
        assertThat(tally.withoutBytes())
                .isEqualTo(
                        new Tally(MESSAGES, next - MESSAGES, 0, 0, 0, 0, 0, 0, tally.firstBad()));
        assertThat(tally.violates(Transport.UD)).isFalse();
    }

    @Test
    void aMessageOfTheWrongLengthIsCorrupt() {
        var transfer = new Transfer(64, Level.SEQUENCE, 1);
        SequenceChecker checker = transfer.checker(0, true);
        transfer.send(0);
        checker.received(0, false);
        assertThat(transfer.endRun(checker, 1).corrupt()).isOne();
    }

    @Test
    void aMissingWriteIsLostUnlessItCompleted() {
        var transfer = new Transfer(64, Level.SEQUENCE, 1);
        SequenceChecker checker = transfer.checker(0, true);
        checker.written(0, false);
        checker.written(0, true);
        transfer.send(2);
        checker.written(0, true);
        assertThat(transfer.endRun(checker, 3).withoutBytes())
                .isEqualTo(new Tally(2, 1, 0, 0, 1, 0, 0, 0, "message 1 was lost"));
    }

    @Test
    void countsHoldPast32Bits() {
        var counters = new MessageCounters(0);
        counters.note(MessageCounters.Fault.CORRUPT, 5L << 30, 3L << 30);
        counters.endRun(10L << 30);
        assertThat(MessageCounters.snapshot(List.of(counters)))
                .isEqualTo(
                        new Tally(
                                0,
                                10L << 30,
                                0,
                                0,
                                3L << 30,
                                0,
                                0,
                                0,
                                "message 5368709121 was damaged"));
    }

    @Test
    void someLossIsAFigureOnlyWithoutReliability() {
        var some = new Tally(9, 1, 0, 0, 0, 0, 0, 0, null);
        assertThat(EnumSet.allOf(Transport.class))
                .filteredOn(some::violates)
                .containsExactly(Transport.RC);
    }

    private static void deliver(Transfer transfer, SequenceChecker checker, long... sequences) {
        for (long sequence : sequences) {
            transfer.send(sequence);
            checker.received(0, true);
        }
    }
}
