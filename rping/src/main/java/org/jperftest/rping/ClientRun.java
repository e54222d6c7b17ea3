package org.jperftest.rping;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.jperftest.cli.ProgressLine;
import org.jperftest.engine.Jvm;
import org.jperftest.engine.Samples;
import org.jperftest.result.Failure;
import org.jperftest.result.JvmActivity;
import org.jperftest.result.Problem.Kind;
import org.jspecify.annotations.Nullable;

/**
 * The command as a client.
 *
 * @param count the pings to make, or 0 for no end
 */
record ClientRun(
        Fabric fabric, PingSettings settings, long count, Terminal terminal, Report report) {

    int against(InetSocketAddress server, @Nullable InetAddress source) {
        var counts = new PingCounts(server, settings);
        try (var client = PingClient.connect(fabric, source, server, settings, terminal)) {
            counts.attach(client.link, report.wantsSurvey());
            measure(client, counts);
        }
        terminal.err.println("client DISCONNECT EVENT...");
        report.summarize(counts.finish());
        return report.end(List.of(counts), counts.interrupted, counts.verdict());
    }

    private void measure(PingClient client, PingCounts counts) {
        var roundTrips = Samples.empty();
        var progress = new ProgressLine(terminal.err, () -> progress(counts.pings()));
        JvmActivity before = Jvm.activity();
        long allocatedBefore = Jvm.allocatedByThisThread();
        try (progress) {
            counts.startClock();
            while ((count == 0 || counts.pings() < count) && !terminal.stopped()) {
                roundTrips.record(client.ping());
                counts.countPing();
            }
        } catch (Failure e) {
            ended(client, counts, e);
        }
        counts.jvm = Jvm.activitySince(before, Jvm.allocatedByThisThread() - allocatedBefore);
        counts.roundTrips = Samples.summarize(List.of(roundTrips));
        counts.software = client.isSoftware();
        counts.interrupted = terminal.stopped() && (count == 0 || counts.pings() < count);
        if (counts.interrupted && (count > 0 || counts.pings() == 0)) {
            counts.fail(
                    Failure.of(
                            Kind.INTERRUPTED,
                            "Interrupted after " + counts.pings() + " pings.",
                            "let the run finish, or ask for fewer with -C."));
        }
    }

    private static void ended(PingClient client, PingCounts counts, Failure failure) {
        String damage = client.damage();
        if (damage != null) {
            counts.countPing();
            counts.damage(damage);
        } else {
            counts.fail(failure);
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
