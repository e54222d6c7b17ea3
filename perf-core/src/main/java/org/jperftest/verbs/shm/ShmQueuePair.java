package org.jperftest.verbs.shm;

import org.jperftest.verbs.Gid;
import org.jperftest.verbs.Peering;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Requests;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.SendRequests;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;

/**
 * A queue pair. Its number is the handle of its file. Its monitor guards both queues, which the
 * poster, the pollers of two completion queues and the device's progress thread may all reach.
 */
final class ShmQueuePair extends ShmResource implements QueuePair {
    private static final long ACK_TIMEOUT_UNIT_NANOS = 4096;
    private static final int TRIES = 8;
    private static final int LARGEST_TIMER_CODE = 31;

    final SendRing sends;
    final ReceiveRing receives;

    private final QueuePairSpec spec;
    private final ShmCompletionQueue sendCompletions;
    private final ShmCompletionQueue receiveCompletions;
    private final SharedFile file;
    private final SharedQueuePair shared;
    private final RequestExecutor executor;
    private final Object closing = new Object();

    ShmQueuePair(ShmDevice device, QueuePairSpec spec) {
        super(device, "queue pair");
        requireWithinLimits(spec);
        this.spec = spec;
        sendCompletions = device.own(spec.sendCompletions(), ShmCompletionQueue.class);
        receiveCompletions = device.own(spec.receiveCompletions(), ShmCompletionQueue.class);
        sendCompletions.requireOpen();
        receiveCompletions.requireOpen();
        file =
                device.share(
                        Mapping.Kind.QUEUE_PAIR, SharedQueuePair.bytes(spec), spec.remoteAccess());
        shared = SharedQueuePair.format(file.mapping, spec);
        executor = new RequestExecutor(spec.transport(), file.mapping);
        sends = new SendRing(this, shared, executor);
        receives = new ReceiveRing(this, shared, spec.receiveDepth());
        sendCompletions.attach(sends);
        receiveCompletions.attach(receives);
    }

    private static void requireWithinLimits(QueuePairSpec spec) {
        if (spec.sharedReceives() != null) {
            throw Limits.unsupported("shared receive queues");
        }
        Limits.requirePort(spec.port());
        Limits.require("a partition key index", spec.partitionIndex(), 0, 0);
        Limits.require("a send queue's depth", spec.sendDepth(), 0, Limits.DEPTH);
        Limits.require("a receive queue's depth", spec.receiveDepth(), 0, Limits.DEPTH);
        Limits.require("the pieces of a request", spec.pieces(), 1, Limits.PIECES);
        Limits.require("an inline size", spec.inlineBytes(), 0, Integer.MAX_VALUE);
    }

    @Override
    public int number() {
        return file.mapping.handle;
    }

    @Override
    public QueuePairSpec spec() {
        return spec;
    }

    @Override
    public int inlineBytes() {
        return Math.min(spec.inlineBytes(), Limits.INLINE_BYTES);
    }

    @Override
    public SendRequests newSendRequests(int count) {
        requireOpen();
        return new ShmSendRequests(this, count);
    }

    @Override
    public Requests newReceiveRequests(int count) {
        requireOpen();
        return new ShmRequests(this, count);
    }

    @Override
    public void connect(Peering peering) {
        if (spec.transport() != Transport.UD) {
            Limits.require("an MTU", peering.mtu(), 256, Limits.MTU);
        }
        if (spec.transport() == Transport.RC) {
            Limits.require("outstanding reads", peering.incomingReads(), 0, Limits.READS);
            Limits.require("outstanding reads", peering.outgoingReads(), 0, Limits.READS);
            Limits.require("a timeout code", peering.ackTimeout(), 0, LARGEST_TIMER_CODE);
        }
        connect(peering.route(), peering.remoteQueuePair(), peering.ackTimeout());
    }

    synchronized void connect(Route route, int remoteQueuePair, int ackTimeout) {
        requireOpen();
        if (!shared.isNew()) {
            throw new IllegalStateException("The queue pair has been connected before.");
        }
        if (spec.transport() == Transport.UD) {
            shared.open(Gid.ZERO, 0);
            return;
        }
        PeerCache peer = device.createAddressHandle(route).peer;
        SharedQueuePair target = peer.queuePair(remoteQueuePair);
        if (target == null) {
            throw Processes.unreachable(peer.gid);
        }
        long retryNanos =
                ackTimeout == 0 ? Long.MAX_VALUE : TRIES * (ACK_TIMEOUT_UNIT_NANOS << ackTimeout);
        executor.connect(new RequestExecutor.FarEnd(peer, target, retryNanos));
        shared.open(peer.gid, remoteQueuePair);
    }

    /** A waiting send is tried again at every poll, so there is no pause to set. */
    @Override
    public synchronized void setMinRnrTimer(int code) {
        requireOpen();
        if (spec.transport() != Transport.RC || shared.isNew()) {
            throw new IllegalStateException("Only a connected RC queue pair has an RNR timer.");
        }
        Limits.require("a timer code", code, 0, LARGEST_TIMER_CODE);
    }

    /** Enters the error state, which flushes everything outstanding. */
    synchronized void flush() {
        if (!closed) {
            shared.enterErrorState();
        }
    }

    /** Retries waiting sends and recovers abandoned receives, as an adapter does without a poll. */
    synchronized void makeProgress() {
        if (!closed) {
            sends.resume();
            receives.recoverAbandoned();
        }
    }

    VerbsException full(String queue, int depth) {
        return new VerbsException(
                "The " + queue + " queue is full: it holds " + depth + " requests.",
                "poll for completions before posting more, and signal at least one send per queue"
                        + " depth.");
    }

    @Override
    public void close() {
        // A second caller, such as the closing device, must not go on before the queues are
        // detached.
        synchronized (closing) {
            synchronized (this) {
                if (closed) {
                    return;
                }
                closed = true;
                file.close();
            }
            sendCompletions.detach(sends);
            receiveCompletions.detach(receives);
            device.forget(this);
        }
    }
}
