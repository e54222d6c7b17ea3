package org.jperftest.analysis.page;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The intervals of a run of any length, in bounded memory. Neighbours are merged into buckets that
 * keep their extremes, so that one bad second in a day stays visible.
 */
final class Intervals {
    // The columns of --csv. Times are in seconds since 1970.
    static final String GIGABITS = "gigabitsPerSecond";
    static final String MESSAGES = "messagesPerSecond";
    static final String P50 = "p50Nanos";
    static final String P99 = "p99Nanos";
    static final String MAX = "maxNanos";
    static final List<String> BAD_MESSAGES = List.of("lost", "duplicated", "reordered", "corrupt");

    private static final int MOST_BUCKETS = 2000;
    private static final int MOST_OUTAGES_KEPT = 1000;

    /** Some intervals, and the values that each column took in them. */
    static final class Bucket {
        final Map<String, DoubleSummaryStatistics> columns = new LinkedHashMap<>();
        private final double start;
        private double end;
        private long intervals;

        private Bucket(double start) {
            this.start = start;
        }

        double middle() {
            return (start + end) / 2;
        }

        private void add(double until, Map<String, Double> values) {
            end = until;
            intervals++;
            values.forEach((name, value) -> column(name).accept(value));
        }

        private void absorb(Bucket next) {
            end = next.end;
            intervals += next.intervals;
            next.columns.forEach((name, values) -> column(name).combine(values));
        }

        private DoubleSummaryStatistics column(String name) {
            return columns.computeIfAbsent(name, _ -> new DoubleSummaryStatistics());
        }
    }

    /** A time in which no message is known to have passed. */
    record Outage(double from, double to) {
        double seconds() {
            return to - from;
        }
    }

    final List<Bucket> buckets = new ArrayList<>();

    /** Each column over the whole run. */
    final Map<String, DoubleSummaryStatistics> totals = new LinkedHashMap<>();

    /** The lengths of all outages. */
    final DoubleSummaryStatistics outageSeconds = new DoubleSummaryStatistics();

    /** The lines that could not be read: their number, and what was wrong with the first. */
    long badLines;

    String firstBadLine = "";
    boolean endsMidLine;
    long count;

    private final Queue<Outage> longest =
            new PriorityQueue<>(Comparator.comparingDouble(Outage::seconds));
    private @Nullable Outage ongoing;
    private long perBucket = 1;

    static boolean isCounter(String column) {
        return column.contains("/");
    }

    /** The sum of a column of counts. */
    long total(String column) {
        DoubleSummaryStatistics values = totals.get(column);
        return values == null ? 0 : Math.round(values.getSum());
    }

    /** Adds the next interval that the file has. */
    void add(double start, double end, Map<String, Double> values, boolean outage) {
        count++;
        values.forEach(
                (name, value) ->
                        totals.computeIfAbsent(name, _ -> new DoubleSummaryStatistics())
                                .accept(value));
        endsMidLine = false;
        place(start, end, values, outage);
    }

    /** Adds a time for which the file has no line. */
    void addGap(double from, double to) {
        place(from, to, Map.of(), true);
    }

    void addBadLine(String what) {
        if (badLines++ == 0) {
            firstBadLine = what;
        }
        endsMidLine = true;
    }

    /** Call it after the last interval. */
    void finish() {
        closeOutage();
    }

    double start() {
        return buckets.getFirst().start;
    }

    double end() {
        return buckets.getLast().end;
    }

    /** How many intervals a point of a chart stands for. */
    long perBucket() {
        return perBucket;
    }

    /** The longest ones, in the order of time. */
    List<Outage> outages() {
        return longest.stream().sorted(Comparator.comparingDouble(Outage::from)).toList();
    }

    private void place(double start, double end, Map<String, Double> values, boolean outage) {
        if (buckets.isEmpty() || buckets.getLast().intervals >= perBucket) {
            if (buckets.size() == MOST_BUCKETS) {
                halve();
            }
            buckets.add(new Bucket(start));
        }
        buckets.getLast().add(end, values);
        if (outage) {
            ongoing = new Outage(ongoing == null ? start : ongoing.from(), end);
        } else {
            closeOutage();
        }
    }

    private void halve() {
        for (int i = 0; i < MOST_BUCKETS / 2; i++) {
            Bucket merged = buckets.get(2 * i);
            merged.absorb(buckets.get(2 * i + 1));
            buckets.set(i, merged);
        }
        buckets.subList(MOST_BUCKETS / 2, MOST_BUCKETS).clear();
        perBucket *= 2;
    }

    private void closeOutage() {
        if (ongoing != null) {
            outageSeconds.accept(ongoing.seconds());
            longest.add(ongoing);
            if (longest.size() > MOST_OUTAGES_KEPT) {
                longest.remove();
            }
            ongoing = null;
        }
    }
}
