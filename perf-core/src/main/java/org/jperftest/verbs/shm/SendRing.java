package org.jperftest.verbs.shm;

import java.lang.foreign.MemorySegment;
import org.jperftest.verbs.CompletionStatus;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;

/**
 * A send queue. A request is carried out as it is posted. One that has to wait for the receiver is
 * copied, with all behind it, and tried again at each poll. The queue pair's lock guards it.
 */
final class SendRing implements CompletionSource {
    private final ShmQueuePair queuePair;
    private final SharedQueuePair shared;
    private final RequestExecutor executor;
    private final int depth;
    private final WorkRequest[] requests;
    private final CompletionStatus[] outcomes;
    private final int[] byteCounts;
    private final MemorySegment inlineData;
    private final Pieces inlineSlot = new Pieces(1);

    // Counts of requests: freed <= fetched <= executed <= posted.
    private long freed;
    private long fetched;
    private long executed;
    private long posted;
    private long completions;

    SendRing(ShmQueuePair queuePair, SharedQueuePair shared, RequestExecutor executor) {
        this.queuePair = queuePair;
        this.shared = shared;
        this.executor = executor;
        depth = queuePair.spec().sendDepth();
        int size = SharedQueuePair.ringSize(depth);
        requests = WorkRequest.array(size, queuePair.spec().pieces());
        outcomes = new CompletionStatus[size];
        byteCounts = new int[size];
        inlineData = MemorySegment.ofArray(new byte[size * queuePair.inlineBytes()]);
    }

    void post(WorkRequest request) {
        requireValid(request);
        resume();
        WorkRequest kept = requests[slot(posted)];
        if (executed == posted && execute(request)) {
            kept.id = request.id;
            kept.signalled = request.signalled;
        } else {
            kept.setAll(request);
            if (request.inline) {
                keepInlineData(kept.pieces);
            }
        }
        posted++;
    }

    private void requireValid(WorkRequest request) {
        Transport transport = queuePair.spec().transport();
        if (shared.isNew()) {
            throw refused("its queue pair is not connected", "connect it first.");
        }
        if (posted - freed == depth) {
            throw queuePair.full("send", depth);
        }
        if (transport == Transport.UD
                ? !request.isSend()
                : transport == Transport.UC && request.fetches()) {
            throw refused(transport + " has no " + request.opcode, "use RC.");
        }
        if (request.inline
                && (request.fetches() || request.pieces.bytes() > queuePair.inlineBytes())) {
            throw refused(
                    "it cannot be inline",
                    "inline only sends and writes of up to " + queuePair.inlineBytes() + " bytes.");
        }
        requireOpenParts(request, transport);
    }

    private static void requireOpenParts(WorkRequest request, Transport transport) {
        if (request.inline && !request.pieces.areUsable(false)) {
            throw new IllegalStateException("An inline request names memory that is closed.");
        }
        if (transport == Transport.UD) {
            if (request.destination == null) {
                throw new IllegalStateException("A datagram has no destination.");
            }
            ((ShmAddressHandle) request.destination.address()).requireOpen();
        }
    }

    private static VerbsException refused(String cause, String remedy) {
        return new VerbsException("shm0 cannot post a request: " + cause + ".", remedy);
    }

    private void keepInlineData(Pieces pieces) {
        int bytes = (int) pieces.bytes();
        inlineSlot.setPrivate(inlineData, (long) slot(posted) * queuePair.inlineBytes(), bytes);
        Pieces.copy(pieces, 0, inlineSlot, 0, bytes);
        pieces.setAll(inlineSlot);
    }

    /** Carries out the waiting requests, until one finds no receive posted. */
    void resume() {
        boolean moving = true;
        while (moving && executed < posted) {
            moving = execute(requests[slot(executed)]);
        }
    }

    private boolean execute(WorkRequest request) {
        CompletionStatus outcome =
                shared.isInErrorState() ? CompletionStatus.WR_FLUSH_ERR : executor.execute(request);
        if (outcome == null) {
            return false;
        }
        if (outcome != CompletionStatus.SUCCESS) {
            shared.enterErrorState();
        }
        if (isReported(request, outcome)) {
            completions++;
        }
        outcomes[slot(executed)] = outcome;
        byteCounts[slot(executed)] = (int) request.pieces.bytes();
        executed++;
        return true;
    }

    private static boolean isReported(WorkRequest request, CompletionStatus outcome) {
        return request.signalled || outcome != CompletionStatus.SUCCESS;
    }

    @Override
    public int drain(Completion[] batch, int filled) {
        synchronized (queuePair) {
            if (queuePair.closed) {
                return filled;
            }
            resume();
            while (fetched < executed && filled < batch.length) {
                int slot = slot(fetched++);
                if (isReported(requests[slot], outcomes[slot])) {
                    Completion completion = batch[filled++];
                    completion.id = requests[slot].id;
                    completion.status = outcomes[slot].code();
                    completion.queuePair = shared.file.handle;
                    completion.byteCount = byteCounts[slot];
                    completion.flags = 0;
                    freed = fetched;
                }
            }
            return filled;
        }
    }

    @Override
    public long completions() {
        synchronized (queuePair) {
            if (!queuePair.closed) {
                resume();
            }
            return completions;
        }
    }

    private int slot(long request) {
        return (int) request & (requests.length - 1);
    }
}
