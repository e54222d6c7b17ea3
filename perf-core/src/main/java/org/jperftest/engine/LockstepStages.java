package org.jperftest.engine;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jperftest.spec.Plan;

/** The stages of one worker's run against another jperftest end, in their order. */
final class LockstepStages {
    private static final long REMINDER_SPACING_NANOS = 10_000_000;

    private final Loop loop;
    private final Workload work;
    private final PeerWorker peer;
    private final Plan plan;
    private final RunLimit quota;
    private final boolean awaitsReady;

    private LockstepStages(Loop loop, PeerWorker peer, RunLimit quota) {
        this.loop = loop;
        this.peer = peer;
        this.quota = quota;
        work = loop.work;
        plan = work.worker.plan;
        awaitsReady = plan.peer().hasSink() || work.worker.run.bidirectional();
    }

    /**
     * Readies the loop for a run. A worker without a receiver leaves the peer's counts unread, so
     * that its thread need not poll while it waits for them.
     */
    static Loop on(Loop loop, PeerWorker peer, RunLimit quota) {
        return loop.startingWith(new LockstepStages(loop, peer, quota)::begin);
    }

    private void begin() {
        work.begin(quota);
        loop.workers.arrive();
        if (plan.hasSink() || work.worker.run.bidirectional()) {
            peer.sendReady();
        }
        Sender sender = work.sender;
        if (sender == null) {
            awaitFirstMessage();
        } else {
            loop.pauseUntil(
                    () -> loop.workers.haveAllArrived() && (!awaitsReady || peer.hasSpoken()),
                    RunLimit.ENDLESS,
                    () -> ready(sender));
        }
    }

    /**
     * A receiver's usage counts from here, since what happens before does not touch the figures.
     */
    private void awaitFirstMessage() {
        long before = work.moved();
        Runnable next =
                () -> {
                    work.usage.start();
                    receive();
                };
        // In a ping-pong the change of stage would lengthen the second round trip.
        if (work.receiver == null || plan.kind().isLatency()) {
            next.run();
        } else {
            loop.stepUntil(() -> work.moved() > before || peer.hasSpoken(), RunLimit.ENDLESS, next);
        }
    }

    private void ready(Sender sender) {
        if (awaitsReady) {
            peer.receiveReady();
        }
        loop.pauseUntil(Loop.NEVER, loop.waits.start(), () -> send(sender));
    }

    private void send(Sender sender) {
        Runnable next = () -> afterSending(sender);
        BooleanSupplier finished = sender.asGoal();
        work.usage.start();
        loop.stepUntil(finished, REMINDER_SPACING_NANOS, next);
    }

    private void afterSending(Sender sender) {
        if (sender.isFinished()) {
            work.usage.stop();
            // A ping-pong's sender receives too, so it looks on for a duplicate of the last answer.
            if (plan.kind().isPingPong()) {
                loop.stepUntil(Loop.NEVER, loop.waits.linger(), () -> reportSent(sender));
            } else {
                reportSent(sender);
            }
        } else if (loop.idle.nanos() > loop.waits.timeout()) {
            throw new Stall(Duration.ofNanos(loop.waits.timeout()));
        } else {
            work.remindOfCredit();
            loop.resume(REMINDER_SPACING_NANOS, () -> afterSending(sender));
        }
    }

    private void reportSent(Sender sender) {
        work.checked(sender.settle());
        peer.sendCounts(work.sent());
        receive();
    }

    private void receive() {
        Receiver receiver = work.receiver;
        if (receiver != null) {
            loop.stepUntil(peer::hasSpoken, RunLimit.ENDLESS, () -> catchUp(receiver));
        }
    }

    private void catchUp(Receiver receiver) {
        work.usage.stop();
        long[] sent = peer.receiveCounts(work.worker.qps.size());
        loop.stepUntil(
                () -> loop.idle.nanos() > loop.waits.linger() && receiver.hasReached(sent),
                loop.waits.quiet(),
                () -> work.checked(receiver.settle(sent)));
    }
}
