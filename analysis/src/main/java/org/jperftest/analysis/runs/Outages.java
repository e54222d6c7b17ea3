package org.jperftest.analysis.runs;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jperftest.analysis.runs.IntervalSeries.Outage;
import org.jperftest.result.Interval.Wait;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the outages of an interval file: those that the run recorded, or else those that show as
 * a time without traffic. Times are in seconds since 1970.
 */
final class Outages {
    private static final int MOST_KEPT = 1000;

    final DoubleSummaryStatistics lengths = new DoubleSummaryStatistics();

    private final Queue<Outage> longest =
            new PriorityQueue<>(Comparator.comparingDouble(Outage::seconds));
    private @Nullable Outage latest;

    // The lines since the last restart.
    private double since = Double.NaN;
    private double trafficUntil = Double.NaN;
    private double messages;

    static double time(String text) {
        try {
            Instant time = OffsetDateTime.parse(text.replace(' ', 'T')).toInstant();
            return (double) time.getEpochSecond() + time.getNano() / 1e9;
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    "has the time '%s', and not one like 2027-01-04T02:00:00Z".formatted(text), e);
        }
    }

    /** Takes what a run wrote: {@code FROM/TO}, with spaces between several. */
    void addRecorded(String text) {
        for (String outage : text.isBlank() ? new String[0] : text.strip().split(" +", -1)) {
            int slash = outage.indexOf('/');
            add(time(outage.substring(0, Math.max(slash, 0))), time(outage.substring(slash + 1)));
        }
    }

    /** Takes a line of a file that records no outages. */
    void addLine(double start, double end, double itsMessages) {
        if (Double.isNaN(since)) {
            since = start;
            trafficUntil = start;
        }
        if (itsMessages > 0) {
            messages += itsMessages;
            judgeSilence(start, end);
            trafficUntil = Math.max(trafficUntil, end);
        }
    }

    /** Says that the run paused of its own accord, as between two sizes. */
    void restart() {
        since = Double.NaN;
        trafficUntil = Double.NaN;
        messages = 0;
    }

    /** Call it after the last line, which ended then. */
    void finish(double end) {
        judgeSilence(end, end);
        count();
    }

    /** The longest ones, in the order of time. */
    List<Outage> longest() {
        return longest.stream().sorted(Comparator.comparingDouble(Outage::from)).toList();
    }

    private void judgeSilence(double until, double now) {
        if (Wait.isOutage(until - trafficUntil, messages == 0 ? 0 : (now - since) / messages)) {
            add(trafficUntil, until);
        }
    }

    /** A run repeats an outage in each interval for as long as it lasts. */
    private void add(double from, double to) {
        if (latest != null && latest.from() != from) {
            count();
        }
        latest = new Outage(from, to);
    }

    private void count() {
        if (latest != null) {
            lengths.accept(latest.seconds());
            longest.add(latest);
            if (longest.size() > MOST_KEPT) {
                longest.remove();
            }
            latest = null;
        }
    }
}
