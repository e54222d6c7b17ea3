package org.jperftest.session;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import org.jperftest.channel.StockChannel;
import org.jperftest.channel.StockReport;
import org.jperftest.engine.EndReport;
import org.jperftest.engine.Jvm;
import org.jperftest.engine.RunLimit;
import org.jperftest.engine.RunLimit.Use;
import org.jperftest.engine.SizeRun;
import org.jperftest.result.Problem;
import org.jperftest.result.Tally;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jperftest.spec.TestKind.Operation;

/**
 * The runs against stock perftest, with the handshakes and reports that each of its tools expects.
 */
final class PerftestRuns extends Runs {
    private final PerftestProtocol protocol;
    private final StockChannel channel;
    private final Settings test;
    private final boolean sends;

    /** One-way writes, reads and atomics, whose target hears only of the last size, at the end. */
    private final boolean reportsLast;

    private List<Tally> counted;

    PerftestRuns(Context context, PerftestProtocol protocol, StockChannel channel) {
        super(context, protocol);
        this.protocol = protocol;
        this.channel = channel;
        test = findings.test;
        sends = plan.operation() == Operation.SEND;
        reportsLast = !sends && !plan.bidirectional() && !plan.kind().isLatency();
        counted = context.endpoint().counts();
    }

    @Override
    public void runAll() {
        if (plan.isPassive()) {
            serve();
            return;
        }
        StockReport last = StockReport.NONE;
        for (int bytes : context.sizes()) {
            try (SizeRun size = newSize(bytes, 1)) {
                last = runSize(size);
            }
            if (channel.stopRequested()) {
                return;
            }
        }
        progress.enter(Problem.Phase.REPORT);
        if (reportsLast) {
            protocol.handshake();
            last.exchange(channel);
        }
        if (plan.kind() != TestKind.WRITE_LAT) {
            handshakeAfterRun();
        }
    }

    private void serve() {
        progress.enter(Problem.Phase.PEER_MEASUREMENT);
        context.counters().beginBeforeConnection();
        protocol.handshakeAfterPeerRun();
        if (reportsLast) {
            StockReport report = checked(StockReport.NONE.exchange(channel));
            findings.add(
                    new RowCalculator(plan, (int) report.messageBytes())
                            .reportedByStock(report)
                            .withCounters(test.hasSeveralSizes() ? null : endRow(), null),
                    new long[0]);
            protocol.handshake();
        }
    }

    private StockReport runSize(SizeRun size) {
        boolean severalSizes = test.get(Flags.ALL_SIZES) && !plan.kind().isLatency();
        if (test.get(Flags.WARM_LAP) && !sends && !plan.kind().isPingPong()) {
            run(size, RunLimit.count(size.depths().txDepth(), Use.LAP));
        }
        if (!test.get(Flags.WARMUP).isZero()) {
            Jvm.awaitCompilers(); // The set-up may have started compilations.
        }
        context.counters().begin(); // Stock starts at the handshake, and would not wait for this.
        if (sends || (plan.bidirectional() && (severalSizes || !plan.run().endless()))) {
            protocol.handshake();
        }
        var calculator = new RowCalculator(plan, size.messageBytes());
        EndReport mine = runRow(size, calculator);
        if (plan.run().endless()) {
            // The period in which the stop came is no whole one, and gets no row.
            for (; !mine.stopped(); mine = runRow(size, calculator)) {
                findings.add(
                        calculator.facingStock(mine, null).withCounters(endRow(), null),
                        new long[0]);
                channel.hasSpoken();
            }
            return StockReport.NONE;
        }
        Map<String, Long> counters = endRow();
        // Only a count that both ends were given shows what was lost.
        if (plan.run().isCounted() && !mine.stopped()) {
            findings.countRun(mine.counts(), List.of(), size.messageBytes(), Use.MEASURED);
            findings.endRow(true);
        }
        StockReport report = calculator.forStock(mine.posted(), test.get(Flags.GIGABITS));
        StockReport theirs = null;
        if (plan.bidirectional() && !(sends && test.isTimed()) && !channel.stopRequested()) {
            if (severalSizes && !sends) {
                protocol.handshakeAfterPeerRun();
            }
            // A counted run of the peer's can outlast ours; a timed one cannot.
            theirs =
                    checked(
                            test.isTimed()
                                    ? report.exchange(channel)
                                    : report.exchangeAfterPeerRun(channel));
        }
        findings.add(
                calculator.facingStock(mine, theirs).withCounters(counters, null),
                size.rawSamples());
        if (severalSizes && sends && !channel.stopRequested()) {
            handshakeAfterRun();
        }
        return report;
    }

    /** Returns the report of the measured run. */
    private EndReport runRow(SizeRun size, RowCalculator calculator) {
        EndReport measured = null;
        for (RunLimit limit : limitsOfRow(true)) {
            EndReport report = run(size, limit);
            findings.judgeRun(() -> calculator.facingStock(report, null));
            measured = limit.isMeasured() ? report : measured;
        }
        return requireNonNull(measured);
    }

    private EndReport run(SizeRun size, RunLimit limit) {
        EndReport report = watch(size, limit, () -> size.runFree(limit, channel::hasSpoken));
        EndReport ofRun = report.since(counted);
        counted = report.counts();
        return ofRun;
    }

    /** Refuses a report that cannot be true, and gives notice of one that lacks its rate. */
    private StockReport checked(StockReport theirs) {
        if (theirs.requirePlausible().messages() > 0 && theirs.millionsPerSecond() <= 0) {
            findings.notices.addOnce(
                    StockReport.class,
                    "At "
                            + theirs.messageBytes()
                            + " bytes the peer reported "
                            + theirs.messages()
                            + " messages but no rate, so they count as 0 in the figures. Stock"
                            + " perftest does that when a busy host spoils the calibration of its"
                            + " clock; run it again.");
        }
        return theirs;
    }

    /**
     * In a one-way or timed test the peer's run ends with ours, so a long silence means it is
     * stuck.
     */
    private void handshakeAfterRun() {
        if (plan.bidirectional() && !test.isTimed()) {
            protocol.handshakeAfterPeerRun();
        } else {
            protocol.handshake();
        }
    }

    @Override
    public void close() {}
}
