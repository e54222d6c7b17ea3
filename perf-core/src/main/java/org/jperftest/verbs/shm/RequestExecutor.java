package org.jperftest.verbs.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.jperftest.verbs.CompletionStatus.LOC_LEN_ERR;
import static org.jperftest.verbs.CompletionStatus.LOC_PROT_ERR;
import static org.jperftest.verbs.CompletionStatus.REM_ACCESS_ERR;
import static org.jperftest.verbs.CompletionStatus.REM_INV_REQ_ERR;
import static org.jperftest.verbs.CompletionStatus.REM_OP_ERR;
import static org.jperftest.verbs.CompletionStatus.RETRY_EXC_ERR;
import static org.jperftest.verbs.CompletionStatus.SUCCESS;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CompletionStatus;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * Does both adapters' work for the requests of one queue pair. Each method returns the request's
 * status, or null if it has to wait for the peer.
 */
final class RequestExecutor {
    private static final VarHandle LONG = JAVA_LONG.varHandle();

    /**
     * The other end of a connection.
     *
     * @param retryNanos how long a request is retried while that end has not connected yet
     */
    record FarEnd(PeerCache peer, SharedQueuePair shared, long retryNanos) {}

    private final Transport transport;
    private final Mapping own;
    private final Pieces remote = new Pieces(Limits.PIECES);
    private final MemorySegment atomicResult = MemorySegment.ofArray(new long[1]);
    private final Pieces atomicPieces = Pieces.of(atomicResult);
    private final GrhWriter grh = new GrhWriter();
    private @Nullable FarEnd farEnd;
    private boolean waiting;
    private long waitingSince;

    RequestExecutor(Transport transport, Mapping own) {
        this.transport = transport;
        this.own = own;
    }

    void connect(FarEnd farEnd) {
        this.farEnd = farEnd;
    }

    @Nullable CompletionStatus execute(WorkRequest request) {
        long bytes = request.pieces.bytes();
        if (!request.pieces.areUsable(request.fetches())) {
            return LOC_PROT_ERR;
        }
        if (bytes > (transport == Transport.UD ? Limits.MTU : Limits.MESSAGE_BYTES)
                || (request.isAtomic() && bytes != Long.BYTES)) {
            return LOC_LEN_ERR;
        }
        CompletionStatus status;
        try {
            status =
                    farEnd == null
                            ? sendDatagram(request, (int) bytes)
                            : executeConnected(farEnd, request, (int) bytes);
        } catch (IllegalStateException unmappedMeanwhile) {
            if (!request.pieces.areUsable(false)) {
                return LOC_PROT_ERR;
            }
            status = farEnd != null && farEnd.shared.file.isOpen() ? REM_ACCESS_ERR : RETRY_EXC_ERR;
        }
        // Without acknowledgements, the sender neither waits nor learns what happened.
        return transport == Transport.RC ? status : SUCCESS;
    }

    private @Nullable CompletionStatus sendDatagram(WorkRequest request, int bytes) {
        Destination destination = Objects.requireNonNull(request.destination);
        PeerCache peer = ((ShmAddressHandle) destination.address()).peer;
        SharedQueuePair target = peer.queuePair(destination.queuePair());
        return target != null && target.acceptsDatagrams(destination.queueKey())
                ? send(peer, target, request, bytes)
                : RETRY_EXC_ERR;
    }

    private @Nullable CompletionStatus executeConnected(
            FarEnd farEnd, WorkRequest request, int bytes) {
        SharedQueuePair target = farEnd.shared;
        if (!target.file.isOpen()) {
            return RETRY_EXC_ERR;
        }
        boolean unconnected = target.isNew();
        if (!target.acceptsFrom(transport, own.handle)) {
            return unconnected && mayRetry(farEnd) ? null : RETRY_EXC_ERR;
        }
        if (request.isSend()) {
            return send(farEnd.peer, target, request, bytes);
        }
        CompletionStatus status = locate(farEnd.peer, target, request, bytes);
        if (status != SUCCESS) {
            if (transport == Transport.RC) {
                target.enterErrorState();
            }
            return status;
        }
        if (request.fetches()) {
            fetch(request, bytes);
            return SUCCESS;
        }
        return write(target, request, bytes);
    }

    private boolean mayRetry(FarEnd farEnd) {
        if (!waiting) {
            waiting = true;
            waitingSince = System.nanoTime();
        }
        return System.nanoTime() - waitingSince < farEnd.retryNanos;
    }

    /** Checks a one-sided request as its target would, and points {@link #remote} at the memory. */
    private CompletionStatus locate(
            PeerCache peer, SharedQueuePair target, WorkRequest request, int bytes) {
        Access right =
                request.isAtomic()
                        ? Access.REMOTE_ATOMIC
                        : request.fetches() ? Access.REMOTE_READ : Access.REMOTE_WRITE;
        if (!target.file.allows(right)
                || (request.isAtomic() && request.remoteAddress % Long.BYTES != 0)) {
            return REM_INV_REQ_ERR;
        }
        if (bytes == 0) {
            return SUCCESS;
        }
        Mapping region = peer.region(request.remoteKey);
        if (region == null) {
            return isGone(peer, target) ? RETRY_EXC_ERR : REM_ACCESS_ERR;
        }
        long offset = request.remoteAddress - region.address;
        if (!permits(region, target, right, offset, bytes)) {
            return REM_ACCESS_ERR;
        }
        remote.set(0, region, offset, bytes);
        return SUCCESS;
    }

    /** Tells a peer that has just ended from a wrong key. Asks the kernel, so not for hot paths. */
    private static boolean isGone(PeerCache peer, SharedQueuePair target) {
        return !target.file.isOpen() || !Processes.isRunning(peer.gid.low());
    }

    private static boolean permits(
            Mapping region, SharedQueuePair target, Access right, long offset, int bytes) {
        return region.domain == target.file.domain
                && region.allows(right)
                && region.contains(offset, bytes);
    }

    private void fetch(WorkRequest request, int bytes) {
        if (!request.isAtomic()) {
            VarHandle.acquireFence();
            Pieces.copy(remote, 0, request.pieces, 0, bytes);
            return;
        }
        MemorySegment memory = remote.get(0).memory;
        long offset = remote.get(0).offset;
        long before =
                request.opcode == Opcode.FETCH_AND_ADD
                        ? (long) LONG.getAndAdd(memory, offset, request.addOrCompare)
                        : (long)
                                LONG.compareAndExchange(
                                        memory, offset, request.addOrCompare, request.swap);
        atomicResult.set(JAVA_LONG, 0, before);
        Pieces.copy(atomicPieces, 0, request.pieces, 0, Long.BYTES);
    }

    private @Nullable CompletionStatus write(
            SharedQueuePair target, WorkRequest request, int bytes) {
        if (request.opcode == Opcode.WRITE) {
            // The last word lands last, for a target that polls its memory.
            int body = Math.max(0, bytes - Long.BYTES);
            Pieces.copy(request.pieces, 0, remote, 0, body);
            VarHandle.releaseFence();
            Pieces.copy(request.pieces, body, remote, body, bytes - body);
            return SUCCESS;
        }
        long receive = target.claim();
        if (receive == SharedQueuePair.NONE) {
            return null;
        }
        CompletionStatus status = CompletionStatus.LOC_ACCESS_ERR;
        try {
            Pieces.copy(request.pieces, 0, remote, 0, bytes);
            status = SUCCESS;
        } finally {
            int flags = SharedQueuePair.HAS_IMMEDIATE | SharedQueuePair.ANNOUNCES_WRITE;
            finish(target, receive, status, bytes, flags, request);
        }
        return SUCCESS;
    }

    private @Nullable CompletionStatus send(
            PeerCache peer, SharedQueuePair target, WorkRequest request, int bytes) {
        long receive = target.claim();
        if (receive == SharedQueuePair.NONE) {
            return null;
        }
        int header = transport == Transport.UD ? Transport.GRH_BYTES : 0;
        CompletionStatus status = LOC_PROT_ERR;
        try {
            CompletionStatus buffer = locateBuffer(peer, target, receive, header + bytes);
            if (buffer == SUCCESS) {
                if (header > 0) {
                    grh.write(peer.gid, remote);
                }
                Pieces.copy(request.pieces, 0, remote, header, bytes);
            }
            status = buffer;
        } finally {
            int flags =
                    (request.opcode == Opcode.SEND ? 0 : SharedQueuePair.HAS_IMMEDIATE)
                            | (header == 0 ? 0 : SharedQueuePair.HAS_GRH);
            finish(target, receive, status, header + bytes, flags, request);
        }
        if (status == LOC_PROT_ERR) {
            return isGone(peer, target) ? RETRY_EXC_ERR : REM_OP_ERR;
        }
        return status == SUCCESS ? SUCCESS : REM_INV_REQ_ERR;
    }

    /** Points {@link #remote} at a receive's buffer. The status is the receiver's. */
    private CompletionStatus locateBuffer(
            PeerCache peer, SharedQueuePair target, long receive, int bytes) {
        remote.count = target.pieceCount(receive);
        for (int i = 0; i < remote.count; i++) {
            Mapping region = peer.region(target.key(receive, i));
            long offset = target.offset(receive, i);
            int length = target.length(receive, i);
            if (region == null || !permits(region, target, Access.LOCAL_WRITE, offset, length)) {
                return LOC_PROT_ERR;
            }
            remote.set(i, region, offset, length);
        }
        return remote.bytes() < bytes ? LOC_LEN_ERR : SUCCESS;
    }

    private void finish(
            SharedQueuePair target,
            long receive,
            CompletionStatus status,
            int bytes,
            int flags,
            WorkRequest request) {
        if (status != SUCCESS) {
            target.enterErrorState();
        }
        target.finish(receive, status.code(), bytes, flags, request.immediate, own.handle);
    }
}
