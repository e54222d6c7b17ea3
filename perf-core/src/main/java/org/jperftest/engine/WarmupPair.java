package org.jperftest.engine;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.result.Tally;
import org.jperftest.spec.Plan;
import org.jperftest.spec.WarmupPlan;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** Both ends of a test on one thread, over private queue pairs of one device. */
final class WarmupPair implements Resource {
    /**
     * Enough turns for the other end's queue to fill, its credit to run out and its loop to idle.
     */
    private static final int LONGEST_ABSENCE = 100;

    private static final int PAGE_BYTES = 4096;

    private final Plan plan;
    private final RunPeer peer;
    private final List<Endpoint> endpoints;
    private final List<Workload> ends = new ArrayList<>();
    private final CloseStack resources;
    private final SplittableRandom random = new SplittableRandom(1);
    private final Workload posting;

    /** Each of the two ends is a worker of its own here, and sends to the other. */
    private static final class Letters implements RunPeer.Mailbox {
        private final List<AtomicInteger> unread =
                List.of(new AtomicInteger(), new AtomicInteger());
        private final List<Queue<long[]>> queues = List.of(new ArrayDeque<>(), new ArrayDeque<>());

        @Override
        public AtomicInteger unread(int end) {
            return unread.get(end);
        }

        @Override
        public long[] receive(int end, int numbers) {
            unread.get(end).decrementAndGet();
            return queues.get(end).remove();
        }

        @Override
        public void send(int end, long... numbers) {
            queues.get(1 - end).add(numbers);
            unread.get(1 - end).incrementAndGet();
        }
    }

    WarmupPair(
            Warmup.Port port, WarmupPlan test, @Nullable SingleWriterRecorder log, RunPeer peer) {

        this.peer = peer;
        plan = test.plan();
        int size = test.messageBytes();
        try (var owned = new CloseStack()) {
            endpoints =
                    Stream.of(plan, plan.peer())
                            .map(
                                    end ->
                                            Geometry.fit(
                                                    end,
                                                    port.device().info(),
                                                    size,
                                                    PAGE_BYTES,
                                                    Geometry.MemoryLimits.NONE))
                            .map(
                                    geometry ->
                                            owned.push(
                                                    new Endpoint(
                                                            port.device(),
                                                            port.number(),
                                                            geometry,
                                                            port.pools(),
                                                            1)))
                            .toList();
            port.connector().connect(endpoints.getFirst(), endpoints.getLast(), owned);
            for (int i = 0; i < endpoints.size(); i++) {
                int peerSlots = endpoints.get(1 - i).geometry().exposedSlots(size);
                ends.add(
                        owned.push(
                                new Workload(
                                        endpoints.get(i).workers().getFirst(),
                                        size,
                                        peerSlots,
                                        log,
                                        Clock.SYSTEM)));
            }
            posting = ends.get(plan.leads() ? 0 : 1);
            resources = owned.transfer();
        }
    }

    /** One whole short run. Returns what the two ends checked in it. */
    Tally run(RunLimit limit) {
        Tally before = counts();
        List<Loop> loops = Loop.together(ends, peer, Waits.ofWarmup(plan.transport()));
        var letters = new Letters();
        for (int i = 0; i < loops.size(); i++) {
            LockstepStages.start(loops.get(i), letters, i, limit);
        }
        Loop[] running = loops.toArray(new Loop[0]);
        while (running.length > 0) {
            Loop[] alone = {running[random.nextInt(running.length)]};
            Loop.poll(alone, random.nextInt(LONGEST_ABSENCE));
            // As after a stall, which would otherwise have both ends' loops compiled again.
            alone[0].work.remindOfCredit();
            running = Loop.poll(running, random.nextInt(LONGEST_ABSENCE));
        }
        try {
            loops.getFirst().throwFailure();
        } catch (Stall stall) {
            ends.getFirst().noteLoss(ends.getLast().completedSends());
            ends.getLast().noteLoss(ends.getFirst().completedSends());
            if (!counts().since(before).violates(plan.transport())) {
                throw stall;
            }
        }
        return counts().since(before);
    }

    private Tally counts() {
        return endpoints.getFirst().total().plus(endpoints.getLast().total());
    }

    /** The most messages that one step posts on a queue pair. */
    int burst() {
        return plan.kind().isLatency()
                ? 1
                : SendWindow.longestBurst(posting.messageBytes, posting.depths);
    }

    /** How many messages the last run had. */
    long lastMessages() {
        return requireNonNull(posting.sender).meter().count();
    }

    @Override
    public void close() {
        resources.close();
    }
}
