package org.jperftest.session;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Supplier;
import org.jperftest.engine.RunLimit.Use;
import org.jperftest.result.Host;
import org.jperftest.result.LimitCheck;
import org.jperftest.result.Measurement;
import org.jperftest.result.Tally;
import org.jperftest.result.Validation;
import org.jperftest.result.WarmupOutcome;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** What a session has found so far. Only its own thread writes this. */
final class Findings {
    final Settings test;
    final Plan plan;
    final Host local;
    final Notices notices;
    final Instant startedAt = Instant.now();

    /** The effective settings, which become more exact once the queue pairs are connected. */
    Map<String, Object> recorded;

    @Nullable Host remote;
    @Nullable WarmupOutcome warmup;
    List<LimitCheck> limits = List.of();
    Protocol.@Nullable Closing closing;
    Protocol.@Nullable Closing peerClosing;

    private final Observer observer;
    private final Rows rows = new Rows();
    private final LongSummaryStatistics messages = new LongSummaryStatistics();
    private final DoubleSummaryStatistics messagesPerSecond = new DoubleSummaryStatistics();
    private final DoubleSummaryStatistics bytesPerSecond = new DoubleSummaryStatistics();
    private Tally total = Tally.EMPTY;
    private volatile boolean damaged;

    /** The counts of the row under way: by queue pair, and by the end that checked. */
    private final Tally[] byQueuePair;

    private final Map<String, Tally> byChecker = new LinkedHashMap<>();

    /** With limits: the runs of the size under way as one row, its margins or periods included. */
    private @Nullable Measurement wholeSize;

    private final List<Measurement> rowsWithMargins = new ArrayList<>();

    Findings(Settings test, Plan plan, Host local, Observer observer, Notices notices) {
        this.test = test;
        this.plan = plan;
        this.local = local;
        this.observer = observer;
        this.notices = notices;
        recorded = test.recorded(plan.run().isCounted());
        byQueuePair = new Tally[plan.queues().queuePairs()];
        Arrays.fill(byQueuePair, Tally.EMPTY);
    }

    /** Counts the damage in each end's warm-up, which reports no loss that its transport allows. */
    void countWarmups(Tally mine, Tally theirs) {
        for (Tally damage : plan.client() ? List.of(mine, theirs) : List.of(theirs, mine)) {
            addToTotal(damage, damage.violates(Transport.RC));
        }
    }

    /**
     * Counts what each end checked in one run, by queue pair. Both ends do it in the same order, so
     * that they name the same first bad message.
     */
    void countRun(List<Tally> mine, List<Tally> theirs, int messageBytes, Use use) {
        count(plan.client() ? theirs : mine, "server", messageBytes, use);
        count(plan.client() ? mine : theirs, "client", messageBytes, use);
    }

    /** The same for a run that broke off, of which the peer has told only the sum. */
    void countBrokenRun(List<Tally> mine, Tally theirs, int messageBytes, Use use) {
        count(mine, plan.role(), messageBytes, use);
        String peer = plan.peer().role();
        if (counts(theirs, use)) {
            addToRow(theirs.at(where(messageBytes, use) + peer), peer, use);
        }
    }

    private void count(List<Tally> run, String checker, int messageBytes, Use use) {
        if (counts(Tally.sum(run), use)) {
            for (int i = 0; i < run.size(); i++) {
                Tally tally =
                        run.get(i).at(where(messageBytes, use) + checker + "'s queue pair " + i);
                byQueuePair[i] = byQueuePair[i].plus(addToRow(tally, checker, use));
            }
        }
    }

    /** A clean lap is left out, so that a row's counts are those of the messages asked for. */
    private boolean counts(Tally run, Use use) {
        return use != Use.LAP || run.violates(plan.transport());
    }

    private static String where(int messageBytes, Use use) {
        return "at "
                + messageBytes
                + " bytes"
                + (use == Use.MEASURED ? "" : ", in an unmeasured run")
                + ", on the ";
    }

    /** Returns what it has added. */
    private Tally addToRow(Tally run, String checker, Use use) {
        Tally counted = use.isJudged() ? run : run.withoutBytes();
        byChecker.merge(checker, counted, Tally::plus);
        addToTotal(counted, counted.violates(plan.transport()));
        return counted;
    }

    private void addToTotal(Tally tally, boolean harms) {
        // The bad message to name is that of the first damage, not of a mere loss before it.
        total = harms && !damaged ? tally.plus(total) : total.plus(tally);
        damaged |= harms;
    }

    boolean isRowDamaged() {
        return byChecker.values().stream().anyMatch(tally -> tally.violates(plan.transport()));
    }

    /**
     * Returns the counts of the row under way, and starts the next.
     *
     * @param whole whether it ran to its end. UC and UD may then have lost some messages, but not
     *     all that one end was sent
     */
    Validation endRow(boolean whole) {
        damaged |= whole && byChecker.values().stream().anyMatch(Tally::nothingArrived);
        List<Validation> each =
                byQueuePair.length == 1
                        ? null
                        : Arrays.stream(byQueuePair)
                                .map(tally -> Validation.of(plan.validation(), tally, null))
                                .toList();
        Validation row = Validation.of(plan.validation(), Tally.sum(byChecker.values()), each);
        Arrays.fill(byQueuePair, Tally.EMPTY);
        byChecker.clear();
        return row;
    }

    /** Takes the measured run of -D, or one of its margins, which limits must see too. */
    void judgeRun(Supplier<Measurement> run) {
        if (!plan.run().margin().isZero()) {
            addToWholeSize(run);
        }
    }

    private void addToWholeSize(Supplier<Measurement> run) {
        if (!test.limits().isEmpty()) {
            wholeSize = wholeSize == null ? run.get() : Rows.merge(wholeSize, run.get());
        }
    }

    /** Takes a finished row, with its raw samples if there are any. */
    void add(Measurement row, long[] samples) {
        if (row.depths() != null) {
            notices.addOfDepths(test, plan, row.messageBytes(), row.depths());
        }
        if (plan.run().endless()) {
            addToWholeSize(() -> row);
        } else if (wholeSize != null) {
            rowsWithMargins.add(wholeSize);
            wholeSize = null;
        }
        GpuAdvice.judge(this, row);
        rows.add(row);
        messages.accept(row.messages());
        messagesPerSecond.accept(row.messagesPerSecond());
        bytesPerSecond.accept(row.messagesPerSecond() * row.messageBytes());
        observer.measured(row, samples);
    }

    List<Measurement> rows() {
        return rows.all();
    }

    Measurement lastRow() {
        return rows.last();
    }

    /** The rows that limits are held against: one for each size, or for all periods together. */
    List<Measurement> judgedRows() {
        return wholeSize != null && plan.run().endless() ? List.of(wholeSize) : rows();
    }

    /** For each size of a timed test with margins, one row for all of its time. */
    List<Measurement> rowsWithMargins() {
        return rowsWithMargins;
    }

    Tally total() {
        return total;
    }

    /** Any thread may ask. */
    boolean isDamaged() {
        return damaged;
    }

    /** Whether a size, or in an endless run every period, had no message in its measured time. */
    boolean movedNothing() {
        return !rows.isEmpty()
                && (plan.run().endless() ? messages.getMax() : messages.getMin()) == 0;
    }

    /** This end's misses of -w, -y, --min and --max, in words; null if there are none. */
    @Nullable String missedLimits() {
        var misses = new ArrayList<String>();
        LimitJudge.missOfPerftest(test, bytesPerSecond, messagesPerSecond).ifPresent(misses::add);
        for (LimitCheck check : limits) {
            if (!check.met()) {
                misses.add("Missed " + check.limit() + ". " + check.finding());
            }
        }
        return misses.isEmpty() ? null : String.join(" ", misses);
    }
}
