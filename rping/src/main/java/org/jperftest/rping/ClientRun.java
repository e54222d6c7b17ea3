package org.jperftest.rping;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.jperftest.cli.ProgressLine;
import org.jperftest.connect.Failure;
import org.jperftest.measure.Jvm;
import org.jperftest.measure.Samples;
import org.jperftest.result.JvmActivity;
import org.jspecify.annotations.Nullable;

/**
 * The command as a client.
 *
 * @param count the pings to make, or 0 for no end
 */
record ClientRun(
        Fabric fabric, PingSettings settings, long count, Terminal terminal, Report report) {

    int against(InetSocketAddress server, @Nullable InetAddress source) {
        var tally = new Tally(server, settings);
        try (var client = PingClient.connect(fabric, source, server, settings, terminal)) {
            tally.attach(client.link, report.wantsSurvey());
            measure(client, tally);
        }
        terminal.err.println("client DISCONNECT EVENT...");
        report.summarize(tally.finish());
        return report.end(List.of(tally), tally.interrupted, tally.verdict());
    }

    private void measure(PingClient client, Tally tally) {
        var roundTrips = Samples.empty();
        var progress = new ProgressLine(terminal.err, () -> progress(tally.pings()));
        JvmActivity before = Jvm.activity();
        long allocatedBefore = Jvm.allocatedByThisThread();
        try (progress) {
            tally.startClock();
            while ((count == 0 || tally.pings() < count) && !terminal.stopped()) {
                roundTrips.record(client.ping());
                tally.countPing();
            }
        } catch (Failure e) {
            ended(client, tally, e);
        }
        tally.jvm = Jvm.activitySince(before, Jvm.allocatedByThisThread() - allocatedBefore);
        tally.roundTrips = Samples.summarize(List.of(roundTrips));
        tally.software = client.isSoftware();
        tally.interrupted = terminal.stopped() && (count == 0 || tally.pings() < count);
        if (tally.interrupted && (count > 0 || tally.pings() == 0)) {
            tally.fail(
                    Failure.broken(
                            "Interrupted after " + tally.pings() + " pings.",
                            "let the run finish, or ask for fewer with -C."));
        }
    }

    private static void ended(PingClient client, Tally tally, Failure failure) {
        String damage = client.damage();
        if (damage != null) {
            tally.countPing();
            tally.damage(damage);
        } else {
            tally.fail(failure);
        }
    }

    private String progress(long pings) {
        if (terminal.verbose || terminal.debugging) {
            return "";
        }
        return count == 0
                ? pings + " pings; Ctrl-C ends the run"
                : ProgressLine.bar((double) pings / count) + " " + pings + " pings";
    }
}
