package org.jperftest.measure;

import static org.jperftest.plan.Flags.ITERATIONS;
import static org.jperftest.plan.Flags.PIECES;
import static org.jperftest.plan.Flags.SORTED_SAMPLES;
import static org.jperftest.plan.Flags.UNSORTED_SAMPLES;
import static org.jperftest.plan.Flags.VALIDATE;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.plan.Plan;
import org.jperftest.plan.TestKind.Operation;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Stamps;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** What one lane does at one message size. Making it cuts the pools and posts the receives. */
final class Workload implements Resource {
    final Lane lane;
    final @Nullable Driver driver;
    final @Nullable Sink sink;
    final @Nullable Inbox inbox;
    final Samples samples;
    private final List<Flow> flows = new ArrayList<>();
    private final CloseStack resources = new CloseStack();
    private long movedInEarlierRuns;

    Workload(Lane lane, Cut cut, @Nullable SingleWriterRecorder log, LongSupplier clock) {
        this.lane = lane;
        Plan plan = lane.plan;
        boolean keepsEach = plan.get(SORTED_SAMPLES) || plan.get(UNSORTED_SAMPLES);
        samples = new Samples(keepsEach ? plan.get(ITERATIONS).intValue() : 0, log);
        inbox = plan.operation() == Operation.SEND && plan.isTarget() ? new Inbox(lane, cut) : null;
        if (plan.kind().isPingPong()) {
            PingPong pingPong = pingPong(cut, inbox, clock);
            boolean drives = plan.leads() || !plan.ownPeer();
            driver = drives ? pingPong : null;
            sink = drives ? null : pingPong;
            return;
        }

        if (inbox != null) {
            sink = new SendSink(lane, inbox, cut, clock);
        } else {
            sink = plan.isTarget() && plan.usesCredits() ? new WriteSink(lane, cut) : null;
        }
        if (plan.isTarget() && plan.operation() == Operation.READ && plan.validates()) {
            stampForReads(cut);
        }
        if (!plan.posts()) {
            driver = null;
        } else if (plan.kind().isLatency()) {
            driver =
                    new Prober(
                            lane,
                            Source.layOut(lane, lane.rails.getFirst(), cut, true),
                            cut,
                            samples,
                            clock);
        } else {
            driver = streamer(cut, clock);
        }
    }

    private PingPong pingPong(Cut cut, @Nullable Inbox inbox, LongSupplier clock) {
        Rail rail = lane.rails.getFirst();
        Source source = Source.layOut(lane, rail, cut, true);
        Slots exposed = lane.cut(rail.exposed, cut.messageBytes(), cut.depths().rxDepth());
        Echo echo;
        if (inbox != null) {
            echo = new Echo.Received(lane.receiveCompletions, inbox);
        } else if (lane.plan.validates()) {
            echo = new Echo.Stamped(rail, exposed, lane.plan.get(VALIDATE));
        } else {
            echo = new Echo.LastByte(rail, source.slots(), exposed);
        }
        return new PingPong(lane, source, echo, cut, samples, clock);
    }

    private Streamer streamer(Cut cut, LongSupplier clock) {
        Plan plan = lane.plan;
        for (Rail rail : lane.rails) {
            Source source = Source.layOut(lane, rail, cut, false);
            Outlet outlet =
                    plan.get(PIECES) > 1
                            ? resources.push(new ScatterOutlet(lane, source, cut.depths()))
                            : new RingOutlet(source, cut.depths());
            flows.add(new Flow(plan, source, outlet, cut));
        }
        Signals credits = plan.usesCredits() && !plan.isTarget() ? lane.signals() : null;
        return new Streamer(lane, flows, cut, credits, samples, clock);
    }

    private void stampForReads(Cut cut) {
        for (Rail rail : lane.rails) {
            Slots slots = lane.cut(rail.exposed, cut.messageBytes(), cut.depths().rxDepth());
            Stamps.fill(slots);
            var stamps = new Stamps(slots, lane.plan.get(VALIDATE), rail.outboundSalt);
            for (int slot = 0; slot < slots.count(); slot++) {
                stamps.write(slot, Payload.readStamp(cut.messageBytes(), slot));
            }
        }
    }

    void begin(Quota quota) {
        if (driver != null) {
            movedInEarlierRuns += driver.meter().count();
            driver.begin(quota);
        }
        if (sink != null) {
            sink.begin(quota);
        }
    }

    int step() {
        return (driver == null ? 0 : driver.step()) + (sink == null ? 0 : sink.step());
    }

    /** The meter of the arrivals, if the receiver times them. */
    @Nullable Meter arrivals() {
        return sink instanceof SendSink sends ? sends.meter() : null;
    }

    /** See {@link Driver#idle}. */
    boolean idle(long now) {
        Meter arrivals = arrivals();
        if (arrivals != null) {
            arrivals.tick(now);
        }
        return driver != null && driver.idle(now);
    }

    /** Ends the run as soon as it can end cleanly. */
    void stop() {
        if (driver != null) {
            driver.meter().expire();
        }
    }

    /** Each queue pair's next sequence number, as of the driver's last settling. */
    long[] sent() {
        long[] sent = new long[lane.rails.size()];
        for (Rail rail : lane.rails) {
            sent[rail.index] = rail.sent;
        }
        return sent;
    }

    /** The messages posted and taken since this size began. */
    long moved() {
        return movedInEarlierRuns
                + (driver == null ? 0 : driver.meter().count())
                + (sink == null ? 0 : sink.taken());
    }

    /** How often receives or credits ran out in this run. */
    long stalls() {
        long stalls = sink instanceof SendSink sends ? sends.stalls() : 0;
        for (Flow flow : flows) {
            stalls += flow.stalls();
        }
        return stalls;
    }

    long bouncedBytes() {
        long bytes = 0;
        for (Flow flow : flows) {
            bytes += flow.bouncedBytes();
        }
        return bytes;
    }

    @Override
    public void close() {
        resources.close();
    }
}
