package org.jperftest.session;

import static java.util.Objects.requireNonNullElse;

import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jperftest.channel.Link;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Failure;
import org.jperftest.result.Host;
import org.jperftest.result.Problem;
import org.jperftest.result.Tally;
import org.jperftest.result.TestResult;
import org.jperftest.result.Validation;
import org.jperftest.session.Protocol.Closing;
import org.jperftest.verbs.CloseStack;
import org.jspecify.annotations.Nullable;

/**
 * How a test ended. Damage outranks everything else, so that it never hides behind another failure.
 *
 * @param failure what to tell the user; null if the test passed
 * @param result null if it ended before it had a device
 * @param counts all that both ends checked, the margins included
 * @param peer the other end of the side channel, if there was one
 */
public record Verdict(
        @Nullable Failure failure,
        @Nullable TestResult result,
        Tally counts,
        @Nullable InetAddress peer) {
    /** The release, or {@code development} outside a built jar. */
    public static final String VERSION =
            requireNonNullElse(
                    Verdict.class.getPackage().getImplementationVersion(), "development");

    /** For a test that ended before it had a device. */
    static Verdict of(Throwable thrown, @Nullable InetAddress peer) {
        return new Verdict(Failure.of(thrown), null, Tally.EMPTY, peer);
    }

    /** Runs a test to its end and closes what it held. Whatever is thrown becomes the verdict. */
    static Verdict closing(CloseStack held, Supplier<Verdict> test) {
        Verdict verdict = null;
        try (held) {
            verdict = test.get();
        } catch (RuntimeException e) {
            // A teardown that fails must not hide the test's own problem.
            verdict =
                    verdict != null && verdict.failure != null
                            ? verdict
                            : of(e, verdict == null ? null : verdict.peer);
        }
        return verdict;
    }

    /**
     * Judges all that was found.
     *
     * @param breakdown why the test broke off, if it did
     * @param counters the change in the local port's counters, for a test that has no closing
     */
    static Verdict of(
            Findings found, @Nullable Failure breakdown, Map<String, Long> counters, Link link) {
        List<Closing> closings =
                Stream.of(found.closing, found.peerClosing).filter(Objects::nonNull).toList();
        boolean interrupted =
                !found.plan.run().endless() && closings.stream().anyMatch(Closing::interrupted);
        Failure failure =
                failure(
                        found,
                        breakdown != null ? breakdown : interrupted ? Failure.interrupted() : null,
                        closings);
        Host local =
                found.local.withCounters(
                        found.closing == null ? counters : found.closing.counters());
        Host remote =
                found.remote != null && found.peerClosing != null
                        ? found.remote.withCounters(found.peerClosing.counters())
                        : found.remote;
        boolean software =
                local.adapter().software() || (remote != null && remote.adapter().software());
        var result =
                new TestResult(
                        TestResult.FORMAT,
                        found.plan.kind().tool(),
                        failure == null,
                        interrupted || breakdown != null,
                        failure == null ? null : failure.text(),
                        VERSION,
                        found.startedAt.toString(),
                        found.plan.role(),
                        PortChoice.sameHost(link.localAddress(), link.peerAddress()),
                        new TestResult.DeviceUsed(local.adapter().name(), software),
                        found.recorded,
                        local,
                        remote,
                        found.warmup,
                        found.notices.all(),
                        found.rows(),
                        failure == null ? null : failure.problem(),
                        Validation.of(found.plan.validation(), found.total(), null),
                        found.limits.isEmpty() ? null : found.limits);
        return new Verdict(failure, result, found.total(), link.peerAddress());
    }

    private static @Nullable Failure failure(
            Findings found, @Nullable Failure earlyEnd, List<Closing> closings) {
        if (found.isDamaged()) {
            return damage(found.total());
        }
        if (earlyEnd != null) {
            return earlyEnd;
        }
        if (found.movedNothing()) {
            return Failure.of(
                    Problem.Kind.STALL,
                    "No message got through in the measured time, so there is no figure.",
                    "give the run more time with -D, or raise its rate limit.");
        }
        return closings.stream()
                .map(Closing::missedLimit)
                .filter(Objects::nonNull)
                .findFirst()
                .map(
                        missed ->
                                Failure.of(
                                        Problem.Kind.LIMIT,
                                        Failure.printable(missed),
                                        "see `jperftest devices` for what may hold the link back."))
                .orElse(null);
    }

    static Failure damage(Tally total) {
        return Failure.of(
                Problem.Kind.DAMAGE,
                "Messages were damaged or lost. The first: "
                        + Failure.printable(String.valueOf(total.firstBad()))
                        + ".",
                "suspect the adapter, its firmware, the cable or the host's memory; --json has the"
                        + " port counters and each queue pair's counts.");
    }
}
