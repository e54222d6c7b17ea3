package org.jperftest.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import org.jperftest.host.PortCounters;
import org.jperftest.result.Tally;
import org.junit.jupiter.api.Test;

/** All times are in milliseconds. */
class ProgressWatchTest {
    private static List<Long> outages(long batch, LongUnaryOperator countAt, LongPredicate looks) {
        var first =
                new Intervals.Reading(
                        0, Instant.EPOCH, 0, Tally.EMPTY, PortCounters.read("shm0", 1));
        var watch = new ProgressWatch(first, batch, 60);
        long now = 25;
        for (; now < 20_000; now += 25) {
            if (looks.test(now)) {
                watch.look(now * 1_000_000, Instant.ofEpochMilli(now), countAt.applyAsLong(now));
            }
        }
        watch.finish(now * 1_000_000, Instant.ofEpochMilli(now), countAt.applyAsLong(now));
        return watch.outages().stream()
                .map(wait -> Duration.between(wait.from(), wait.to()).toMillis())
                .toList();
    }

    /** The time that has passed outside a stop. */
    private static long stopped(long now, long from, long length) {
        return now - Math.clamp(now - from, 0, length);
    }

    @Test
    void eachStopIsOneOutageWhereverItFalls() {
        for (long from : new long[] {0, 100, 9000}) {
            assertThat(outages(1, now -> stopped(now, from, 3000) * 100, _ -> true))
                    .containsExactly(3025L);
        }
        assertThat(outages(1, now -> stopped(now, 17_000, 3000) * 100, _ -> true))
                .containsExactly(3000L);
        assertThat(outages(1, now -> stopped(stopped(now, 1000, 500), 1100, 700) * 100, _ -> true))
                .containsExactly(525L, 725L);
        assertThat(outages(1, _ -> 0, _ -> true)).containsExactly(20_000L);
    }

    @Test
    void aTimeWithoutLooksIsAnOutageOnlyIfTheMessagesStoppedToo() {
        LongPredicate looks = now -> now <= 5000 || now >= 8000;
        assertThat(outages(1, now -> stopped(now, 5000, 2990) * 100, looks)).containsExactly(3000L);
        assertThat(outages(1, now -> now * 100, looks)).isEmpty();
    }

    @Test
    void slowMessagesAndBatchesAreNoOutageButAStopAmongThemIs() {
        assertThat(outages(1, now -> now / 1350, _ -> true)).isEmpty();
        assertThat(outages(1, now -> now / 7000, _ -> true)).isEmpty();
        assertThat(outages(100, now -> now / 2000 * 100, _ -> true)).isEmpty();
        assertThat(outages(1, now -> stopped(now, 10_000, 3000) / 500, _ -> true))
                .containsExactly(3500L);
    }
}
