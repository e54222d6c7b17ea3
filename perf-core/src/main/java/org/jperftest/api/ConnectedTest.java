package org.jperftest.api;

import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jperftest.host.PlatformThread;
import org.jperftest.result.Failure;
import org.jperftest.result.Measurement;
import org.jperftest.session.LocalNode;
import org.jperftest.session.Runs;
import org.jperftest.spec.Observer;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/**
 * A test that is connected and warmed up, so that many can start together. Its server waits about
 * 90 s for each next step. If connecting failed, {@link #await} returns that problem. One thread
 * uses it at a time, except that any may call {@link #stop} and {@link #close}.
 */
public final class ConnectedTest implements Resource {
    /** Done once the test is connected. Its session then waits for {@link #next}. */
    private final CompletableFuture<Runs> ready = new CompletableFuture<>();

    private final CompletableFuture<Consumer<Runs>> next = new CompletableFuture<>();
    private final CompletableFuture<Outcome> outcome;
    private final Set<Resource> siblings;
    private volatile boolean stopped;

    /** It stays among {@code siblings} until it is closed. */
    ConnectedTest(
            LocalNode node,
            TestSpec spec,
            @Nullable InetSocketAddress server,
            Set<Resource> siblings) {
        this.siblings = siblings;
        // rdma_cm's side channel blocks in native calls, which would hold a virtual thread's
        // carrier.
        boolean virtual = !spec.settings().hasSideChannelOverCm();
        Thread.Builder threads = virtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon();
        outcome =
                CompletableFuture.supplyAsync(
                        () ->
                                new Outcome(
                                        node.dial(
                                                spec.settings(),
                                                server,
                                                Observer.NONE,
                                                virtual,
                                                () -> stopped,
                                                this::script)),
                        threads.name("jperftest-test")::start);
        CompletableFuture.anyOf(ready, outcome).join();
        siblings.add(this);
    }

    private void script(Runs runs) {
        runs.prepareLastSize();
        ready.complete(runs);
        next.join().accept(runs);
    }

    /** False if connecting failed, and once the test has started. */
    public boolean isReady() {
        return !next.isDone() && !outcome.isDone();
    }

    /** Starts the test on the node's shared threads, and returns at once. */
    public synchronized void start() {
        next.complete(Runs::runAll);
    }

    /** Has the test end soon, with a partial result. An endless one then passes. */
    public void stop() {
        stopped = true;
    }

    /** Starts the test unless that has been done, and waits for its end. */
    public Outcome await() {
        start();
        return outcome.join();
    }

    /**
     * In place of the test's own length: one run of so many messages on each queue pair, on the
     * calling thread. It can be repeated, until {@link #finish}.
     *
     * @throws Failure on damage or any other problem
     */
    public synchronized Measurement measure(long messages) {
        if (isReady()) {
            try {
                return PlatformThread.call(
                        "jperftest-measure", () -> ready.join().measure(messages));
            } catch (RuntimeException e) {
                next.complete(
                        _ -> {
                            throw e;
                        });
            }
        }
        outcome.join().requirePassed();
        throw new IllegalStateException("The test is over.");
    }

    /**
     * Ends a test that was not started, with the rows of {@link #measure}. Otherwise as {@link
     * #await}.
     */
    public Outcome finish() {
        synchronized (this) {
            next.complete(_ -> {});
        }
        return outcome.join();
    }

    /** Stops the test if it runs, and frees what it holds. */
    @Override
    public void close() {
        if (!isReady()) {
            stop();
        }
        finish();
        siblings.remove(this);
    }
}
