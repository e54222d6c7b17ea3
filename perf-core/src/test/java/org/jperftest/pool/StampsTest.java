package org.jperftest.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.jperftest.result.Level;
import org.jperftest.result.Tally;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StampsTest {
    private static final int BLOCK = 256;

    /** Every short size, and those around the first memcmp, a block and an 8 KiB piece. */
    private static final List<Integer> SIZES =
            Stream.of(
                            IntStream.rangeClosed(1, 40),
                            IntStream.rangeClosed(118, 130),
                            IntStream.rangeClosed(250, 275),
                            IntStream.rangeClosed(8188, 8210),
                            IntStream.of(1000, 4096, 65536))
                    .flatMap(IntStream::boxed)
                    .toList();

    @Property(tries = 30, seed = "1")
    void aMessagePassesOnceAndOnlyAsItself(
            @ForAll long salt,
            @ForAll @LongRange(max = 1L << 50) long sequence,
            @ForAll boolean full) {
        for (int size : SIZES) {
            var transfer = new Transfer(size, full ? Level.FULL : Level.SEQUENCE, salt);
            assertThat(transfer.receiver.matches(0, sequence)).as("fresh, %d", size).isFalse();
            transfer.send(sequence);
            assertThat(transfer.receiver.matches(0, sequence)).as("sent, %d", size).isTrue();
            assertThat(transfer.receiver.matches(0, sequence + 1)).as("next, %d", size).isFalse();
            transfer.receiver.wipe(0);
            assertThat(transfer.receiver.matches(0, sequence)).as("wiped, %d", size).isFalse();
        }
    }

    @Test
    void aSlotThatWasNotWrittenNeverPassesThoughItsCounterWraps() {
        for (int size : SIZES) {
            for (long ring : new long[] {1, 128, 1 << 15, 1L << 32}) {
                var transfer = new Transfer(size, Level.SEQUENCE, 7);
                SequenceChecker checker = transfer.checker(0, true);
                transfer.send(0);
                checker.received(0, true);
                transfer.endRun(checker, ring);
                checker.received(0, true);
                assertThat(transfer.endRun(checker, ring + 1).withoutBytes())
                        .as("%d bytes, %d later", size, ring)
                        .isEqualTo(
                                new Tally(
                                        1,
                                        0,
                                        0,
                                        0,
                                        1,
                                        0,
                                        0,
                                        0,
                                        "message 1 completed without its buffer being written"));
            }
        }
    }

    @Property(tries = 40, seed = "2")
    void whatAnotherSizeOrRunLeftBehindNeverPasses(@ForAll long seed) {
        var random = new Random(seed);
        var pool = new Memory(65536);
        long salt = random.nextLong();
        for (int run = 0; run < 30; run++) {
            int size = SIZES.get(random.nextInt(SIZES.size()));
            var transfer = new Transfer(pool, size, Level.SEQUENCE, salt);
            int slots = Math.min(pool.cut(size).count(), 64);
            for (int slot = 0; slot < slots; slot++) {
                // The worst case: the same salt and the same numbers, and nothing was checked.
                assertThat(transfer.receiver.matches(slot, slot)).isFalse();
                transfer.receiver.write(slot, slot);
            }
        }
    }

    @Test
    void anotherConnectionsMessageDoesNotPass() {
        var transfer = new Transfer(64, Level.SEQUENCE, 0x1234_5678_9abcL);
        transfer.send(5);
        assertThat(
                        new Stamps(transfer.target.cut(64), Level.SEQUENCE, BodyPattern.NOISE, 99)
                                .matches(0, 5))
                .isFalse();
    }

    @Test
    void aStaleTailFailsAtEitherLevel() {
        for (int size : SIZES.subList(15, SIZES.size())) {
            var transfer = new Transfer(size, Level.SEQUENCE, 3);
            transfer.send(1);
            transfer.sendExcept(2, size / 2, size);
            assertThat(transfer.receiver.matches(0, 2)).as("%d bytes", size).isFalse();
        }
    }

    @Property(tries = 200, seed = "3")
    void fullFindsAny256StaleBytesAndSequenceDoesNot(
            @ForAll @IntRange(min = 600, max = 20_000) int size,
            @ForAll @IntRange(min = 1, max = 100_000) int age,
            @ForAll long seed) {
        int from = 8 + new Random(seed).nextInt(size - BLOCK - 16);
        for (Level level : List.of(Level.FULL, Level.SEQUENCE)) {
            var transfer = new Transfer(size, level, seed);
            transfer.send(0);
            transfer.sendExcept(age, from, from + BLOCK);
            assertThat(transfer.receiver.matches(0, age)).isEqualTo(level == Level.SEQUENCE);
        }
    }

    @Test
    void fullFindsAStaleBlockOfARepeatedRead() {
        var transfer = new Transfer(4096, Level.FULL, 3);
        SequenceChecker checker = transfer.checker(0, true);
        transfer.send(9);
        checker.fetched(0, 9);
        transfer.sendExcept(9, 4 * BLOCK, 5 * BLOCK);
        checker.fetched(0, 9);
        assertThat(transfer.endRun(checker, 2).withoutBytes())
                .isEqualTo(new Tally(2, 0, 0, 0, 1, 0, 0, 0, "message 2 was damaged"));
    }

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "FULL"})
    void anyFlippedBitIsFound(Level level) {
        for (int size : SIZES) {
            var transfer = new Transfer(size, level, size);
            transfer.send(77);
            long bits = (long) size * Byte.SIZE;
            for (long bit = 0; bit < bits; bit += size < 300 || bits - bit < 400 ? 1 : 331) {
                transfer.target.flip(bit);
                assertThat(transfer.receiver.matches(0, 77))
                        .as("bit %d of %d", bit, bits)
                        .isFalse();
                transfer.target.flip(bit);
            }
            assertThat(transfer.receiver.matches(0, 77)).isTrue();
        }
    }
}
