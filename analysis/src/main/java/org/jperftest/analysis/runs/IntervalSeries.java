package org.jperftest.analysis.runs;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jperftest.analysis.runs.UnusableFile.Kind;
import org.jperftest.analysis.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * The intervals of a run of any length, in bounded memory. Neighbours are merged into buckets that
 * keep their extremes, so that one bad second in a day stays visible.
 */
public final class IntervalSeries {
    // The columns of --csv. Times are in seconds since 1970.
    public static final String GIGABITS = "gigabitsPerSecond";
    public static final String MESSAGES = "messagesPerSecond";
    public static final String P50 = "p50Nanos";
    public static final String P99 = "p99Nanos";
    public static final String MAX = "maxNanos";
    static final String DAMAGED = "damaged";
    public static final List<String> BAD_MESSAGES =
            List.of("lost", "duplicated", "reordered", "corrupt");

    private static final int MOST_BUCKETS = 2000;
    private static final Comparator<Bucket> BY_START = Comparator.comparingDouble(one -> one.start);

    /** Some intervals, and the values that each column took in them. */
    public static final class Bucket {
        public final Map<String, DoubleSummaryStatistics> columns = new LinkedHashMap<>();
        private final double start;
        private double end;
        private long intervals;

        private Bucket(double start) {
            this.start = start;
        }

        public double middle() {
            return (start + end) / 2;
        }

        private void add(List<String> names, double[] values) {
            for (int i = 0; i < values.length; i++) {
                if (!Double.isNaN(values[i])) {
                    column(columns, names.get(i)).accept(values[i]);
                }
            }
        }

        private void absorb(Bucket next) {
            end = next.end;
            intervals += next.intervals;
            next.addTo(columns);
        }

        private void addTo(Map<String, DoubleSummaryStatistics> sums) {
            columns.forEach((name, values) -> column(sums, name).combine(values));
        }

        private static DoubleSummaryStatistics column(
                Map<String, DoubleSummaryStatistics> columns, String name) {
            return columns.computeIfAbsent(name, _ -> new DoubleSummaryStatistics());
        }
    }

    /** A time in which no message is known to have passed. */
    public record Outage(double from, double to) {
        double seconds() {
            return to - from;
        }
    }

    public final List<Bucket> buckets = new ArrayList<>();

    /** Each column over the whole run. */
    public final Map<String, DoubleSummaryStatistics> totals = new LinkedHashMap<>();

    final Outages outages = new Outages();

    /** The lengths of all outages. */
    public final DoubleSummaryStatistics outageSeconds = outages.lengths;

    /** The lines that could not be read: their number, and what was wrong with the first. */
    private long badLines;

    private String firstBadLine = "";
    private boolean endsMidLine;
    private @Nullable String unreadable;
    private long count;

    private long perBucket = 1;

    /** Reads as much as can be read. See {@link #problem} for the rest. */
    static IntervalSeries read(IntervalFile file) {
        var series = new IntervalSeries();
        try {
            switch (file.format()) {
                case CSV -> IntervalCsv.read(file.path(), series);
                case HLOG -> IntervalHlog.read(file.path(), series);
            }
        } catch (IOException e) {
            series.unreadable = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
        }
        series.finish();
        return series;
    }

    /** Present if the file records damage, or else if it cannot be read whole. */
    Optional<UnusableFile> problem() {
        if (isDamaged()) {
            return Optional.of(
                    new UnusableFile(Kind.DAMAGED, "records damaged data: " + badMessages()));
        }
        String cause;
        if (unreadable != null) {
            cause = "cannot be read: " + unreadable;
        } else if (count == 0) {
            cause = "has no interval" + (badLines == 0 ? "" : ": " + firstBadLine);
        } else if (badLines > 0 && cutLine().isEmpty()) {
            cause =
                    "has %s that cannot be read. The first: %s"
                            .formatted(Text.count(badLines, "line"), firstBadLine);
        } else {
            return Optional.empty();
        }
        return Optional.of(UnusableFile.broken(cause));
    }

    private boolean isDamaged() {
        DoubleSummaryStatistics rates = totals.get(MESSAGES);
        boolean nothingArrived = total("lost") > 0 && rates != null && rates.getMax() == 0;
        // An older file does not say, and on UC and UD a loss is no damage.
        boolean says = totals.containsKey(DAMAGED);
        return nothingArrived
                || total(DAMAGED) + total("corrupt") + total("duplicated") > 0
                || (!says && total("reordered") > 0);
    }

    /** What is wrong with the last line, if no other is bad. A kill may have cut it short. */
    Optional<String> cutLine() {
        return badLines == 1 && endsMidLine ? Optional.of(firstBadLine) : Optional.empty();
    }

    /** Such as "3 lost, 1 corrupt". Empty if there were none. */
    String badMessages() {
        return BAD_MESSAGES.stream()
                .filter(column -> total(column) > 0)
                .map(column -> total(column) + " " + column)
                .collect(Collectors.joining(", "));
    }

    /** The intervals that were read. With none, there is no start and no end. */
    public long count() {
        return count;
    }

    public static boolean isCounter(String column) {
        return column.contains("/");
    }

    /** The sum of a column of counts. */
    public long total(String column) {
        DoubleSummaryStatistics values = totals.get(column);
        return values == null ? 0 : Math.round(values.getSum());
    }

    /** Adds a line, in which NaN is no value. One for a time that has a line joins that one. */
    void add(double start, double end, List<String> names, double[] values) {
        endsMidLine = false;
        double middle = (start + end) / 2;
        if (count > 0 && middle < end()) {
            int found = Collections.binarySearch(buckets, new Bucket(middle), BY_START);
            buckets.get(found >= 0 ? found : Math.max(-found - 2, 0)).add(names, values);
        } else {
            count++;
            extend(start, end).add(names, values);
        }
    }

    /** Says that the file has no line from its end so far until then. */
    void addGap(double until) {
        extend(end(), until);
    }

    void addBadLine(String what) {
        if (badLines++ == 0) {
            firstBadLine = what;
        }
        endsMidLine = true;
    }

    public double start() {
        return buckets.getFirst().start;
    }

    public double end() {
        return buckets.getLast().end;
    }

    /** How many intervals a point of a chart stands for. */
    public long perBucket() {
        return perBucket;
    }

    /** The longest ones, in the order of time. */
    public List<Outage> outages() {
        return outages.longest();
    }

    private Bucket extend(double start, double end) {
        if (buckets.isEmpty() || buckets.getLast().intervals >= perBucket) {
            if (buckets.size() == MOST_BUCKETS) {
                halve();
            }
            buckets.add(new Bucket(start));
        }
        Bucket last = buckets.getLast();
        last.end = end;
        last.intervals++;
        return last;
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

    private void finish() {
        if (count > 0) {
            outages.finish(end());
            // A --hlog has no line for an outage that ended its run.
            outages().stream().filter(one -> one.to() > end() + 1).forEach(one -> addGap(one.to()));
        }
        buckets.forEach(bucket -> bucket.addTo(totals));
    }
}
