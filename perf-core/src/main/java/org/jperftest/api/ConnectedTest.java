package org.jperftest.api;

import static java.util.Objects.requireNonNull;

import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jperftest.result.Failure;
import org.jperftest.result.Measurement;
import org.jperftest.session.Conclusion;
import org.jperftest.session.Observer;
import org.jperftest.session.Session;
import org.jperftest.session.SideChannels;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/**
 * A test that is connected and warmed up, so that many can start together. Its server waits about
 * 90 s for each next step. If connecting failed, {@link #await} returns that problem. One thread
 * uses it at a time, except that any may call {@link #stop} and {@link #close}.
 */
public final class ConnectedTest implements Resource {
    private final Node node;
    private final CloseStack resources = new CloseStack();

    /**
     * rdma_cm's side channel blocks in native calls, which would hold a virtual thread's carrier.
     */
    private final boolean virtual;

    private Node.@Nullable Greeted greeted;
    private @Nullable CompletableFuture<Outcome> outcome;
    private volatile boolean stopped;

    ConnectedTest(Node node, TestSpec spec, @Nullable InetSocketAddress server) {
        this.node = node;
        virtual = !SideChannels.overCm(spec.settings());
        CompletableFuture.runAsync(() -> open(spec, server), this::onNewThread).join();
        node.dependents().add(this);
    }

    private void open(TestSpec spec, @Nullable InetSocketAddress server) {
        try {
            greeted =
                    node.dial(
                            spec,
                            server,
                            Observer.NONE,
                            () -> stopped || node.isStopping(),
                            resources);
            greeted.session().open(greeted.settings());
        } catch (RuntimeException e) {
            outcome =
                    CompletableFuture.completedFuture(
                            greeted != null
                                    ? conclude(Session::finish)
                                    : Node.conclude(resources, () -> Outcome.of(e, null)));
        }
    }

    /** False if connecting failed, and once the test has started. */
    public synchronized boolean isReady() {
        return outcome == null;
    }

    /** Starts the test on the node's shared threads, and returns at once. */
    public synchronized void start() {
        if (outcome == null) {
            outcome =
                    CompletableFuture.supplyAsync(
                            () -> conclude(Session::resume), this::onNewThread);
        }
    }

    /** Has the test end soon, with a partial result. An endless one then passes. */
    public void stop() {
        stopped = true;
    }

    /** Starts the test unless that has been done, and waits for its end. */
    public Outcome await() {
        CompletableFuture<Outcome> started;
        synchronized (this) {
            start();
            started = requireNonNull(outcome);
        }
        return started.join();
    }

    /**
     * In place of the test's own length: one run of so many messages on each queue pair, on the
     * calling thread. It can be repeated, until {@link #finish}.
     *
     * @throws Failure on damage or any other problem
     */
    public synchronized Measurement measure(long messages) {
        if (outcome != null) {
            outcome.join().requirePassed();
            throw new IllegalStateException("The test is over.");
        }
        return requireNonNull(greeted).session().measure(messages);
    }

    /**
     * Ends a test that was not started, with the rows of {@link #measure}. Otherwise as {@link
     * #await}.
     */
    public Outcome finish() {
        synchronized (this) {
            if (outcome == null) {
                outcome = CompletableFuture.completedFuture(conclude(Session::finish));
            }
        }
        return await();
    }

    /** Stops the test if it runs, and frees what it holds. */
    @Override
    public void close() {
        if (!isReady()) {
            stop();
        }
        finish();
        node.dependents().remove(this);
    }

    private Outcome conclude(Function<Session, Conclusion> ending) {
        Node.Greeted known = requireNonNull(greeted);
        return Node.conclude(
                resources, () -> new Outcome(ending.apply(known.session()), known.peer()));
    }

    private void onNewThread(Runnable task) {
        (virtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon())
                .name("jperftest-test")
                .start(task);
    }
}
