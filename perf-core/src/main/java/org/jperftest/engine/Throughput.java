package org.jperftest.engine;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * How many messages an end moved in how long, and how evenly. Rates are messages per second.
 *
 * @param intervals the rates in equal parts of the run
 */
public record Throughput(
        long messages, long nanos, double peak, double worst, List<Double> intervals) {
    public static final Throughput NONE = new Throughput(0, 0, 0, 0, List.of());

    private static final int MOST_INTERVALS = 100;
    private static final int PEAK_PARTS = 10;
    private static final long SHORTEST_INTERVAL_NANOS = 1_000_000;

    public Throughput {
        intervals = List.copyOf(intervals);
    }

    /** The sum of several threads, from the first start to the last end. */
    static Throughput of(List<ThroughputMeter> meters) {
        List<ThroughputMeter> used = new ArrayList<>(meters);
        used.removeIf(meter -> meter.count() == 0);
        if (used.isEmpty()) {
            return NONE;
        }
        long start = used.getFirst().start();
        long end = used.getFirst().end();
        long messages = 0;
        for (ThroughputMeter meter : used) {
            start += Math.min(meter.start() - start, 0);
            end += Math.max(meter.end() - end, 0);
            messages += meter.count();
        }
        long nanos = Math.max(end - start, 1);
        List<Double> intervals = intervals(used, start, nanos);
        // Several threads' windows do not line up, so there equal parts of the run stand in for
        // them.
        double peak = used.size() == 1 ? used.getFirst().peak() : bestPart(used, start, nanos);
        double worst = used.size() == 1 ? used.getFirst().worst() : Collections.min(intervals);
        double average = messages * 1e9 / nanos;
        return new Throughput(
                messages, nanos, Math.max(peak, average), Math.min(worst, average), intervals);
    }

    private static double bestPart(List<ThroughputMeter> meters, long start, long nanos) {
        long length = Math.max(nanos / PEAK_PARTS, SHORTEST_INTERVAL_NANOS);
        long most = 0;
        for (long from = 0; from + length <= nanos; from += length) {
            long messages = 0;
            for (ThroughputMeter meter : meters) {
                messages += meter.atLeastBetween(start + from, start + from + length);
            }
            most = Math.max(most, messages);
        }
        return most * 1e9 / length;
    }

    private static List<Double> intervals(List<ThroughputMeter> meters, long start, long nanos) {
        int count = Math.clamp(nanos / SHORTEST_INTERVAL_NANOS, 1, MOST_INTERVALS);
        double length = (double) nanos / count;
        var rates = new ArrayList<Double>();
        double before = 0;
        for (int i = 1; i <= count; i++) {
            double after = 0;
            for (ThroughputMeter meter : meters) {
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
    public Throughput over(long otherNanos) {
        double average = messages * 1e9 / Math.max(otherNanos, 1);
        return new Throughput(
                messages, otherNanos, Math.max(peak, average), Math.min(worst, average), intervals);
    }
}
