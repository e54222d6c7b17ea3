package org.jperftest.session;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Set;
import org.jperftest.result.Depths;
import org.jperftest.result.Measurement;
import org.jperftest.result.Tally;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** What a session has found so far: its rows, its counts and whether they show damage. */
final class Findings {

    private final Observer observer;
    private final Rows rows = new Rows();
    private final List<String> notices = new ArrayList<>();
    private final Set<String> noticed = new HashSet<>();
    private final LongSummaryStatistics messages = new LongSummaryStatistics();
    private final DoubleSummaryStatistics messagesPerSecond = new DoubleSummaryStatistics();
    private final DoubleSummaryStatistics bytesPerSecond = new DoubleSummaryStatistics();
    private @Nullable Plan plan;
    private volatile Tally total = Tally.EMPTY;
    private boolean damaged;

    /** With limits: the runs of the size under way as one row, its margins or periods included. */
    private @Nullable Measurement wholeSize;

    private final List<Measurement> wholeSizes = new ArrayList<>();

    Findings(Observer observer) {
        this.observer = observer;
    }

    void agreedOn(Plan agreed) {
        plan = agreed;
        Notices.overridden(agreed).forEach(this::notice);
    }

    void notice(String text) {
        notices.add(text);
        observer.notice(text);
    }

    /** Says it only for the first row that it holds for. */
    void noticeOnce(String topic, @Nullable String text) {
        if (text != null && noticed.add(topic)) {
            notice(text);
        }
    }

    void add(Measurement row, long[] samples) {
        Depths depths = row.depths();
        if (depths != null) {
            Notices.depths(requireNonNull(plan), row.messageBytes(), depths)
                    .forEach(this::noticeOnce);
        }
        Plan test = requireNonNull(plan);
        if (test.get(Flags.INFINITE) && !test.settings().limits().isEmpty()) {
            wholeSize = wholeSize == null ? row : Rows.merge(wholeSize, row);
        } else if (wholeSize != null) {
            wholeSizes.add(wholeSize);
            wholeSize = null;
        }
        rows.add(row);
        messages.accept(row.messages());
        messagesPerSecond.accept(row.messagesPerSecond());
        bytesPerSecond.accept(row.messagesPerSecond() * row.messageBytes());
        observer.measured(row, samples);
    }

    /** Takes the measured run of -D, or one of its margins, which limits must see too. */
    void addRun(Measurement run) {
        Plan test = requireNonNull(plan);
        if (!test.get(Flags.MARGIN).isZero() && !test.settings().limits().isEmpty()) {
            wholeSize = wholeSize == null ? run : Rows.merge(wholeSize, run);
        }
    }

    /** Counts any part of a run toward the verdict. */
    void count(Tally tally, Transport transport) {
        boolean harms = tally.violates(transport);
        // The first bad message that matters is that of the first damage, not of a mere loss
        // before.
        total = harms && !damaged ? tally.plus(total) : total.plus(tally);
        damaged |= harms;
    }

    /** UC and UD may lose some messages, but not all that one end was sent for a row. */
    void requireArrivals(Tally ofOneEnd) {
        damaged |= ofOneEnd.nothingArrived();
    }

    Measurement lastRow() {
        return rows.last();
    }

    List<Measurement> rows() {
        return rows.all();
    }

    /** The rows that limits are held against. */
    List<Measurement> judgedRows() {
        return wholeSize != null && requireNonNull(plan).get(Flags.INFINITE)
                ? List.of(wholeSize)
                : rows();
    }

    /** For each size of a timed test with margins, one row for all of its time. */
    List<Measurement> rowsWithMargins() {
        return List.copyOf(wholeSizes);
    }

    List<String> notices() {
        return List.copyOf(notices);
    }

    Tally total() {
        return total;
    }

    boolean isDamaged() {
        return damaged;
    }

    /** Whether a size, or in an endless run every period, had no message in its measured time. */
    boolean movedNothing(Plan test) {
        return !rows.isEmpty()
                && (test.get(Flags.INFINITE) ? messages.getMax() : messages.getMin()) == 0;
    }

    /** Which of -w and -y was missed, if any: by every size, or by any period of an endless run. */
    @Nullable String missedLimit(Plan test) {
        boolean endless = test.get(Flags.INFINITE);
        boolean gigabits = test.get(Flags.GIGABITS);
        double bandwidth =
                judged(bytesPerSecond, endless) * (gigabits ? Byte.SIZE / 1e9 : 1.0 / (1 << 20));
        double millions = judged(messagesPerSecond, endless) / 1e6;
        String whose = endless ? "The worst period's" : "The";
        if (rows.isEmpty()
                && endless
                && test.get(Flags.LEAST_BANDWIDTH) + test.get(Flags.LEAST_MESSAGE_RATE) > 0) {
            return "The run ended before a whole period could show that it meets -w or -y.";
        }
        if (bandwidth < test.get(Flags.LEAST_BANDWIDTH)) {
            return String.format(
                    Locale.ROOT,
                    "%s average of %.2f %s is below the limit of %s (-w).",
                    whose,
                    bandwidth,
                    gigabits ? "Gb/s" : "MiB/s",
                    test.get(Flags.LEAST_BANDWIDTH));
        }
        if (millions < test.get(Flags.LEAST_MESSAGE_RATE)) {
            return String.format(
                    Locale.ROOT,
                    "%s rate of %.6f Mpps is below the limit of %s (-y).",
                    whose,
                    millions,
                    test.get(Flags.LEAST_MESSAGE_RATE));
        }
        return null;
    }

    private static double judged(DoubleSummaryStatistics rates, boolean worst) {
        return rates.getCount() == 0 ? 0 : worst ? rates.getMin() : rates.getMax();
    }
}
