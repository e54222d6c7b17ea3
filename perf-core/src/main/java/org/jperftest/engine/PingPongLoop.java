package org.jperftest.engine;

import java.lang.invoke.VarHandle;
import java.util.function.LongSupplier;
import org.jperftest.pool.MessageCounters.Fault;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.VerbsException;

/**
 * The latency of sends and writes: each end answers the other's message, and a sample is half the
 * time from a post to the next arrival. The end that leads is a sender. The one that answers is a
 * receiver, except facing stock, where it must end its runs by itself.
 */
final class PingPongLoop implements Sender, Receiver {
    private static final long LAST_LOOK_NANOS = 200_000_000;
    private static final long GPU_CALLS_NANOS = 200_000;
    private static final int GPU_BYTES_PER_NANO = 2;

    private final QueuePairContext qp;
    private final RequestRing ring;
    private final PingPongArrivals arrivals;
    private final CompletionQueue completions;
    private final Samples samples;
    private final LongSupplier clock;
    private final ThroughputMeter meter = new ThroughputMeter(1, 0);
    private final int slots;
    private final int pollsPerStep;
    private final boolean leads;
    private final long gapNanos;

    /**
     * Whether the answer is posted before the message is checked. With a single receive buffer it
     * cannot be, since the peer's next message would overwrite the unchecked one.
     */
    private final boolean answersFirst;

    /**
     * The next message is stamped while fewer answers than this are due. On a GPU none may be,
     * since stamping would lengthen the sample.
     */
    private final long stampsAhead;

    private final long firstIn;

    /**
     * False until a stock peer's first message. Stock calibrates its clock for 0.2 s after its last
     * handshake, which must not become a sample.
     */
    private boolean peerIsReady;

    private long posted;
    private long completed;
    private long received;
    private long limit;
    private int slot;
    private boolean prepared;
    private boolean timing;
    private long postedAt;

    PingPongLoop(Workload work) {
        Worker worker = work.worker;
        qp = worker.qps.getFirst();
        ring = RequestRing.of(work, qp);
        arrivals = PingPongArrivals.of(work, ring);
        samples = work.samples;
        clock = work.clock;
        completions = worker.sendCompletions;
        slots = ring.slots.count();
        pollsPerStep = Loop.pollsPerStep(worker);
        leads = worker.plan.leads();
        gapNanos = leads ? Math.max(work.plan.run().gapNanos(), peerCheckNanos(work)) : 0;
        answersFirst = !leads && !work.checksWhileTimed();
        stampsAhead = leads && work.plan.copiesSlots() ? 1 : Long.MAX_VALUE;
        peerIsReady = !work.plan.peerTraits().calibratesClock();
        posted = qp.sent;
        completed = posted;
        received = posted;
        firstIn = received;
    }

    /**
     * A peer on a GPU checks a message and stamps its next answer with about eight driver calls.
     * That takes longer than a round trip, and would be in the next sample.
     */
    private static long peerCheckNanos(Workload work) {
        return work.plan.memory().peerOnGpu() && work.plan.validates()
                ? GPU_CALLS_NANOS + work.messageBytes / GPU_BYTES_PER_NANO
                : 0;
    }

    @Override
    public void begin(RunLimit runLimit) {
        meter.reset(runLimit);
        samples.reset(runLimit.isMeasured());
        limit = posted + runLimit.messages();
        timing = false;
    }

    @Override
    public int step() {
        prepare();
        int moved = post();
        for (int polls = pollsPerStep; polls > 0; polls--) {
            if (arrivals.hasArrived()) {
                arrived(clock.getAsLong());
                return 1;
            }
            if (completed < posted && completions.poll() > 0) {
                completions.requireSuccess(0);
                completed++;
                return 1;
            }
        }
        return moved;
    }

    private void prepare() {
        if (!prepared && posted - completed < slots && posted - received < stampsAhead) {
            ring.prepare(slot, 1, posted);
            prepared = true;
        }
    }

    private int post() {
        // An answer comes early if the peer took a duplicate for our next message.
        boolean due = leads ? posted <= received && !meter.isExpired() : posted < received;
        if (!due || !prepared || posted == limit || (gapNanos > 0 && isInGap(clock.getAsLong()))) {
            return 0;
        }
        arrivals.beforePost(slot, posted);
        postedAt = clock.getAsLong();
        qp.requests.post(slot, 1);
        if (peerIsReady && !meter.isStarted()) {
            meter.start(postedAt);
        }
        posted++;
        slot = slot + 1 == slots ? 0 : slot + 1;
        prepared = false;
        timing = true;
        return 1;
    }

    private boolean isInGap(long now) {
        return meter.count() > 0 && posted == received && now - meter.end() < gapNanos;
    }

    private void arrived(long now) {
        long roundTrip = now - postedAt;
        boolean timed = timing && peerIsReady;
        timing = false;
        received++;
        if (answersFirst) {
            post();
        }
        if (!peerIsReady || !meter.isStarted()) {
            meter.start(now);
            peerIsReady = true;
        }
        if (timed) {
            samples.record(roundTrip / 2);
        }
        if (arrivals.take()) {
            meter.add(1, now);
        } else {
            received--;
        }
    }

    @Override
    public boolean isFinished() {
        boolean atEnd = posted == limit || (meter.isExpired() && leads);
        return meter.isClosed() || (atEnd && received >= posted && completed == posted);
    }

    @Override
    public boolean idle(long now) {
        if (peerIsReady && !meter.isStarted()) {
            meter.start(now);
        }
        meter.tick(now);
        return gapNanos > 0 && isInGap(now);
    }

    @Override
    public void endRun() {
        endRun(new long[] {posted});
    }

    @Override
    public boolean hasReached(long[] sent) {
        return received >= sent[0]
                && completed == posted
                && (posted >= received || posted == limit);
    }

    @Override
    public void endRun(long[] sent) {
        ring.endRun(posted);
        arrivals.endRun(sent[0]);
    }

    /** The sequence number that this end's completed sends have reached. */
    long completed() {
        VarHandle.acquireFence();
        return completed;
    }

    /**
     * Counts a send that the peer saw complete, and that has not arrived. On RC it must have, so
     * this tells a loss from a stall, in which the send does not complete either.
     */
    void noteLoss(long peerCompleted) {
        var idle = new IdleTime();
        try {
            while (received < peerCompleted && idle.add(System.nanoTime()) < LAST_LOOK_NANOS) {
                if (arrivals.hasArrived() && arrivals.take()) {
                    received++;
                }
            }
        } catch (VerbsException e) {
            return; // A queue pair in the error state proves nothing.
        }
        if (received < peerCompleted) {
            qp.counters.note(Fault.LOST_AFTER_COMPLETION, received, 1);
        }
    }

    @Override
    public long taken() {
        return received - firstIn;
    }

    @Override
    public ThroughputMeter meter() {
        return meter;
    }
}
