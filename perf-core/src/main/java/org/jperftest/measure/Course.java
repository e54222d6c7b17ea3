package org.jperftest.measure;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * How many messages an end moved in how long, and how evenly. Rates are messages per second.
 *
 * @param intervals the run cut into equal parts
 */
public record Course(long messages, long nanos, double peak, double worst, List<Double> intervals) {
    public static final Course NONE = new Course(0, 0, 0, 0, List.of());

    private static final int MOST_INTERVALS = 100;
    private static final long SHORTEST_INTERVAL_NANOS = 1_000_000;

    public Course {
        intervals = List.copyOf(intervals);
    }

    /** The sum of several threads, from the first start to the last end. */
    static Course of(List<Meter> meters) {
        List<Meter> used = new ArrayList<>(meters);
        used.removeIf(meter -> meter.count() == 0);
        if (used.isEmpty()) {
            return NONE;
        }
        long start = used.getFirst().start();
        long end = used.getFirst().end();
        long messages = 0;
        for (Meter meter : used) {
            start += Math.min(meter.start() - start, 0);
            end += Math.max(meter.end() - end, 0);
            messages += meter.count();
        }
        long nanos = Math.max(end - start, 1);
        List<Double> intervals = intervals(used, start, nanos);
        // Several threads' windows do not line up, so there the intervals stand in for them.
        double peak = used.size() == 1 ? used.getFirst().peak() : Collections.max(intervals);
        double worst = used.size() == 1 ? used.getFirst().worst() : Collections.min(intervals);
        double average = messages * 1e9 / nanos;
        return new Course(
                messages, nanos, Math.max(peak, average), Math.min(worst, average), intervals);
    }

    private static List<Double> intervals(List<Meter> meters, long start, long nanos) {
        int count = Math.clamp(nanos / SHORTEST_INTERVAL_NANOS, 1, MOST_INTERVALS);
        double length = (double) nanos / count;
        var rates = new ArrayList<Double>();
        double before = 0;
        for (int i = 1; i <= count; i++) {
            double after = 0;
            for (Meter meter : meters) {
                after += meter.countAt(start + Math.round(i * length));
            }
            rates.add((after - before) * 1e9 / length);
            before = after;
        }
        return rates;
    }

    public double rate() {
        return nanos <= 0 ? 0 : messages * 1e9 / nanos;
    }

    /** The same messages and windows, averaged over another time. */
    public Course over(long otherNanos) {
        double average = messages * 1e9 / Math.max(otherNanos, 1);
        return new Course(
                messages, otherNanos, Math.max(peak, average), Math.min(worst, average), intervals);
    }
}
