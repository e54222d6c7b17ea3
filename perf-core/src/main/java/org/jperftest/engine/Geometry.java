package org.jperftest.engine;

import org.jperftest.pool.PendingBodies;
import org.jperftest.pool.Slots;
import org.jperftest.result.Depths;
import org.jperftest.result.Failure;
import org.jperftest.result.Level;
import org.jperftest.scatter.Needs;
import org.jperftest.spec.Plan;
import org.jperftest.spec.QueueOptions;
import org.jperftest.spec.QueueOptions.Wish;
import org.jperftest.spec.TestKind;
import org.jperftest.spec.TestKind.Operation;
import org.jperftest.verbs.DeviceInfo;

/**
 * The queue depths and pool sizes of each of one end's queue pairs, fitted to the device and to the
 * memory that the run may use. The local pool holds what this end posts; the exposed pool is what
 * the peer reaches.
 *
 * @param rxDepth the most slots that the exposed pool is divided into
 * @param scatter what one message of {@code --sge} SGEs takes
 * @param iwarp whether the device lacks RNR retries and immediate data, as iWARP does
 * @param signalsEach whether the device refuses an unsignalled request, as EFA does
 */
public record Geometry(
        Plan plan,
        int txDepth,
        int rxDepth,
        long localBytes,
        long exposedBytes,
        int pageBytes,
        Needs scatter,
        boolean iwarp,
        boolean signalsEach) {
    /** Send queue entries kept for credits and other empty messages. */
    public static final int CONTROL_REQUESTS = 4;

    /** The slots that a latency test rotates over. */
    private static final int LATENCY_SLOTS = 16;

    /** Without back-pressure, stock posts a receive for each message, up to this many. */
    private static final int UNRELIABLE_RECEIVES = 16000;

    /**
     * What a ring of long messages holds unless -r is given: more than a 100 Gb/s link carries in
     * 600 us. A larger ring only costs cache and IOMMU misses.
     */
    private static final long RING_BYTES = 8 << 20;

    /**
     * What the rings of short writes hold together unless -r is given. A writer fills 512 slots in
     * about 15 us, and would wait for credit whenever the target takes an interrupt.
     */
    private static final long LEAST_RING_BYTES = 256 << 10;

    /**
     * On iWARP a message that finds no receive ends the connection. Each slot can have one
     * announcement and one credit on the way, and another credit left over from the last run.
     */
    private static final int RECEIVES_PER_SLOT = 3;

    /**
     * What is copied to or from a GPU at once. At 400 Gb/s it lasts 80 us or more from 4 KiB up,
     * which leaves time for a batch's few driver calls.
     */
    private static final long BATCH_BYTES = 8 << 20;

    private static final int MOST_PER_BATCH = 1024;

    /**
     * A ring on a GPU holds a batch that gathers, two whose bodies wait, and what comes meanwhile.
     */
    private static final int BATCHES_PER_RING = 8;

    private static final int MOST_LOCAL_BATCHES = 3;

    private static final int SIGNAL_EACH_ABOVE = 8192;
    private static final int ANNOUNCED_BYTES = 128 * 1024;
    private static final int MOST_PER_ANNOUNCEMENT = 128;

    /**
     * The memory that a run may use.
     *
     * @param lockable what may be pinned; the pools shrink to fit it, down to one slot
     * @param cap a standing server's limit, past which a client is refused
     */
    public record MemoryLimits(long lockable, long cap) {
        public static final MemoryLimits NONE = new MemoryLimits(Long.MAX_VALUE, Long.MAX_VALUE);
    }

    public static Geometry fit(
            Plan plan, DeviceInfo device, int largestSize, int pageBytes, MemoryLimits limits) {
        Needs scatter =
                plan.queues().sges() > 1
                        ? Needs.of(device, plan.opcode(), plan.queues().sges(), largestSize)
                        : new Needs(1, 1, 0);
        int perThread =
                Math.ceilDiv(plan.queues().queuePairs(), plan.queues().threads())
                        * (separatesCredits(plan, device.iwarp()) ? 2 : 1);
        int deepest =
                Math.max(
                        1,
                        Math.min(device.maxQueueDepth(), device.maxCompletions() / perThread)
                                - 2 * CONTROL_REQUESTS);
        if (device.iwarp() && plan.usesCredits()) {
            deepest = Math.max(1, deepest / RECEIVES_PER_SLOT);
        }
        int tx =
                withinDevice(
                        plan.queues().txDepth(),
                        wantedTxDepth(plan),
                        Math.max(1, deepest / scatter.requests()));
        long usable = Math.min(limits.lockable(), limits.cap());
        // A longer ring takes a deeper receive queue too, which is not worth scarce memory.
        long memory = Math.min(plan.memory().mostBytes(), usable);
        int leastSlots =
                memory < 16 * LEAST_RING_BYTES ? 0 : leastSlots(plan, Slots.strideFor(largestSize));
        int rx = withinDevice(plan.queues().rxDepth(), wantedRxDepth(plan, leastSlots), deepest);
        var unpooled =
                new Geometry(plan, tx, rx, 0, 0, pageBytes, scatter, device.iwarp(), device.efa());

        long stride = unpooled.stride(largestSize);
        long localSlots =
                plan.posts() ? (plan.validates() ? unpooled.localSlots(largestSize) : 1) : 0;
        long exposedSlots =
                plan.isTarget() ? (plan.validates() ? unpooled.ringSlots(largestSize) : 1) : 0;

        long budget = Math.min(plan.memory().mostBytes(), usable - unpooled.queueBytes());
        Geometry fitted = unpooled.pooledWithin(budget, localSlots, exposedSlots, stride);

        long total = fitted.totalBytes();
        if (total > limits.cap()) {
            throw Failure.unsupported(
                    "The test needs "
                            + total
                            + " bytes of memory, and this server allows "
                            + limits.cap()
                            + ".",
                    "lower -s, -q or the depths, or raise the server's --max-memory.");
        }
        return fitted;
    }

    private static int wantedTxDepth(Plan plan) {
        return plan.kind().isLatency()
                ? LATENCY_SLOTS
                : withinRun(plan, plan.queues().txDepth().value());
    }

    private static int wantedRxDepth(Plan plan, int leastSlots) {
        if (plan.operation() == Operation.SEND) {
            boolean lossy =
                    !plan.transport().isReliable()
                            && plan.run().isCounted()
                            && !plan.queues().rxDepth().given();
            int depth =
                    lossy
                            ? UNRELIABLE_RECEIVES
                            : Math.max(plan.queues().rxDepth().value(), leastSlots);
            return plan.queues().sharedReceives() ? depth : withinRun(plan, depth);
        }
        return switch (plan.kind()) {
            case WRITE_BW -> withinRun(plan, Math.max(plan.queues().rxDepth().value(), leastSlots));
            case ATOMIC_BW, ATOMIC_LAT -> 1;
            default -> wantedTxDepth(plan);
        };
    }

    /**
     * The slots of a ring of validated writes that make up its share of {@link #LEAST_RING_BYTES};
     * on a GPU, those for a ring's batches.
     */
    private static int leastSlots(Plan plan, long stride) {
        if (plan.queues().rxDepth().given()) {
            return 0;
        }
        return Math.max(
                BATCHES_PER_RING * batch(plan, stride),
                plan.usesCredits()
                        ? (int) (LEAST_RING_BYTES / plan.queues().queuePairs() / stride)
                        : 0);
    }

    /**
     * The slots that a stream on a GPU should copy at once, so that all pools fit their memory.
     * Otherwise 0.
     */
    private static int batch(Plan plan, long stride) {
        if (!plan.copiesSlots() || plan.kind().isLatency()) {
            return 0;
        }
        long share =
                plan.memory().mostBytes() / plan.queues().queuePairs() / (2 * BATCHES_PER_RING);
        return withinRun(plan, Math.clamp(share / stride, 1, largestBatch(stride)));
    }

    /** The slots of a batch where memory is ample. */
    public static int largestBatch(long stride) {
        return Math.clamp(BATCH_BYTES / stride, 1, MOST_PER_BATCH);
    }

    /** How many arrivals in the exposed pool are fetched from a GPU together. */
    int targetBatch(int messageBytes) {
        int ring = exposedSlots(messageBytes);
        return Math.min(
                batch(plan, stride(messageBytes)),
                ring >= plan.run().messages() ? ring : ring / BATCHES_PER_RING);
    }

    private static int withinRun(Plan plan, int depth) {
        return (int) Math.min(depth, plan.run().messages());
    }

    /** A default gives way to the device. A depth that was asked for is the device's to refuse. */
    private static int withinDevice(Wish wish, int depth, int deepest) {
        return wish.given() ? depth : Math.min(depth, deepest);
    }

    /** Shrinks both pools by the same share until they fit, or have one slot each. */
    private Geometry pooledWithin(long budget, long local, long exposed, long stride) {
        double wanted = withSlots(local, exposed, stride).poolBytes();
        double share = Math.clamp(budget / wanted, 0, 1);
        double oneSlot = 1.0 / Math.max(local, exposed);
        // A pool that stays at one slot or one page takes more than its share, from the other's.
        while (true) {
            Geometry pooled = withSlots(shrink(local, share), shrink(exposed, share), stride);
            if (pooled.poolBytes() <= budget || share <= oneSlot) {
                return pooled;
            }
            share -= oneSlot;
        }
    }

    private static long shrink(long slots, double share) {
        return Math.min(slots, Math.max(1, (long) (slots * share)));
    }

    private Geometry withSlots(long local, long exposed, long stride) {
        return new Geometry(
                plan,
                txDepth,
                rxDepth,
                bytesOf(local, stride),
                bytesOf(exposed, stride),
                pageBytes,
                scatter,
                iwarp,
                signalsEach);
    }

    /** At least a page, which stock walks with small messages. */
    private long bytesOf(long slots, long stride) {
        return slots == 0 ? 0 : Math.max(slots * stride, pageBytes);
    }

    /** The memory that this end's pools and queues take. */
    public long totalBytes() {
        return poolBytes() + queueBytes();
    }

    /**
     * Whether a body waits in its slot until there is time to compare it. That of a write in parts
     * on UC cannot, since its slot is cleared at once.
     */
    public boolean defersBodies(int messageBytes) {
        return plan.validation() == Level.AUTO
                && !plan.kind().isLatency()
                && messageBytes > PendingBodies.LONGEST_IMMEDIATE
                && !(plan.usesCredits()
                        && !plan.transport().isReliable()
                        && plan.queues().sges() > 1);
    }

    /**
     * The slots that the local pool should have. A reader's spare ones come on top of its depth,
     * and on a GPU so do the batches.
     */
    public int localSlots(int messageBytes) {
        if (plan.copiesSlots()) {
            return txDepth + localBatches(messageBytes) * batch(plan, stride(messageBytes));
        }
        return readsWait(messageBytes) ? 2 * txDepth : txDepth;
    }

    /** No size has more {@link #localSlots}. */
    int mostLocalSlots() {
        return Math.max(
                localSlots(Integer.MAX_VALUE),
                txDepth + MOST_LOCAL_BATCHES * batch(plan, Slots.CACHE_LINE));
    }

    /** Two are stamped ahead. Of fetches one gathers, and two may wait for their bodies. */
    private int localBatches(int messageBytes) {
        return !plan.kind().fetches() ? 2 : readsWait(messageBytes) ? MOST_LOCAL_BATCHES : 1;
    }

    private boolean readsWait(int messageBytes) {
        return plan.operation() == Operation.READ && defersBodies(messageBytes);
    }

    /** The slots that the exposed pool should have at this size, if memory allows. */
    private int ringSlots(int messageBytes) {
        // Without back-pressure, or with one queue for many senders, each slot less is a risk.
        boolean byBytes =
                plan.validates()
                        && !plan.queues().rxDepth().given()
                        && !plan.queues().sharedReceives()
                        && (plan.usesCredits()
                                || (plan.operation() == Operation.SEND
                                        && plan.transport().isReliable()));
        // Credit comes back a quarter of the ring at a time, and the sender's queue must stay full.
        // Another quarter may be waiting to be compared.
        long forSender =
                txDepth + (defersBodies(messageBytes) ? (long) txDepth : Math.ceilDiv(txDepth, 3));
        if (!byBytes) {
            return rxDepth;
        }
        long stride = stride(messageBytes);
        long slots =
                Math.min(plan.queues().rxDepth().value(), Math.max(forSender, RING_BYTES / stride));
        return (int) Math.min(rxDepth, Math.max(slots, leastSlots(plan, stride)));
    }

    private long poolBytes() {
        int exposedPools =
                plan.queues().sharedReceives()
                        ? plan.queues().threads()
                        : plan.queues().queuePairs();
        return (localBytes + bounceBytes()) * plan.queues().queuePairs()
                + exposedBytes * exposedPools;
    }

    /** A generous guess at what the queues and their requests take, which is pinned too. */
    private long queueBytes() {
        return plan.queues().queuePairs()
                        * (separatesCredits() ? 2L : 1L)
                        * (sendQueueDepth() * 512L + receiveQueueDepth() * 192L + 32 * 1024)
                + 256 * 1024;
    }

    /** Room for every message in flight to go through the bounce pool, and for the pool to wrap. */
    public long bounceBytes() {
        if (scatter.bounceBytes() == 0 || localBytes == 0) {
            return 0;
        }
        return (plan.validates() ? localBytes : txDepth * scatter.bounceBytes())
                + scatter.bounceBytes();
    }

    public int sendQueueDepth() {
        return (plan.posts() ? txDepth * scatter.requests() + announcementsInFlight() : 0)
                + CONTROL_REQUESTS;
    }

    /** Whether a receiver grants credit for sends, because no RNR retry holds the sender back. */
    public boolean creditsSends() {
        return iwarp && plan.kind() == TestKind.SEND_BW;
    }

    /**
     * Whether each queue pair has a second one for its credits. With -b they would otherwise wait
     * in the send queue behind this end's own messages, and a slow direction would hold the fast
     * one back.
     */
    public boolean separatesCredits() {
        return separatesCredits(plan, iwarp);
    }

    private static boolean separatesCredits(Plan plan, boolean iwarp) {
        return plan.bidirectional()
                && plan.peerTraits().tradesCounts()
                && (plan.usesCredits() || (iwarp && plan.kind() == TestKind.SEND_BW));
    }

    /** Whether announcements and credits travel as short sends, for want of immediate data. */
    public boolean announcesBySend() {
        return iwarp && plan.usesCredits();
    }

    /** Such a send follows its write, and keeps its place until a later write has completed. */
    public int announcementsInFlight() {
        return announcesBySend() ? txDepth + 1 : 0;
    }

    /** How many messages may be ahead of the peer's credit, or 0 if they need none. */
    public int creditWindow(int peerSlots) {
        if (creditsSends()) {
            // Stock does not state its depth. Like it, assume the same -r and leave one receive
            // spare.
            return plan.peerTraits().statesDepths() ? peerSlots : Math.max(1, rxDepth - 1);
        }
        if (announcesBySend()) {
            return Math.min(peerSlots, rxDepth); // This end's receives must hold every credit.
        }
        return plan.usesCredits() ? peerSlots : 0;
    }

    public int receiveQueueDepth() {
        if (announcesBySend()) {
            return RECEIVES_PER_SLOT * rxDepth + CONTROL_REQUESTS;
        }
        if (plan.usesCredits() || plan.announcesEachWrite()) {
            return Math.min(rxDepth + CONTROL_REQUESTS, Math.max(rxDepth, UNRELIABLE_RECEIVES));
        }
        return plan.operation() == Operation.SEND && plan.isTarget() ? rxDepth : 1;
    }

    /**
     * The bytes before each message. A datagram's GRH gets a cache line, so the payload is aligned.
     */
    public int header() {
        return !plan.transport().isConnected() ? Slots.CACHE_LINE : 0;
    }

    public long stride(int messageBytes) {
        return header() + Slots.strideFor(messageBytes);
    }

    /** Without validation slots share one page, or one buffer, as in perftest. */
    public int indexMask(int messageBytes) {
        if (plan.validates()) {
            return -1;
        }
        return plan.kind().isLatency()
                ? 0
                : (int) Long.highestOneBit(Math.max(1, pageBytes / stride(messageBytes))) - 1;
    }

    /** The slots that the exposed pool has at this size. */
    public int exposedSlots(int messageBytes) {
        return slotsIn(exposedBytes, ringSlots(messageBytes), messageBytes);
    }

    private int slotsIn(long poolBytes, int wanted, int messageBytes) {
        return plan.validates() && poolBytes > 0
                ? (int) Math.min(wanted, poolBytes / stride(messageBytes))
                : wanted;
    }

    /** The depths at this size, where {@code peerSlots} is the peer's {@link #exposedSlots}. */
    public Depths depths(int messageBytes, int peerSlots) {
        int local = slotsIn(localBytes, localSlots(messageBytes), messageBytes);
        int pooled = (int) Math.ceilDiv((long) local * txDepth, localSlots(messageBytes));
        int batchSlots =
                !plan.copiesSlots()
                        ? 0
                        : (local - pooled) / (readsWait(messageBytes) ? MOST_LOCAL_BATCHES : 1);
        int tx =
                plan.usesCredits() && plan.posts()
                        ? Math.min(pooled, creditWindow(peerSlots))
                        : pooled;
        int rx = exposedSlots(messageBytes);
        boolean shrunk = pooled < txDepth || rx < ringSlots(messageBytes);
        if (plan.kind().isLatency()) {
            return new Depths(tx, rx, 1, 1, 1, null, shrunk, null, null);
        }
        int postList = Math.min(plan.queues().postList(), tx);
        if (creditsSends()) {
            // Credit comes in steps of up to a third of the ring, and a list must fit in the rest.
            postList = Math.clamp(creditWindow(peerSlots) / 2, 1, postList);
        }
        int receivePostList = Math.clamp(rx / 4, 1, plan.queues().receivePostList());
        Integer announce =
                plan.usesCredits()
                        ? Integer.valueOf(announce(messageBytes, plan.posts() ? peerSlots : rx))
                        : null;
        return new Depths(
                tx,
                rx,
                Math.min(cqMod(messageBytes, postList), tx),
                postList,
                receivePostList,
                announce,
                shrunk,
                defersBodies(messageBytes)
                        ? Integer.valueOf(
                                plan.kind().fetches()
                                        ? local - pooled - batchSlots
                                        : spareSlots(rx))
                        : null,
                plan.copiesSlots() && plan.posts() ? Integer.valueOf(batchSlots) : null);
    }

    /**
     * A quarter of the ring; or all of it, if it holds the whole run and no slot is needed twice.
     */
    private int spareSlots(int ring) {
        return ring >= plan.run().messages() && !plan.queues().sharedReceives()
                ? ring
                : (ring + 1) / 4;
    }

    private int cqMod(int messageBytes, int postList) {
        if (signalsEach) {
            return 1;
        }
        if (plan.queues().cqMod().given()) {
            return plan.queues().cqMod().value();
        }
        if (postList > 1) {
            return postList;
        }
        int usual = plan.queues().cqMod().value();
        if (!plan.queues().signalsLongMessages()) {
            return usual;
        }
        if (messageBytes > SIGNAL_EACH_ABOVE) {
            return 1;
        }
        // A CQE for each burst frees its buffers for the next while they are still in the caches,
        // and the queue refills before it is nearly empty.
        boolean stamped = plan.validates() && !plan.kind().fetches() && !plan.copiesSlots();
        return stamped && messageBytes >= QueueOptions.MEDIUM_MESSAGE_BYTES
                ? SendWindow.BURST_BYTES / messageBytes
                : usual;
    }

    private int announce(int messageBytes, int ringSlots) {
        int given = plan.queues().announce();
        return Math.clamp(
                ringSlots / 4,
                1,
                given > 0
                        ? given
                        : Math.clamp(ANNOUNCED_BYTES / messageBytes, 1, MOST_PER_ANNOUNCEMENT));
    }
}
