package org.jperftest.session;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;
import org.jperftest.engine.Samples;
import org.jperftest.result.BandwidthDetail;
import org.jperftest.result.Direction;
import org.jperftest.result.JvmActivity;
import org.jperftest.result.Measurement;
import org.jperftest.result.Validation;
import org.jspecify.annotations.Nullable;

/** A test's rows in bounded memory. Past the bound, neighbouring periods become one longer row. */
final class Rows {
    static final int MOST = 1000;
    private static final int MOST_INTERVALS = 100;

    private record Kept(Measurement row, long periods) {}

    private final List<Kept> kept = new ArrayList<>();

    void add(Measurement row) {
        if (kept.size() == MOST) {
            // The shortest pair, and of those the oldest, so that the rows stay about equally long.
            int at = 0;
            for (int i = 1; i < MOST - 1; i++) {
                at = periods(i) < periods(at) ? i : at;
            }
            kept.set(at, new Kept(merge(kept.get(at).row(), kept.get(at + 1).row()), periods(at)));
            kept.remove(at + 1);
        }
        kept.add(new Kept(row, 1));
    }

    private long periods(int pair) {
        return kept.get(pair).periods() + kept.get(pair + 1).periods();
    }

    boolean isEmpty() {
        return kept.isEmpty();
    }

    Measurement last() {
        return kept.getLast().row();
    }

    List<Measurement> all() {
        return kept.stream().map(Kept::row).toList();
    }

    /** One row for two of one size that followed each other. */
    static Measurement merge(Measurement a, Measurement b) {
        double seconds = a.seconds() + b.seconds();
        DoubleBinaryOperator mean =
                (x, y) -> seconds == 0 ? 0 : (x * a.seconds() + y * b.seconds()) / seconds;
        return new Measurement(
                b.messageBytes(),
                a.messages() + b.messages(),
                seconds,
                mean.applyAsDouble(a.gigabitsPerSecond(), b.gigabitsPerSecond()),
                mean.applyAsDouble(a.messagesPerSecond(), b.messagesPerSecond()),
                sum(a.validation(), b.validation()),
                both(a.latencyNanos(), b.latencyNanos(), Samples::merge),
                both(a.bandwidth(), b.bandwidth(), (x, y) -> join(x, y, seconds)),
                b.depths(),
                both(a.jvm(), b.jvm(), Rows::sum),
                both(a.remoteJvm(), b.remoteJvm(), Rows::sum),
                both(a.cpuPercent(), b.cpuPercent(), mean::applyAsDouble),
                both(a.counters(), b.counters(), Rows::sum),
                both(a.remoteCounters(), b.remoteCounters(), Rows::sum),
                both(
                        a.directions(),
                        b.directions(),
                        (x, y) ->
                                pairwise(
                                        x,
                                        y,
                                        (p, q) ->
                                                new Direction(
                                                        p.messages() + q.messages(),
                                                        mean.applyAsDouble(
                                                                p.gigabitsPerSecond(),
                                                                q.gigabitsPerSecond()),
                                                        Math.max(
                                                                p.peakGigabitsPerSecond(),
                                                                q.peakGigabitsPerSecond()),
                                                        mean.applyAsDouble(
                                                                p.messagesPerSecond(),
                                                                q.messagesPerSecond())))));
    }

    private static BandwidthDetail join(BandwidthDetail a, BandwidthDetail b, double seconds) {
        double[] rates = new double[MOST_INTERVALS];
        double step = seconds / MOST_INTERVALS;
        double from = 0;
        for (BandwidthDetail part : List.of(a, b)) {
            for (double rate : part.intervalGigabitsPerSecond()) {
                double to = from + part.intervalSeconds();
                for (int i = (int) (from / step); i < MOST_INTERVALS && i * step < to; i++) {
                    rates[i] +=
                            rate * (Math.min(to, (i + 1) * step) - Math.max(from, i * step)) / step;
                }
                from = to;
            }
        }
        return new BandwidthDetail(
                Math.max(a.peakGigabitsPerSecond(), b.peakGigabitsPerSecond()),
                Math.min(a.worstGigabitsPerSecond(), b.worstGigabitsPerSecond()),
                step,
                Arrays.stream(rates).boxed().toList(),
                a.receiverStalls() + b.receiverStalls(),
                a.bouncedBytes() + b.bouncedBytes());
    }

    private static Validation sum(Validation a, Validation b) {
        return new Validation(
                a.level(),
                both(a.checked(), b.checked(), Long::sum),
                both(a.lost(), b.lost(), Long::sum),
                both(a.duplicated(), b.duplicated(), Long::sum),
                both(a.reordered(), b.reordered(), Long::sum),
                both(a.corrupt(), b.corrupt(), Long::sum),
                a.firstBad() != null ? a.firstBad() : b.firstBad(),
                both(a.queuePairs(), b.queuePairs(), (x, y) -> pairwise(x, y, Rows::sum)),
                both(
                        a.bytesCheckedPercent(),
                        b.bytesCheckedPercent(),
                        (x, y) -> x + (y - x) * share(b, a)),
                a.late() == null
                        ? b.late()
                        : Long.valueOf(a.late() + requireNonNullElse(b.late(), 0L)));
    }

    /** The share of two rows' messages that the first has. */
    private static double share(Validation one, Validation other) {
        double own = requireNonNullElse(one.checked(), 0L);
        return own / Math.max(own + requireNonNullElse(other.checked(), 0L), 1);
    }

    private static JvmActivity sum(JvmActivity a, JvmActivity b) {
        return new JvmActivity(
                a.gcPauses() + b.gcPauses(),
                a.gcMillis() + b.gcMillis(),
                a.compilationMillis() + b.compilationMillis(),
                a.allocatedBytes() + b.allocatedBytes(),
                a.offCoreMicros() + b.offCoreMicros());
    }

    private static Map<String, Long> sum(Map<String, Long> a, Map<String, Long> b) {
        var sum = new TreeMap<>(a);
        b.forEach((name, change) -> sum.merge(name, change, Long::sum));
        return sum;
    }

    private static <T> List<T> pairwise(List<T> a, List<T> b, BinaryOperator<T> join) {
        return IntStream.range(0, a.size()).mapToObj(i -> join.apply(a.get(i), b.get(i))).toList();
    }

    private static <T> @Nullable T both(@Nullable T a, @Nullable T b, BinaryOperator<T> join) {
        return a == null ? b : b == null ? a : join.apply(a, b);
    }
}
