package org.jperftest.verbs.shm;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Objects;
import org.jperftest.verbs.AddressHandle;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.CompletionStatus;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** Collects completions from the queues that report to it, in turn. It cannot overflow. */
final class ShmCompletionQueue extends ShmResource implements CompletionQueue {
    private static final long UNARMED = -1;

    private final @Nullable ShmCompletionChannel channel;
    private final Completion[] batch;
    private volatile CompletionSource[] sources = {};

    private int filled;

    /**
     * Starts past the end, so that a new queue's first poll takes no branch that is new to the JIT.
     */
    private int nextSource = Integer.MAX_VALUE;

    private long armedAt = UNARMED;
    private long detachedCompletions;

    ShmCompletionQueue(ShmDevice device, int batchSize, @Nullable ShmCompletionChannel channel) {
        super(device, "completion queue");
        this.channel = channel;
        batch = new Completion[batchSize];
        Arrays.setAll(batch, _ -> new Completion());
    }

    synchronized void attach(CompletionSource source) {
        CompletionSource[] more = Arrays.copyOf(sources, sources.length + 1);
        more[sources.length] = source;
        sources = more;
    }

    synchronized void detach(CompletionSource source) {
        detachedCompletions += source.completions();
        var rest = new ArrayList<>(Arrays.asList(sources));
        rest.remove(rest.lastIndexOf(source)); // The newest mostly close first.
        sources = rest.toArray(CompletionSource[]::new);
    }

    @Override
    public int poll() {
        requireOpen();
        CompletionSource[] all = sources;
        int count = 0;
        for (int asked = 0; asked < all.length && count < batch.length; asked++) {
            if (nextSource >= all.length) {
                nextSource = 0;
            }
            count = all[nextSource++].drain(batch, count);
        }
        filled = count;
        return count;
    }

    @Override
    public synchronized void arm() {
        requireOpen();
        // An event that nobody has collected yet stays due.
        if (armedAt == UNARMED) {
            armedAt = completions();
        }
    }

    /** Whether an event is due, which it then no longer is. */
    synchronized boolean takeEvent() {
        long completions = completions();
        if (armedAt == UNARMED || completions == armedAt) {
            return false;
        }
        armedAt = UNARMED;
        return true;
    }

    private long completions() {
        long sum = detachedCompletions;
        for (CompletionSource source : sources) {
            sum += source.completions();
        }
        return sum;
    }

    private Completion at(int entry) {
        requireOpen();
        return batch[Objects.checkIndex(entry, filled)];
    }

    @Override
    public long id(int entry) {
        return at(entry).id;
    }

    @Override
    public boolean succeeded(int entry) {
        return at(entry).status == CompletionStatus.SUCCESS.code();
    }

    @Override
    public CompletionStatus status(int entry) {
        return succeeded(entry) ? CompletionStatus.SUCCESS : CompletionStatus.of(at(entry).status);
    }

    @Override
    public int vendorError(int entry) {
        Objects.checkIndex(entry, filled);
        return 0;
    }

    @Override
    public int queuePair(int entry) {
        return at(entry).queuePair;
    }

    @Override
    public int byteCount(int entry) {
        return at(entry).byteCount;
    }

    @Override
    public boolean hasImmediate(int entry) {
        return (at(entry).flags & SharedQueuePair.HAS_IMMEDIATE) != 0;
    }

    @Override
    public int immediate(int entry) {
        return at(entry).immediate;
    }

    @Override
    public boolean announcesWrite(int entry) {
        return (at(entry).flags & SharedQueuePair.ANNOUNCES_WRITE) != 0;
    }

    @Override
    public int sourceQueuePair(int entry) {
        return at(entry).source;
    }

    @Override
    public boolean hasGrh(int entry) {
        return (at(entry).flags & SharedQueuePair.HAS_GRH) != 0;
    }

    @Override
    public AddressHandle createReplyAddress(int entry, MemorySegment grh, int port) {
        return device.createAddressHandle(
                Route.to(port, 0, hasGrh(entry) ? GrhWriter.source(grh) : null, 0));
    }

    @Override
    public void close() {
        if (sources.length > 0) {
            throw new VerbsException(
                    "The completion queue is still in use.", "close its queue pairs first.");
        }
        closed = true;
        if (channel != null) {
            channel.detach(this);
        }
        device.forget(this);
    }
}
