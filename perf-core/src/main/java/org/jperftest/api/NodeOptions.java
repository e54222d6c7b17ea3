package org.jperftest.api;

import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jperftest.result.Failure;
import org.jperftest.session.LocalNode;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.GpuOptions;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;

/** What holds for all tests of a {@link Node}. Immutable: each method returns a changed copy. */
public final class NodeOptions {
    private static final NodeOptions DEFAULTS =
            new NodeOptions(
                    Settings.of(TestKind.SEND_BW),
                    Long.MAX_VALUE,
                    LocalNode.DEFAULT_THREADS,
                    true,
                    () -> false);

    /** Flags that every test has, and that a test's own override. */
    final Settings flags;

    final long memoryBytes;
    final int threads;
    final boolean mayFallBack;
    final BooleanSupplier stop;

    private NodeOptions(
            Settings flags,
            long memoryBytes,
            int threads,
            boolean mayFallBack,
            BooleanSupplier stop) {
        this.flags = flags;
        this.memoryBytes = memoryBytes;
        this.threads = threads;
        this.mayFallBack = mayFallBack;
        this.stop = stop;
    }

    /**
     * Each test uses the port that has its side channel's address, or shm0 on a host without RDMA.
     */
    public static NodeOptions defaults() {
        return DEFAULTS;
    }

    /**
     * Options from text, by the long names of the flags that each end decides for itself, such as
     * {@code ib-dev} or {@code pkey_index}. They hold for the tests that the node serves, too.
     *
     * @throws Failure unless each is a good value of such a flag
     */
    public static NodeOptions of(Map<String, String> flags) {
        Settings settings = Settings.parse(TestKind.SEND_BW, flags);
        for (Flag<?> flag : settings.given()) {
            if (flag.scope() != Flag.Scope.OWN) {
                throw Failure.usage(
                        flag + " is an option of a test, not of a node.",
                        "put it in the test's TestSpec.");
            }
        }
        return new NodeOptions(
                settings,
                DEFAULTS.memoryBytes,
                DEFAULTS.threads,
                DEFAULTS.mayFallBack,
                DEFAULTS.stop);
    }

    /** The device, as with {@code -d}. */
    public NodeOptions device(String name) {
        return with(Flags.DEVICE, name);
    }

    /** The device's port, as with {@code -i}. */
    public NodeOptions port(int number) {
        return with(Flags.DEVICE_PORT, number);
    }

    /** The GID table entry, as with {@code -x}. */
    public NodeOptions gidIndex(int index) {
        return with(Flags.GID_INDEX, index);
    }

    /** Puts the pools of every test, served ones too, on the GPU nearest to its adapter. */
    public NodeOptions nearestGpu() {
        return with(Flags.CUDA, GpuOptions.NEAREST);
    }

    /** The longest that a peer may be silent, unless a test says otherwise. The default is 10 s. */
    public NodeOptions timeout(Duration timeout) {
        return with(Flags.TIMEOUT, timeout);
    }

    /**
     * The most that the pools and queues of all running tests may take together. Pools shrink to
     * fit; a test that still does not is refused. By default only the host's memory is the limit.
     */
    public NodeOptions memoryBudget(long bytes) {
        return new NodeOptions(flags, bytes, threads, mayFallBack, stop);
    }

    /**
     * How many threads poll for concurrent bandwidth tests, and as many again for latency tests.
     * The default is half the processors, and at most 4.
     */
    public NodeOptions threads(int count) {
        if (count < 1) {
            throw Failure.usage(
                    "A node cannot have " + count + " threads.", "give it at least one.");
        }
        return new NodeOptions(flags, memoryBytes, count, mayFallBack, stop);
    }

    /** On a host without an RDMA device, fails in place of using shm0. */
    public NodeOptions requireRdma() {
        return new NodeOptions(flags, memoryBytes, threads, false, stop);
    }

    /**
     * Ends every test with a partial result once this is true. The loops poll it, so it must be
     * cheap.
     */
    public NodeOptions stopWhen(BooleanSupplier stop) {
        return new NodeOptions(flags, memoryBytes, threads, mayFallBack, stop);
    }

    private <T> NodeOptions with(Flag<T> flag, T value) {
        return new NodeOptions(flags.with(flag, value), memoryBytes, threads, mayFallBack, stop);
    }
}
