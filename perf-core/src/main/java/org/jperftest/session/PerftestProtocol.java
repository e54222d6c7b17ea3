package org.jperftest.session;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.jperftest.channel.StockChannel;
import org.jperftest.channel.StockReport;
import org.jperftest.engine.EndReport;
import org.jperftest.engine.Jvm;
import org.jperftest.engine.RunLimit;
import org.jperftest.engine.SizeRun;
import org.jperftest.result.Problem;
import org.jperftest.result.Tally;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.spec.TestKind;
import org.jperftest.spec.TestKind.Operation;

/**
 * The runs against stock perftest, with the handshakes and reports that each of its tools expects.
 */
final class PerftestProtocol implements Runnable {
    private final ConnectedEnd end;
    private final Plan plan;
    private final StockChannel channel;
    private final QueuePairConnector connector;
    private final boolean sends;
    private final boolean bidirectional;

    /** One-way writes, reads and atomics, whose target hears only of the last size, at the end. */
    private final boolean reportsLast;

    PerftestProtocol(ConnectedEnd end, StockChannel channel, QueuePairConnector connector) {
        this.end = end;
        this.plan = end.plan();
        this.channel = channel;
        this.connector = connector;
        sends = plan.operation() == Operation.SEND;
        bidirectional = plan.get(Flags.BIDIRECTIONAL);
        reportsLast = !sends && !bidirectional && !plan.kind().isLatency();
    }

    @Override
    public void run() {
        if (plan.isPassive()) {
            serve();
            return;
        }
        StockReport last = StockReport.NONE;
        for (int size : end.sizes()) {
            try (SizeRun trial = end.prepare(size, 1)) {
                last = measure(trial);
            }
            if (channel.stopRequested()) {
                return;
            }
        }
        end.progress().enter(Problem.Phase.REPORT);
        if (reportsLast) {
            connector.handshake();
            last.exchange(channel);
        }
        if (plan.kind() != TestKind.WRITE_LAT) {
            handshakeAfterRun();
        }
    }

    private void serve() {
        end.progress().enter(Problem.Phase.PEER_MEASUREMENT);
        end.counters().beginBeforeConnection();
        connector.handshakeAfterPeerRun(channel);
        if (reportsLast) {
            StockReport report = checked(StockReport.NONE.exchange(channel));
            end.findings()
                    .add(
                            new RowCalculator(plan, (int) report.messageBytes())
                                    .reportedByStock(report)
                                    .withCounters(
                                            plan.hasSeveralSizes() ? null : end.endRow(), null),
                            new long[0]);
            connector.handshake();
        }
    }

    private StockReport measure(SizeRun trial) {
        boolean severalSizes = plan.get(Flags.ALL_SIZES) && !plan.kind().isLatency();
        if (plan.get(Flags.WARM_LAP) && !sends && !plan.kind().isPingPong()) {
            RunLimit lap = RunLimit.count(trial.depths().txDepth(), false);
            end.progress().enter(plan, trial, lap);
            trial.run(lap, channel);
        }
        if (!plan.get(Flags.WARMUP).isZero()) {
            Jvm.awaitCompilers(); // The set-up may have started compilations.
        }
        end.counters().begin(); // Stock starts at the handshake, and would not wait for this.
        if (sends || (bidirectional && (severalSizes || !plan.get(Flags.INFINITE)))) {
            connector.handshake();
        }
        var calculator = new RowCalculator(plan, trial.messageBytes());
        EndReport mine = runRow(trial);
        if (plan.get(Flags.INFINITE)) {
            // The period in which the stop came is no whole one, and gets no row.
            for (; !mine.stopped(); mine = runRow(trial)) {
                end.findings()
                        .add(
                                calculator.facingStock(mine, null).withCounters(end.endRow(), null),
                                new long[0]);
                channel.hasSpoken();
            }
            return StockReport.NONE;
        }
        Map<String, Long> counters = end.endRow();
        end.findings().count(Tally.sum(mine.tallies()), plan.transport());
        end.findings().requireArrivals(Tally.sum(mine.tallies()));
        StockReport report = calculator.forStock(mine.posted());
        StockReport theirs = null;
        if (bidirectional && !(sends && plan.isTimed()) && !channel.stopRequested()) {
            if (severalSizes && !sends) {
                connector.handshakeAfterPeerRun(channel);
            }
            // A counted run of the peer's can outlast ours; a timed one cannot.
            theirs =
                    checked(
                            plan.isTimed()
                                    ? report.exchange(channel)
                                    : report.exchangeAfterPeerRun(channel));
        }
        end.findings()
                .add(
                        calculator.facingStock(mine, theirs).withCounters(counters, null),
                        trial.rawSamples());
        if (severalSizes && sends && !channel.stopRequested()) {
            handshakeAfterRun();
        }
        return report;
    }

    /** Refuses a report that cannot be true, and gives notice of one that lacks its rate. */
    private StockReport checked(StockReport theirs) {
        end.findings().noticeOnce("untimed", Notices.untimed(theirs.requirePlausible()));
        return theirs;
    }

    /**
     * In a one-way or timed test the peer's run ends with ours, so a long silence means it is
     * stuck.
     */
    private void handshakeAfterRun() {
        if (bidirectional && !plan.isTimed()) {
            connector.handshakeAfterPeerRun(channel);
        } else {
            connector.handshake();
        }
    }

    /** Returns the report of the measured run. */
    private EndReport runRow(SizeRun trial) {
        EndReport measured = null;
        for (RunLimit quota : end.quotas()) {
            EndReport report = end.watch(trial, quota, () -> trial.run(quota, channel));
            measured = quota.measured() ? report : measured;
        }
        return requireNonNull(measured);
    }
}
