package org.jperftest.engine;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jperftest.verbs.Resource;

/**
 * The threads that a node's concurrent tests share. Each polls for any number of peers, so their
 * number does not grow with the peers. They start when first needed, and sleep without work.
 */
public final class PollingThreads implements Resource {
    private final int most;
    private final List<Integer> cpus;
    private final Map<List<Integer>, PollingThreads> confined = new HashMap<>();

    /** Two sets, or a latency sample would hold the time of other tests' bulk transfers. */
    private final List<Shared> forBandwidth = new ArrayList<>();

    private final List<Shared> forLatency = new ArrayList<>();

    /** At most so many for bandwidth and as many for latency, unless one test asks for more. */
    public PollingThreads(int most) {
        this(most, List.of());
    }

    private PollingThreads(int most, List<Integer> cpus) {
        this.most = most;
        this.cpus = cpus;
    }

    /**
     * As many again that keep to these processors, unless there are none. They close with these.
     */
    public synchronized PollingThreads within(List<Integer> processors) {
        return processors.isEmpty()
                ? this
                : confined.computeIfAbsent(processors, _ -> new PollingThreads(most, processors));
    }

    /** Deals out the loops of one test, each to the thread that has the fewest. */
    synchronized void start(List<Loop> loops, boolean latency) {
        List<Shared> threads = latency ? forLatency : forBandwidth;
        for (Loop loop : loops) {
            Shared chosen =
                    threads.stream()
                            .min(Comparator.comparingInt(thread -> thread.load.get()))
                            .orElse(null);
            if (chosen == null
                    || (chosen.load.get() > 0 && threads.size() < Math.max(most, loops.size()))) {
                chosen = new Shared(cpus);
                threads.add(chosen);
            }
            chosen.load.incrementAndGet();
            chosen.waiting.add(loop);
            LockSupport.unpark(chosen.thread);
        }
    }

    /** The threads end once their loops have. */
    @Override
    public synchronized void close() {
        confined.values().forEach(PollingThreads::close);
        for (List<Shared> threads : List.of(forBandwidth, forLatency)) {
            for (Shared shared : threads) {
                shared.closed = true;
                LockSupport.unpark(shared.thread);
            }
            threads.clear();
        }
    }

    private static final class Shared {
        final Queue<Loop> waiting = new ConcurrentLinkedQueue<>();
        final AtomicInteger load = new AtomicInteger();
        final Thread thread;
        volatile boolean closed;

        Shared(List<Integer> cpus) {
            thread =
                    Thread.ofPlatform()
                            .daemon()
                            .name("jperftest-poller")
                            .start(
                                    () -> {
                                        try (var _ = Affinity.confine(cpus)) {
                                            run();
                                        }
                                    });
        }

        private void run() {
            Loop[] loops = {};
            while (!closed || load.get() > 0) {
                for (Loop added; (added = waiting.poll()) != null; ) {
                    loops = Arrays.copyOf(loops, loops.length + 1);
                    loops[loops.length - 1] = added;
                }
                int before = loops.length;
                if (before == 0) {
                    LockSupport.park();
                } else {
                    loops = Loop.poll(loops, Loop.TURNS);
                    load.addAndGet(loops.length - before);
                }
            }
        }
    }
}
