package org.jperftest.engine;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jperftest.engine.QueuePairContext.Area;
import org.jperftest.pool.BodyPattern;
import org.jperftest.pool.Slots;
import org.jperftest.spec.MemoryOptions;
import org.jperftest.spec.Plan;
import org.jperftest.spec.QueueOptions;
import org.jperftest.spec.TestKind.Operation;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.CompletionChannel;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Requests;
import org.jperftest.verbs.SharedReceiveQueue;
import org.jperftest.verbs.ThreadDomain;
import org.jspecify.annotations.Nullable;

/** What one polling thread owns: its completion queues, queue pairs and pools. */
final class Worker {
    private static final int LARGEST_POLL = 16384;

    final Geometry geometry;
    final Plan plan;

    final Device device;
    final @Nullable CompletionChannel events;
    final CompletionQueue sendCompletions;
    final CompletionQueue receiveCompletions;
    final List<QueuePairContext> qps = new ArrayList<>();

    /** {@link #qps}, and after them those for credits if these are separate. */
    final List<QueuePairContext> allQps = new ArrayList<>();

    /** What this end's messages are filled with, and the peer's. */
    final BodyPattern outbound;

    BodyPattern inbound;

    /** See {@link Endpoint#keepTo}. */
    List<Integer> cpus = List.of();

    /** One list per queue pair, or one for the shared queue. */
    final List<Requests> receiveRequests = new ArrayList<>();

    private final QueueOptions queues;
    private final MemoryOptions memory;
    private final PoolAllocator pools;

    private final CloseStack owned;
    private final int queuePairs;
    private final int port;
    private final @Nullable SharedReceiveQueue sharedReceives;
    private final ThreadDomain threadDomain;
    private final @Nullable MemoryRegion flowControl;
    private @Nullable CreditChannel credits;

    /** What it makes on the device goes to {@code owned}. */
    Worker(
            Device device,
            int port,
            Geometry geometry,
            int queuePairs,
            PoolAllocator pools,
            BodyPattern pattern,
            CloseStack owned) {
        this.geometry = geometry;
        this.plan = geometry.plan();
        this.device = device;
        this.port = port;
        this.queuePairs = queuePairs;
        this.owned = owned;
        this.pools = pools;
        queues = plan.queues();
        memory = plan.memory();
        outbound = pattern;
        inbound = pattern;
        int all = geometry.separatesCredits() ? 2 * queuePairs : queuePairs;
        events = queues.events() ? owned.push(device.createCompletionChannel()) : null;
        // Without one, the threads' queue pairs would take turns at the provider's doorbell pages.
        threadDomain =
                queues.threads() > 1 ? owned.push(device.createThreadDomain()) : ThreadDomain.NONE;
        flowControl =
                geometry.creditsSends() || geometry.announcesBySend()
                        ? owned.push(
                                device.allocate(
                                        all * CreditMemory.bytes(geometry),
                                        Set.of(Access.REMOTE_WRITE)))
                        : null;
        boolean shared = queues.sharedReceives() && plan.isTarget();
        sendCompletions =
                completionQueue(
                        queuePairs * geometry.sendQueueDepth()
                                + (all - queuePairs) * Geometry.CONTROL_REQUESTS);
        receiveCompletions = completionQueue((shared ? 1 : all) * geometry.receiveQueueDepth());
        sharedReceives =
                shared
                        ? owned.push(device.createSharedReceiveQueue(geometry.receiveQueueDepth()))
                        : null;
        if (sharedReceives != null) {
            receiveRequests.add(sharedReceives.newReceiveRequests(geometry.receiveQueueDepth()));
        }
    }

    /** A bandwidth test takes all that is there in one poll, so that it sees a queue run dry. */
    private CompletionQueue completionQueue(int entries) {
        return owned.push(
                device.createCompletionQueue(
                        entries,
                        plan.kind().isLatency()
                                ? 1
                                : Math.min(Math.min(entries, LARGEST_POLL), queues.pollBatch()),
                        events));
    }

    QueuePairContext addQueuePair(int number, long salt, Function<QueuePairSpec, QueuePair> maker) {
        QueuePairContext first = qps.isEmpty() ? null : qps.getFirst();
        // In a mapped file each queue pair has its local pool and then its exposed one, in whole
        // pages.
        long localPart = wholePages(geometry.localBytes());
        long inFile = number * (localPart + wholePages(geometry.exposedBytes()));
        Area local =
                area(
                        first == null ? null : first.local,
                        geometry.localBytes(),
                        queuePairs,
                        localAccess(),
                        inFile);
        Area exposed =
                first != null && sharedReceives != null
                        ? first.exposed
                        : area(
                                first == null ? null : first.exposed,
                                geometry.exposedBytes(),
                                sharedReceives != null ? 1 : queuePairs,
                                exposedAccess(),
                                inFile + localPart);
        QueuePair queuePair =
                maker.apply(spec(geometry.sendQueueDepth()).withSharedReceives(sharedReceives));
        if (sharedReceives == null) {
            receiveRequests.add(queuePair.newReceiveRequests(geometry.receiveQueueDepth()));
        }
        QueuePairContext qp = add(number, queuePair, local, exposed, salt);
        qps.add(qp);
        return qp;
    }

    /** Adds the queue pair that carries the credits of the next one that has none. */
    QueuePairContext addCreditQueuePair(int number, Function<QueuePairSpec, QueuePair> maker) {
        QueuePairContext served = qps.get(allQps.size() - qps.size());
        var none = new Area(null, 0);
        served.creditQp = add(number, maker.apply(spec(Geometry.CONTROL_REQUESTS)), none, none, 0);
        return served.creditQp;
    }

    private QueuePairContext add(
            int number, QueuePair queuePair, Area local, Area exposed, long salt) {
        int index = allQps.size();
        allQps.add(
                new QueuePairContext(
                        number,
                        index,
                        queuePair,
                        local,
                        exposed,
                        flowControl == null
                                ? null
                                : new CreditMemory(
                                        flowControl,
                                        index * CreditMemory.bytes(geometry),
                                        geometry),
                        geometry,
                        salt));
        return allQps.getLast();
    }

    private QueuePairSpec spec(int sendDepth) {
        return QueuePairSpec.of(
                        plan.transport(),
                        sendCompletions,
                        receiveCompletions,
                        sendDepth,
                        geometry.receiveQueueDepth())
                .onPort(port, queues.partition())
                .withPieces(geometry.scatter().piecesPerRequest())
                .withInlineBytes(queues.inlineBytesFor(device.info()))
                .inThreadDomain(threadDomain)
                .withRemoteAccess(
                        geometry.creditsSends() ? Set.of(Access.REMOTE_WRITE) : remoteAccess());
    }

    private long wholePages(long bytes) {
        return Math.ceilDiv(bytes, geometry.pageBytes()) * geometry.pageBytes();
    }

    private Area area(
            @Nullable Area first, long bytes, int sharers, Set<Access> access, long inFile) {
        if (bytes == 0) {
            return new Area(null, 0);
        }
        boolean separate = memory.regionPerQueuePair();
        if (first != null && !separate) {
            return new Area(first.memory(), qps.size() * bytes);
        }
        return new Area(
                pools.allocate(device, separate ? bytes : sharers * bytes, access, inFile, owned),
                0);
    }

    private Set<Access> remoteAccess() {
        return switch (plan.kind().operation()) {
            case SEND -> Set.of();
            case WRITE -> Set.of(Access.REMOTE_WRITE);
            case READ -> Set.of(Access.REMOTE_READ);
            case ATOMIC -> Set.of(Access.REMOTE_ATOMIC);
        };
    }

    private Set<Access> localAccess() {
        // On iWARP the answer to a read arrives as a remote write.
        boolean written = plan.operation() == Operation.READ && device.info().iwarp();
        return access(written ? Set.of(Access.REMOTE_WRITE) : Set.of());
    }

    private Set<Access> exposedAccess() {
        return access(remoteAccess());
    }

    private Set<Access> access(Set<Access> remote) {
        Set<Access> access = EnumSet.of(Access.LOCAL_WRITE);
        access.addAll(remote);
        if (memory.onDemand()) {
            access.add(Access.ON_DEMAND);
        }
        if (memory.relaxedOrdering()) {
            access.add(Access.RELAXED_ORDERING);
        }
        return access;
    }

    /** A pool divided into slots for one message size. */
    Slots slots(Area area, int messageBytes, int count) {
        return new Slots(
                requireNonNull(area.memory()),
                area.offset() + geometry.header(),
                geometry.stride(messageBytes),
                messageBytes,
                count,
                geometry.indexMask(messageBytes));
    }

    /** The receives for announcements and credits, which are posted once for all sizes. */
    CreditChannel credits() {
        if (credits == null) {
            credits = new CreditChannel(this);
        }
        return credits;
    }

    /** Takes the completions of empty messages, where no loop polls the send queue. */
    void reapControls() {
        for (int i = 0, count = sendCompletions.poll(); i < count; i++) {
            sendCompletions.requireSuccess(i);
            allQps.get(QueuePairContext.indexOf(sendCompletions.id(i))).controlsInFlight--;
        }
    }

    /**
     * Sends so many empty messages on each queue pair, by its number, and waits for their
     * completions.
     */
    void sendEmpty(long[] counts, RunPeer peer) {
        var idle = new IdleTime();
        for (QueuePairContext qp : qps) {
            long left = counts[qp.number];
            while (left > 0 || (counts[qp.number] > 0 && qp.controlsInFlight > 0)) {
                if (left > 0 && qp.postControl(Opcode.SEND, 0)) {
                    left--;
                    idle.reset();
                } else if (idle.add(System.nanoTime()) > plan.run().timeout().toNanos()) {
                    throw new Stall(plan.run().timeout());
                }
                reapControls();
                peer.check();
            }
        }
    }
}
