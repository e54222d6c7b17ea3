package org.jperftest.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.jperftest.result.Level;
import org.jperftest.result.Tally;
import org.junit.jupiter.api.Test;

class PendingBodiesTest {
    private static final int SLOTS = 16;
    private static final int SPARE = 4;

    /** One queue pair's ring, into which messages are written in place. */
    private static final class Ring {
        final List<Long> released = new ArrayList<>();
        final Memory memory;
        final Slots slots;
        final Stamps stamps;
        final MessageCounters counters = new MessageCounters(0);
        final SequenceChecker checker;
        final PendingBodies bodies;
        final PendingBodies.Source source;
        long next;

        Ring(int bytes, BodyPattern pattern) {
            this(bytes, pattern, false);
        }

        Ring(int bytes, BodyPattern pattern, boolean shared) {
            memory = new Memory(SLOTS * Slots.strideFor(bytes));
            slots = memory.cut(bytes);
            pattern.fill(slots);
            stamps = new Stamps(slots, Level.SEQUENCE, pattern, 5);
            checker = new SequenceChecker(stamps, counters, true);
            bodies = new PendingBodies(bytes, SPARE, 1, shared);
            source = bodies.forQueuePair(checker, released::add);
        }

        /** The next message arrives, with this bit flipped unless it is negative. */
        void arrive(long bit) {
            int slot = (int) (next % SLOTS);
            stamps.write(slot, next);
            if (bit >= 0) {
                memory.flip(slots.offset(slot) * Byte.SIZE + bit);
            }
            source.add(slot, checker.received(slot, true), next++);
        }

        Tally end() {
            bodies.drain();
            assertThat(released).isEqualTo(LongStream.range(0, next).boxed().toList());
            checker.endRun(next);
            return MessageCounters.snapshot(List.of(counters));
        }
    }

    @Property(tries = 150, seed = "1")
    void anyFlippedBitCountsOnce(
            @ForAll @IntRange(min = 129, max = 200_000) int bytes, @ForAll long seed) {
        var random = new Random(seed);
        byte[] payload = new byte[random.nextBoolean() ? 0 : 4 * (1 + random.nextInt(5000))];
        random.nextBytes(payload);
        var ring = new Ring(bytes, BodyPattern.of(payload));
        ring.arrive(-1);
        ring.arrive(random.nextLong(8L * bytes));
        ring.arrive(-1);
        assertThat(ring.end().withoutBytes())
                .isEqualTo(new Tally(3, 0, 0, 0, 1, 0, 0, 0, "message 2 was damaged"));
    }

    @Test
    void aThreadWithTimeComparesEveryByte() {
        var ring = new Ring(100_000, BodyPattern.NOISE);
        for (int i = 0; i < 50; i++) {
            ring.arrive(-1);
            ring.bodies.drain();
        }
        assertThat(ring.bodies.compareSome()).isFalse();
        assertThat(ring.end()).isEqualTo(new Tally(50, 0, 0, 0, 0, 0, 5_000_000, 5_000_000, null));
    }

    @Test
    void aThreadWithoutTimeKeepsOnlyTheSpareSlotsAndSaysWhatItLeftOut() {
        var ring = new Ring(7200, BodyPattern.NOISE);
        for (int i = 0; i < 104; i++) {
            ring.arrive(-1);
            assertThat(ring.source.held()).isLessThanOrEqualTo(SPARE);
        }
        Tally tally = ring.end();
        assertThat(tally.bytesCompared()).isEqualTo(100 * 72 + SPARE * 7200);
        assertThat(tally.bytesCheckedPercent()).isEqualTo(4.8);
    }

    @Test
    void aThreadThatUsuallyKeepsUpComparesItsBacklog() {
        var ring = new Ring(4096, BodyPattern.NOISE);
        for (int i = 0; i < 3 * SLOTS; i++) {
            ring.arrive(-1);
            if (i < 2 * SLOTS) {
                ring.bodies.compareSome();
            }
        }
        assertThat(ring.end().bytesCheckedPercent()).isEqualTo(100);
    }

    @Test
    void unmeasuredTrafficIsComparedWhateverThatCosts() {
        var ring = new Ring(4096, BodyPattern.NOISE);
        ring.bodies.compareAll(true);
        for (int i = 0; i < SLOTS; i++) {
            ring.arrive(i == 1 ? 2048 * Byte.SIZE : -1);
        }
        assertThat(ring.end().corrupt()).isEqualTo(1);
    }

    @Test
    void anotherThreadComparesWhatThePollingThreadHasNoTimeFor() {
        var ring = new Ring(7200, BodyPattern.NOISE, true);
        for (int i = 0; i < 100; i++) {
            ring.arrive(-1);
            while (ring.bodies.compareAhead()) {
                assertThat(ring.source.held()).isLessThanOrEqualTo(SPARE);
            }
        }
        assertThat(ring.end()).isEqualTo(new Tally(100, 0, 0, 0, 0, 0, 720_000, 720_000, null));
    }

    /** Damage that another thread has seen must not be dropped because its message is overdue. */
    @Property(tries = 100, seed = "2")
    void whatAnotherThreadFindsIsCountedOnce(
            @ForAll @IntRange(min = 129, max = 70_000) int bytes, @ForAll long seed) {
        var random = new Random(seed);
        var ring = new Ring(bytes, BodyPattern.NOISE, true);
        int bad = random.nextInt(SLOTS);
        for (int i = 0; i < SLOTS; i++) {
            ring.arrive(i == bad ? random.nextLong(8L * bytes) : -1);
            while (ring.bodies.compareAhead()) {
                assertThat(ring.source.held()).isLessThanOrEqualTo(SPARE);
            }
        }
        assertThat(ring.end().withoutBytes())
                .isEqualTo(
                        new Tally(
                                SLOTS,
                                0,
                                0,
                                0,
                                1,
                                0,
                                0,
                                0,
                                "message " + (bad + 1) + " was damaged"));
    }

    @Test
    void oneByteLessThanAllIsNotAHundredPercent() {
        assertThat(
                        new Tally(1, 0, 0, 0, 0, 0, 1L << 58, (1L << 58) - 1, null)
                                .bytesCheckedPercent())
                .isEqualTo(99.99);
    }
}
