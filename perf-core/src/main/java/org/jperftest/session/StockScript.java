package org.jperftest.session;

import static java.util.Objects.requireNonNull;

import org.jperftest.connect.StockChannel;
import org.jperftest.connect.StockReport;
import org.jperftest.measure.EndReport;
import org.jperftest.measure.Jvm;
import org.jperftest.measure.Quota;
import org.jperftest.measure.Trial;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Plan;
import org.jperftest.plan.TestKind;
import org.jperftest.plan.TestKind.Operation;

/**
 * The runs against stock perftest, with the handshakes and reports that each of its tools expects.
 */
final class StockScript {
    private final Stage stage;
    private final Plan plan;
    private final StockChannel channel;
    private final Wiring wiring;
    private final boolean sends;
    private final boolean bidirectional;

    /** One-way writes, reads and atomics, whose target hears only of the last size, at the end. */
    private final boolean reportsLast;

    StockScript(Stage stage, StockChannel channel, Wiring wiring) {
        this.stage = stage;
        this.plan = stage.plan();
        this.channel = channel;
        this.wiring = wiring;
        sends = plan.operation() == Operation.SEND;
        bidirectional = plan.get(Flags.BIDIRECTIONAL);
        reportsLast = !sends && !bidirectional && !plan.kind().isLatency();
    }

    void run() {
        if (plan.isPassive()) {
            serve();
            return;
        }
        StockReport last = StockReport.NONE;
        for (int size : stage.sizes()) {
            try (Trial trial = stage.cutFor(size, 1)) {
                last = measure(trial);
            }
            if (channel.stopRequested()) {
                return;
            }
        }
        stage.progress().enter("the report");
        if (reportsLast) {
            wiring.handshake();
            last.exchange(channel);
        }
        if (plan.kind() != TestKind.WRITE_LAT) {
            handshakeAfterRun();
        }
    }

    private void serve() {
        stage.progress().enter("the peer's measurement");
        wiring.handshakeAfterPeerRun(channel);
        if (reportsLast) {
            StockReport report = StockReport.NONE.exchange(channel).requirePlausible();
            stage.findings()
                    .add(
                            new Figures(plan, (int) report.messageBytes()).reportedByStock(report),
                            new long[0]);
            wiring.handshake();
        }
    }

    private StockReport measure(Trial trial) {
        boolean severalSizes = plan.get(Flags.ALL_SIZES) && !plan.kind().isLatency();
        if (plan.get(Flags.WARM_LAP) && !sends && !plan.kind().isPingPong()) {
            run(trial, Quota.count(trial.depths().txDepth(), false));
        }
        if (!plan.get(Flags.WARMUP).isZero()) {
            Jvm.awaitCompilers(); // The set-up has given the JIT new work.
        }
        if (sends || (bidirectional && (severalSizes || !plan.get(Flags.INFINITE)))) {
            wiring.handshake();
        }
        var figures = new Figures(plan, trial.messageBytes());
        EndReport mine = runRow(trial);
        while (plan.get(Flags.INFINITE) && !channel.stopRequested()) {
            stage.findings().add(figures.facingStock(mine, null), new long[0]);
            channel.hasSpoken();
            mine = runRow(trial);
        }
        mine.tallies().forEach(tally -> stage.findings().count(tally, plan.transport()));
        StockReport report = figures.forStock(mine.posted());
        StockReport theirs = null;
        if (bidirectional && !(sends && plan.isTimed()) && !channel.stopRequested()) {
            if (severalSizes && !sends) {
                wiring.handshakeAfterPeerRun(channel);
            }
            // A counted run of the peer's can outlast ours; a timed one cannot.
            theirs =
                    plan.isTimed()
                            ? report.exchange(channel)
                            : report.exchangeAfterPeerRun(channel);
            theirs.requirePlausible();
        }
        stage.findings().add(figures.facingStock(mine, theirs), trial.rawSamples());
        if (severalSizes && sends && !channel.stopRequested()) {
            handshakeAfterRun();
        }
        return report;
    }

    /**
     * In a one-way or timed test the peer's run ends with ours, so a long silence means it is
     * stuck.
     */
    private void handshakeAfterRun() {
        if (bidirectional && !plan.isTimed()) {
            wiring.handshakeAfterPeerRun(channel);
        } else {
            wiring.handshake();
        }
    }

    /** Returns the report of the measured run. */
    private EndReport runRow(Trial trial) {
        EndReport measured = null;
        for (Quota quota : stage.quotas()) {
            EndReport report = run(trial, quota);
            measured = quota.measured() ? report : measured;
        }
        return requireNonNull(measured);
    }

    private EndReport run(Trial trial, Quota quota) {
        stage.progress().enter(plan, trial, quota);
        return trial.run(quota, channel);
    }
}
