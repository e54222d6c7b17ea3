package org.jperftest.engine;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jperftest.spec.Plan;

/** The stages of one worker's run, in their order, with a peer that trades counts. */
final class LockstepStages {
    private static final long REMINDER_SPACING_NANOS = 10_000_000;

    private final Loop loop;
    private final Workload work;
    private final Plan plan;
    private final RunPeer.Mailbox mailbox;
    private final int worker;
    private final AtomicInteger unread;
    private final RunLimit limit;

    private LockstepStages(Loop loop, RunPeer.Mailbox mailbox, int worker, RunLimit limit) {
        this.loop = loop;
        this.mailbox = mailbox;
        this.worker = worker;
        this.limit = limit;
        work = loop.work;
        plan = work.plan;
        unread = mailbox.unread(worker);
    }

    /**
     * Readies the loop for a run. A worker without a receiver leaves the peer's counts unread, so
     * that its thread need not poll while it waits for them.
     */
    static void start(Loop loop, RunPeer.Mailbox mailbox, int worker, RunLimit limit) {
        loop.startWith(new LockstepStages(loop, mailbox, worker, limit)::begin);
    }

    private boolean peerHasSpoken() {
        return unread.get() > 0;
    }

    private void begin() {
        loop.begin(limit);
        if (plan.receives() || plan.bidirectional()) {
            mailbox.send(worker); // Ready.
        }
        Sender sender = work.sender;
        boolean awaitsReady = plan.peer().receives() || plan.bidirectional();
        if (sender == null) {
            awaitFirstMessage();
            return;
        }
        loop.pauseUntil(
                () -> loop.haveAllBegun() && (!awaitsReady || peerHasSpoken()),
                RunLimit.ENDLESS,
                () -> {
                    if (awaitsReady) {
                        long[] _ = mailbox.receive(worker, 0);
                    }
                    loop.pauseUntil(Loop.NEVER, loop.waits.start(), () -> send(sender));
                });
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
            loop.stepUntil(() -> work.moved() > before || peerHasSpoken(), RunLimit.ENDLESS, next);
        }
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
            loop.extendStage(REMINDER_SPACING_NANOS, () -> afterSending(sender));
        }
    }

    private void reportSent(Sender sender) {
        sender.endRun();
        mailbox.send(worker, work.sent());
        receive();
    }

    private void receive() {
        Receiver receiver = work.receiver;
        if (receiver != null) {
            loop.stepUntil(this::peerHasSpoken, RunLimit.ENDLESS, () -> catchUp(receiver));
        }
    }

    private void catchUp(Receiver receiver) {
        work.usage.stop();
        long[] sent = mailbox.receive(worker, work.worker.qps.size());
        loop.stepUntil(
                () -> loop.idle.nanos() > loop.waits.linger() && receiver.hasReached(sent),
                loop.waits.quiet(),
                () -> receiver.endRun(sent));
    }
}
