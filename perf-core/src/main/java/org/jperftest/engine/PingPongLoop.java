package org.jperftest.engine;

import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.function.LongSupplier;
import org.jperftest.result.Tally;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * The latency of sends and writes: each end answers the other's message, and a sample is half the
 * time from a post to the next arrival. The end that leads is a sender. The one that answers is a
 * receiver, except facing stock, where it must end its runs by itself.
 */
final class PingPongLoop implements Sender, Receiver {
    private static final long LAST_LOOK_NANOS = 200_000_000;

    private final QueuePairContext qp;
    private final @Nullable Payload payload;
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

    PingPongLoop(
            Worker worker,
            RequestRing ring,
            PingPongArrivals arrivals,
            SizeLayout layout,
            Samples samples,
            LongSupplier clock) {
        this.arrivals = arrivals;
        this.samples = samples;
        this.clock = clock;
        qp = ring.qp();
        payload = ring.payload();
        completions = worker.sendCompletions;
        slots = ring.slots().count();
        pollsPerStep = Loop.pollsPerStep(worker);
        leads = worker.plan.leads();
        gapNanos = leads ? worker.run.gapNanos() : 0;
        answersFirst = !leads && !checksWhileTimed(worker, layout);
        peerIsReady = worker.plan.ownPeer();
        posted = qp.sent;
        completed = posted;
        received = posted;
        firstIn = received;
    }

    /** Whether this end must check a message before it answers, and so inside the peer's sample. */
    static boolean checksWhileTimed(Worker worker, SizeLayout layout) {
        return worker.plan.kind().isPingPong()
                && !worker.plan.leads()
                && layout.depths().rxDepth() == 1;
    }

    @Override
    public void begin(RunLimit quota) {
        meter.reset(quota);
        samples.reset(quota.measured());
        limit = posted + quota.messages();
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
        if (!prepared && posted - completed < slots) {
            if (payload != null) {
                payload.prepare(slot, posted);
            }
            prepared = true;
        }
    }

    private int post() {
        // An answer comes early if the peer took a duplicate for our next message.
        boolean due = leads ? posted <= received && !meter.isExpired() : posted < received;
        if (!due || !prepared || posted == limit || (gapNanos > 0 && isInGap(clock.getAsLong()))) {
            return 0;
        }
        arrivals.beforePost(posted);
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
    public List<Tally> settle() {
        return settle(new long[] {posted});
    }

    @Override
    public boolean hasReached(long[] sent) {
        return received >= sent[0]
                && completed == posted
                && (posted >= received || posted == limit);
    }

    @Override
    public List<Tally> settle(long[] sent) {
        qp.sent = posted;
        return arrivals.settle(sent[0]);
    }

    /** The sequence number that this end's completed sends have reached. */
    long completed() {
        VarHandle.acquireFence();
        return completed;
    }

    /**
     * How many of the sends that the peer saw complete have not arrived. On RC they must have, so
     * this tells a loss from a stall, in which the send does not complete either.
     */
    long missing(long peerCompleted) {
        var idle = new IdleTime();
        try {
            while (received < peerCompleted && idle.add(System.nanoTime()) < LAST_LOOK_NANOS) {
                if (arrivals.hasArrived() && arrivals.take()) {
                    received++;
                }
            }
        } catch (VerbsException e) {
            return 0; // A queue pair in the error state proves nothing.
        }
        return Math.clamp(peerCompleted - received, 0, 1);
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
