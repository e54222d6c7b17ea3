package org.jperftest.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Requests;
import org.junit.jupiter.api.Test;

class ReceivePoolTest {
    private static final int BYTES = 100;
    private static final int TAG = 3;

    /** A receive queue that hands out its requests in the order of their posting. */
    private static final class Posted implements Requests {
        final Map<Integer, Long> ids = new HashMap<>();
        final Map<Integer, Long> offsets = new HashMap<>();
        final Deque<Long> queue = new ArrayDeque<>();

        @Override
        public void id(int request, long id) {
            ids.put(request, id);
        }

        @Override
        public void piece(int request, int piece, MemoryRegion region, long offset, int length) {
            offsets.put(request, offset);
        }

        @Override
        public void pieceCount(int request, int count) {}

        @Override
        public void post(int first, int count) {
            IntStream.range(first, first + count).mapToObj(ids::get).forEach(queue::add);
        }
    }

    @Property(tries = 100, seed = "1")
    void aBufferIsPostedAgainOnlyAfterItsReleaseInAnyOrder(
            @ForAll @IntRange(min = 1, max = 40) int count,
            @ForAll @IntRange(min = 1, max = 10) int batch,
            @ForAll long seed) {
        var random = new Random(seed);
        var posted = new Posted();
        var memory = new Memory(count * Slots.strideFor(BYTES));
        var pool = new ReceivePool(posted, memory.cut(BYTES), count, TAG, batch, Long.MAX_VALUE);
        var taken = new ArrayList<Long>();
        for (int step = 0; step < 200; step++) {
            if (random.nextBoolean() && !posted.queue.isEmpty()) {
                long id = posted.queue.remove();
                assertThat(ReceivePool.tag(id)).isEqualTo(TAG);
                assertThat(pool.buffer(id))
                        .isEqualTo(
                                memory.segment()
                                        .asSlice(posted.offsets.get(ReceivePool.slot(id)), BYTES));
                taken.add(id);
            } else if (!taken.isEmpty()) {
                pool.release(taken.remove(random.nextBoolean() ? 0 : random.nextInt(taken.size())));
            }
            var out = new HashSet<>(posted.queue);
            out.addAll(taken);
            assertThat(out).hasSize(posted.queue.size() + taken.size()).hasSize(pool.posted());
            assertThat(count - out.size()).as("held back").isLessThan(batch);
        }
        taken.forEach(pool::release);
        pool.flush();
        assertThat(posted.queue).containsExactlyInAnyOrderElementsOf(posted.ids.values());
        assertThat(posted.offsets.values()).doesNotHaveDuplicates();
    }

    @Property(tries = 20, seed = "1")
    void aSecondReleaseThrowsAndPostsNothing(
            @ForAll @IntRange(min = 1, max = 5) int count,
            @ForAll @IntRange(min = 1, max = 5) int batch) {
        var posted = new Posted();
        var pool = new ReceivePool(posted, null, count, -TAG, batch, Long.MAX_VALUE);
        for (int message = 0; message < 300 * count; message++) {
            long id = posted.queue.remove();
            assertThat(ReceivePool.tag(id)).isEqualTo(-TAG);
            pool.release(id);
            assertThatIllegalStateException().isThrownBy(() -> pool.release(id));
            if (posted.queue.isEmpty()) {
                pool.flush();
            }
            assertThat(posted.queue.stream().map(ReceivePool::slot)).doesNotHaveDuplicates();
        }
    }

    @Test
    void aForeignIdThrows() {
        var other = new Posted();
        var _ = new ReceivePool(other, null, 4, TAG + 1, 1, Long.MAX_VALUE);
        var pool = new ReceivePool(new Posted(), null, 4, TAG, 1, Long.MAX_VALUE);
        for (long id : new long[] {other.queue.remove(), (long) TAG << 32 | 4, -1}) {
            assertThatIllegalArgumentException().isThrownBy(() -> pool.release(id));
        }
        assertThat(pool.posted()).isEqualTo(4);
    }

    @Test
    void postsNoMoreThanItsAllowanceAndNothingOnceRetired() {
        var posted = new Posted();
        var pool = new ReceivePool(posted, null, 4, 0, 1, 10);
        int received = 0;
        for (; !posted.queue.isEmpty(); received++) {
            pool.release(posted.queue.remove());
        }
        assertThat(received).isEqualTo(10);

        var retired = new ReceivePool(posted, null, 4, 0, 1, Long.MAX_VALUE);
        retired.retire();
        retired.release(posted.queue.remove());
        assertThat(posted.queue).hasSize(3);
    }
}
