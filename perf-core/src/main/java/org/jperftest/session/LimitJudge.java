package org.jperftest.session;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jperftest.host.PortCounters;
import org.jperftest.result.Adapter;
import org.jperftest.result.Failure;
import org.jperftest.result.Latency;
import org.jperftest.result.LimitCheck;
import org.jperftest.result.Measurement;
import org.jperftest.result.Tally;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Limit;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jspecify.annotations.Nullable;

/**
 * Holds a test against {@code --min} and {@code --max}. A figure that the run cannot show is a
 * miss.
 */
final class LimitJudge {
    /**
     * The slowest interval of a run.
     *
     * @param directions how many directions of the link it counts
     */
    record WorstInterval(double gigabitsPerSecond, int directions, String endedAt) {}

    private final Plan plan;
    private final Findings findings;

    /** The rate of the slower port, as far as they state one. */
    private final double portGigabits;

    private final @Nullable WorstInterval worst;
    private final PortTotals ports;

    /** For a test whose runs have ended. */
    LimitJudge(Findings findings, Protocol.Totals mine, Protocol.@Nullable Totals theirs) {
        this.findings = findings;
        plan = findings.plan;
        double own = findings.local.adapter().portGigabitsPerSecond();
        double peer =
                findings.remote == null ? 0 : findings.remote.adapter().portGigabitsPerSecond();
        portGigabits = peer > 0 ? Math.min(own, peer) : own;
        // An end that sees no message move goes by its peer's intervals.
        worst = mine.worst() != null || theirs == null ? mine.worst() : theirs.worst();
        ports = new PortTotals(mine.port(), theirs == null ? null : theirs.port());
    }

    /** Refuses, before the run, a limit or a counter that this port can never answer. */
    static void requireAnswerable(Settings test, Adapter adapter, PortCounters counters) {
        for (String name : test.get(Flags.COUNTERS)) {
            if (!counters.has(name)) {
                throw Failure.usage(
                        adapter.name() + " has no counter " + name + ".",
                        "give -W files under /sys/class/infiniband/DEVICE/ports/PORT, such as"
                                + " counters/port_xmit_data.");
            }
        }
        for (Limit limit : test.limits()) {
            if (limit.figure().isBandwidth()
                    && limit.percent()
                    && adapter.portGigabitsPerSecond() <= 0) {
                throw Failure.unsupported(
                        adapter.name() + " states no port rate for " + limit.asArgument() + ".",
                        "give the limit in Gb/s.");
            }
            if (limit.figure() == Limit.Figure.PORT_ERRORS
                    && counters.names().stream().noneMatch(PortCounters::countsErrors)) {
                throw Failure.unsupported(
                        adapter.name() + " has no error counters for " + limit.asArgument() + ".",
                        "leave that limit out.");
            }
        }
    }

    /** Which of -w and -y was missed, if any: by every size, or by any period of an endless run. */
    static Optional<String> missOfPerftest(
            Settings test,
            DoubleSummaryStatistics bytesPerSecond,
            DoubleSummaryStatistics messagesPerSecond) {
        boolean endless = test.get(Flags.INFINITE);
        boolean gigabits = test.get(Flags.GIGABITS);
        double bandwidth =
                judged(bytesPerSecond, endless) * (gigabits ? Byte.SIZE / 1e9 : 1.0 / (1 << 20));
        double millions = judged(messagesPerSecond, endless) / 1e6;
        String whose = endless ? "The worst period's" : "The";
        if (bytesPerSecond.getCount() == 0
                && endless
                && test.get(Flags.LEAST_BANDWIDTH) + test.get(Flags.LEAST_MESSAGE_RATE) > 0) {
            return Optional.of(
                    "The run ended before a whole period could show that it meets -w or -y.");
        }
        if (bandwidth < test.get(Flags.LEAST_BANDWIDTH)) {
            return Optional.of(
                    String.format(
                            Locale.ROOT,
                            "%s average of %.2f %s is below the limit of %s (-w).",
                            whose,
                            bandwidth,
                            gigabits ? "Gb/s" : "MiB/s",
                            test.get(Flags.LEAST_BANDWIDTH)));
        }
        if (millions < test.get(Flags.LEAST_MESSAGE_RATE)) {
            return Optional.of(
                    String.format(
                            Locale.ROOT,
                            "%s rate of %.6f Mpps is below the limit of %s (-y).",
                            whose,
                            millions,
                            test.get(Flags.LEAST_MESSAGE_RATE)));
        }
        return Optional.empty();
    }

    private static double judged(DoubleSummaryStatistics rates, boolean worst) {
        return rates.getCount() == 0 ? 0 : worst ? rates.getMin() : rates.getMax();
    }

    List<LimitCheck> checks() {
        return findings.test.limits().stream().map(this::check).toList();
    }

    private LimitCheck check(Limit limit) {
        boolean countsOnlySent =
                !plan.transport().isReliable()
                        && !plan.kind().isLatency()
                        && !plan.countsArrivals()
                        && (plan.posts() || !plan.receives());
        if (countsOnlySent && limit.figure().isLeast()) {
            return unknown(
                    limit, "on UC and UD that takes a count of arrivals, and this end has none");
        }
        return switch (limit.figure()) {
            case INTERVAL_BANDWIDTH ->
                    worst == null
                            ? unknown(
                                    limit,
                                    plan.isPassive()
                                            ? "the end that posts took no interval. Give it"
                                                    + " --interval, and the run -D"
                                            : "the run was shorter than an interval. Give"
                                                    + " it -D")
                            : bandwidth(
                                    limit,
                                    "The interval that ended at " + worst.endedAt() + " had",
                                    worst.gigabitsPerSecond(),
                                    worst.directions());
            case LOSS -> loss(limit);
            case PORT_ERRORS -> portErrors(limit);
            default -> {
                LimitCheck measured = everyRow(limit, findings.judgedRows(), "");
                List<Measurement> rowsWithMargins = findings.rowsWithMargins();
                yield measured.met() && !rowsWithMargins.isEmpty()
                        ? everyRow(limit, rowsWithMargins, ", with the margins of -D,")
                        : measured;
            }
        };
    }

    /** The first miss, or else the finding of the last row. */
    private LimitCheck everyRow(Limit limit, List<Measurement> judged, String span) {
        LimitCheck check = unknown(limit, "this end has no row");
        for (Measurement row : judged) {
            String at = "At " + row.messageBytes() + " bytes" + span + " ";
            check =
                    switch (limit.figure()) {
                        case BANDWIDTH ->
                                bandwidth(
                                        limit,
                                        at + "the average was",
                                        row.gigabitsPerSecond(),
                                        plan.bidirectional() ? 2 : 1);
                        case RATE ->
                                found(
                                        limit,
                                        row.messagesPerSecond(),
                                        at
                                                + "the rate was "
                                                + number(row.messagesPerSecond())
                                                + " messages a second");
                        default -> latency(limit, at, row);
                    };
            if (!check.met()) {
                break;
            }
        }
        return check;
    }

    private LimitCheck bandwidth(Limit limit, String subject, double gigabits, int directions) {
        double capacity = portGigabits * directions;
        double share = 100 * gigabits / capacity;
        return found(
                limit,
                limit.percent() ? share : gigabits,
                subject
                        + " "
                        + number(gigabits)
                        + " Gb/s"
                        + (limit.percent()
                                ? ", " + number(share) + "% of " + number(capacity)
                                : ""));
    }

    private static LimitCheck latency(Limit limit, String at, Measurement row) {
        Latency latency = row.latencyNanos();
        long needed = limit.figure().fewestSamples();
        if (latency == null || latency.samples() < needed) {
            return unknown(
                    limit,
                    "it takes "
                            + needed
                            + " or more latency samples, and at "
                            + row.messageBytes()
                            + " bytes this end has "
                            + (latency == null ? 0 : latency.samples()));
        }
        long nanos =
                switch (limit.figure()) {
                    case P50 -> latency.p50();
                    case P99 -> latency.p99();
                    case P99_9 -> latency.p999();
                    default -> latency.max();
                };
        return found(
                limit,
                (double) nanos,
                at
                        + (limit.figure() == Limit.Figure.LATENCY ? "the maximum" : limit.figure())
                        + " was "
                        + number(nanos / 1e3)
                        + " us");
    }

    private LimitCheck loss(Limit limit) {
        Tally total = findings.total();
        long sent = total.lost() + total.checked() - total.duplicated();
        if (sent == 0) {
            return unknown(
                    limit,
                    "no arrivals were counted. That takes validation, or a receiver of sends");
        }
        double share = 100.0 * (double) total.lost() / (double) sent;
        return found(
                limit,
                limit.percent() ? share : (double) total.lost(),
                total.lost() + " of " + sent + " messages were lost, " + number(share) + "%");
    }

    private LimitCheck portErrors(Limit limit) {
        if (ports.mine() == null) {
            return unknown(limit, "this end has no row");
        }
        Map<String, Long> errors = ports.errors();
        long sum = errors.values().stream().mapToLong(Long::longValue).sum();
        if (sum <= limit.value() && !ports.gaps().isEmpty()) {
            return unknown(limit, String.join(", and ", ports.gaps()));
        }
        return found(
                limit,
                (double) sum,
                (ports.theirs() != null ? "The two ports" : "This end's port, without the peer's,")
                        + " counted "
                        + sum
                        + " errors"
                        + (sum == 0 ? "" : " " + errors));
    }

    private static LimitCheck found(Limit limit, double value, String finding) {
        return new LimitCheck(
                limit.asArgument(),
                limit.figure().isLeast() ? value >= limit.value() : value <= limit.value(),
                finding + ".");
    }

    private static LimitCheck unknown(Limit limit, String why) {
        return new LimitCheck(limit.asArgument(), false, "Cannot tell: " + why + ".");
    }

    private static String number(double value) {
        return Double.isFinite(value)
                ? BigDecimal.valueOf(value)
                        .round(new MathContext(5))
                        .stripTrailingZeros()
                        .toPlainString()
                : "0";
    }
}
