package org.jperftest.measure;

import java.util.List;
import java.util.function.LongSupplier;
import org.jperftest.pool.Tally;
import org.jperftest.verbs.CompletionQueue;
import org.jspecify.annotations.Nullable;

/**
 * The latency of sends and writes: each end answers the other's message, and a sample is half the
 * time from a post to the next arrival. The end that leads is a driver. The one that answers is a
 * sink, except facing stock, where it must end its runs by itself.
 */
final class PingPong implements Driver, Sink {

    private final Rail rail;
    private final @Nullable Payload payload;
    private final Echo echo;
    private final CompletionQueue completions;
    private final Samples samples;
    private final LongSupplier clock;
    private final Meter meter = new Meter(1);
    private final int slots;
    private final int pollsPerStep;
    private final boolean leads;

    /**
     * The answer goes out before the check, unless it would invite a message into the same buffer.
     */
    private final boolean answersFirst;

    private final long firstIn;

    /** Stock calibrates its clock for a fifth of a second after its last handshake. */
    private boolean peerIsReady;

    private long posted;
    private long completed;
    private long received;
    private long limit;
    private int slot;
    private boolean prepared;
    private boolean timing;
    private long postedAt;

    PingPong(Lane lane, Source source, Echo echo, Cut cut, Samples samples, LongSupplier clock) {

        this.echo = echo;
        this.samples = samples;
        this.clock = clock;
        rail = source.rail();
        payload = source.payload();
        completions = lane.sendCompletions;
        slots = source.slots().count();
        pollsPerStep = Loop.pollsPerStep(lane);
        leads = lane.plan.leads();
        answersFirst = !leads && cut.depths().rxDepth() > 1;
        peerIsReady = lane.plan.ownPeer();
        posted = rail.sent;
        completed = posted;
        received = posted;
        firstIn = received;
    }

    @Override
    public void begin(Quota quota) {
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
            if (echo.hasArrived()) {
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
        boolean due = leads ? posted == received && !meter.isExpired() : posted < received;
        if (!due || !prepared || posted == limit) {
            return 0;
        }
        echo.beforePost(posted);
        postedAt = clock.getAsLong();
        rail.requests.post(slot, 1);
        if (peerIsReady && !meter.isStarted()) {
            meter.start(postedAt);
        }
        posted++;
        slot = slot + 1 == slots ? 0 : slot + 1;
        prepared = false;
        timing = true;
        return 1;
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
        meter.add(1, now);
        echo.take();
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
        return false;
    }

    @Override
    public List<Tally> settle() {
        return settle(new long[] {posted});
    }

    @Override
    public boolean hasReached(long[] sent) {
        return received >= sent[0]
                && completed == posted
                && (posted == received || posted == limit);
    }

    @Override
    public List<Tally> settle(long[] sent) {
        rail.sent = posted;
        return echo.settle(sent[0]);
    }

    @Override
    public long taken() {
        return received - firstIn;
    }

    @Override
    public Meter meter() {
        return meter;
    }
}
