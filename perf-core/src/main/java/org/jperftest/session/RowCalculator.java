package org.jperftest.session;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jperftest.channel.StockReport;
import org.jperftest.engine.EndReport;
import org.jperftest.engine.Throughput;
import org.jperftest.result.BandwidthDetail;
import org.jperftest.result.Depths;
import org.jperftest.result.Direction;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.result.Tally;
import org.jperftest.result.Validation;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Plan;
import org.jspecify.annotations.Nullable;

/** Turns what the ends saw of a measured run into a row. Both ends come to the same one. */
record RowCalculator(Plan plan, int messageBytes) {
    /** One direction of traffic, and how many of its messages passed. */
    private record Traffic(Throughput throughput, long passed) {
        double scaled(double rate) {
            return throughput.messages() == 0 ? 0 : rate * passed / throughput.messages();
        }
    }

    /** Between two jperftest ends: passed messages over the sender's time. */
    Measurement of(EndReport mine, EndReport theirs, Validation validation) {
        EndReport client = plan.client() ? mine : theirs;
        EndReport server = plan.client() ? theirs : mine;
        boolean clientLeads = (plan.client() ? plan : plan.peer()).leads();
        EndReport leader = clientLeads ? client : server;
        EndReport other = clientLeads ? server : client;
        var directions = new ArrayList<>(List.of(direction(leader, other)));
        if (plan.bidirectional()) {
            // This end's own direction comes first.
            directions.add(plan.client() ? 1 : 0, direction(other, leader));
        }
        Depths tx = leader.depths();
        Depths rx = other.depths();
        var depths =
                new Depths(
                        tx.txDepth(),
                        rx.rxDepth(),
                        tx.cqMod(),
                        tx.postList(),
                        rx.recvPostList(),
                        tx.announce(),
                        tx.shrunk() || rx.shrunk(),
                        (plan.kind().fetches() ? tx : rx).spareSlots(),
                        tx.batchSlots());
        return row(directions, validation, leader.latency(), depths, mine, theirs);
    }

    private Traffic direction(EndReport poster, EndReport target) {
        long passed = poster.posted().messages();
        for (EndReport checker :
                plan.kind().isPingPong()
                        ? List.of(poster, target)
                        : List.of(plan.kind().fetches() ? poster : target)) {
            if (plan.countsMessages()) {
                passed = Math.min(passed, Tally.sum(checker.counts()).passed());
            }
        }
        if (passed < poster.posted().messages() && target.arrived().messages() > 0) {
            // The sender's best window may be one in which everything was dropped.
            return new Traffic(target.arrived().over(poster.posted().nanos()), passed);
        }
        return new Traffic(poster.posted(), passed);
    }

    /** Facing stock: what this end timed itself, and what the peer reported, if anything. */
    Measurement facingStock(EndReport mine, @Nullable StockReport theirs) {
        var throughputs = new ArrayList<Throughput>();
        if (plan.posts()) {
            throughputs.add(mine.posted());
        }
        if (theirs != null) {
            throughputs.add(throughput(theirs));
        } else if (plan.receives() && !plan.kind().isLatency()) {
            throughputs.add(mine.arrived());
        }
        List<Traffic> directions =
                throughputs.stream()
                        .map(throughput -> new Traffic(throughput, throughput.messages()))
                        .toList();
        return row(directions, Validation.OFF, mine.latency(), mine.depths(), mine, null);
    }

    /** A run that broke off: what this end had moved by then, less what did not pass. */
    Measurement brokenOff(EndReport mine, Observer.Status run, Validation validation) {
        Throughput moved = plan.leads() ? mine.posted() : mine.arrived();
        if (moved.messages() == 0 && run.seconds() > 0) {
            double rate = run.messages() / run.seconds();
            moved =
                    new Throughput(
                            run.messages(), Math.round(run.seconds() * 1e9), rate, rate, List.of());
        }
        long bad =
                requireNonNullElse(validation.corrupt(), 0L)
                        + (plan.leads()
                                ? requireNonNullElse(validation.lost(), 0L)
                                : requireNonNullElse(validation.duplicated(), 0L));
        return row(
                List.of(new Traffic(moved, Math.max(moved.messages() - bad, 0))),
                validation,
                mine.latency(),
                mine.depths(),
                mine,
                null);
    }

    /** The row of an end that did nothing itself. */
    Measurement reportedByStock(StockReport report) {
        Throughput throughput = throughput(report);
        var detail =
                detail(
                        List.of(new Traffic(throughput, throughput.messages())),
                        throughput.nanos(),
                        List.of());
        return new Measurement(
                messageBytes,
                throughput.messages(),
                throughput.nanos() / 1e9,
                gigabits(throughput.rate()),
                throughput.rate(),
                Validation.OFF,
                null,
                detail,
                null,
                null,
                null,
                null,
                null,
                null,
                null);
    }

    /**
     * Stock reports bandwidth in MiB/s or Gb/s without saying which, so this goes by its message
     * rate.
     */
    private static Throughput throughput(StockReport report) {
        double rate = report.millionsPerSecond() * 1e6;
        double peak =
                report.average() > 0
                        ? Math.max(rate, rate * report.peak() / report.average())
                        : rate;
        return new Throughput(
                report.messages(),
                rate > 0 ? Math.round(report.messages() * 1e9 / rate) : 0,
                peak,
                rate,
                List.of());
    }

    /** This end's own posts, as stock wants them reported. */
    StockReport forStock(Throughput posted, boolean gigabits) {
        double unit = gigabits ? Byte.SIZE / 1e9 : 1.0 / (1 << 20);
        return new StockReport(
                messageBytes,
                posted.messages(),
                posted.peak() * messageBytes * unit,
                posted.rate() * messageBytes * unit,
                posted.rate() / 1e6);
    }

    private Measurement row(
            List<Traffic> directions,
            Validation validation,
            @Nullable Latency latency,
            Depths depths,
            EndReport mine,
            @Nullable EndReport theirs) {
        long messages = 0;
        long nanos = 0;
        double rate = 0;
        for (Traffic direction : directions) {
            messages += direction.passed();
            nanos = Math.max(nanos, direction.throughput().nanos());
            rate += direction.scaled(direction.throughput().rate());
        }
        BandwidthDetail detail =
                plan.kind().isLatency()
                        ? null
                        : detail(
                                directions,
                                nanos,
                                theirs == null ? List.of(mine) : List.of(mine, theirs));
        return new Measurement(
                messageBytes,
                messages,
                nanos / 1e9,
                gigabits(rate),
                rate,
                validation,
                latency,
                detail,
                depths,
                mine.jvm(),
                theirs == null ? null : theirs.jvm(),
                mine.cpuPercent(),
                null,
                null,
                directions.size() < 2 ? null : apart(directions));
    }

    private List<Direction> apart(List<Traffic> directions) {
        return directions.stream()
                .map(
                        one ->
                                new Direction(
                                        one.passed(),
                                        gigabits(one.scaled(one.throughput().rate())),
                                        gigabits(one.scaled(one.throughput().peak())),
                                        one.scaled(one.throughput().rate())))
                .toList();
    }

    private BandwidthDetail detail(List<Traffic> directions, long nanos, List<EndReport> ends) {
        double peak = 0;
        double worst = 0;
        double[] intervals = new double[directions.getFirst().throughput().intervals().size()];
        for (Traffic direction : directions) {
            Throughput throughput = direction.throughput();
            peak += direction.scaled(throughput.peak());
            worst += direction.scaled(throughput.worst());
            for (int i = 0; i < intervals.length; i++) {
                List<Double> own = throughput.intervals();
                intervals[i] +=
                        direction.scaled(
                                own.isEmpty()
                                        ? throughput.rate()
                                        : own.get(i * own.size() / intervals.length));
            }
        }
        return new BandwidthDetail(
                gigabits(peak),
                gigabits(worst),
                nanos / 1e9 / Math.max(1, intervals.length),
                Arrays.stream(intervals).map(this::gigabits).boxed().toList(),
                ends.stream().mapToLong(EndReport::stalls).sum(),
                ends.stream().mapToLong(EndReport::bouncedBytes).sum());
    }

    private double gigabits(double messagesPerSecond) {
        return messagesPerSecond * messageBytes * Byte.SIZE / 1e9;
    }
}
