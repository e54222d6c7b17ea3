package org.jperftest.verbs.shm;

import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Capability;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.CompletionChannel;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.SharedReceiveQueue;
import org.jspecify.annotations.Nullable;

/** One opening of shm0: a protection domain and everything made in it. */
final class ShmDevice implements Device {
    private static final AtomicLong domains = new AtomicLong();

    private final long domain = domains.incrementAndGet();
    private final PeerMappings mappings = new PeerMappings();
    private final Set<ShmQueuePair> queuePairs = ConcurrentHashMap.newKeySet();
    private final Set<Resource> completionQueues = ConcurrentHashMap.newKeySet();
    private final Set<Resource> channelsAndRegions = ConcurrentHashMap.newKeySet();
    private @Nullable ProgressThread progressThread;
    private volatile boolean closed;

    /** Casts an object that must have been made on this device. */
    <T extends ShmResource> T own(Object resource, Class<T> type) {
        if (!type.isInstance(resource) || !type.cast(resource).device.equals(this)) {
            throw new IllegalArgumentException("This belongs to another device: " + resource);
        }
        return type.cast(resource);
    }

    @Override
    public DeviceInfo info() {
        return new DeviceInfo(
                Devices.SHARED_MEMORY,
                /* software= */ true,
                /* iwarp= */ false,
                /* firmware= */ "none",
                /* guid= */ 0,
                /* vendorId= */ 0,
                /* partId= */ 0,
                /* ports= */ 1,
                Limits.QUEUE_PAIRS,
                Limits.DEPTH,
                Limits.COMPLETIONS,
                Limits.PIECES,
                Limits.PIECES,
                Limits.READS,
                Limits.READS,
                Limits.REGION_BYTES,
                /* atomics= */ true,
                /* maxGroups= */ 0,
                /* maxGroupMembers= */ 0);
    }

    @Override
    public PortInfo port(int number) {
        requireOpen();
        Limits.requirePort(number);
        return new PortInfo(
                number,
                PortInfo.State.ACTIVE,
                PortInfo.LinkLayer.ETHERNET,
                /* lid= */ 0,
                Limits.MTU,
                Limits.MTU,
                Limits.MESSAGE_BYTES,
                /* gigabitsPerSecond= */ 0,
                /* partitionKeys= */ 1,
                /* needsGid= */ true);
    }

    @Override
    public List<GidEntry> gids(int port) {
        requireOpen();
        Limits.requirePort(port);
        return List.of(new GidEntry(0, Processes.SELF, GidEntry.Type.ROCE_V2, null));
    }

    @Override
    public boolean supports(Capability capability) {
        return capability == Capability.EVENTS;
    }

    @Override
    public MemoryRegion allocate(long bytes, Set<Access> access) {
        Limits.require("the bytes of a memory region", bytes, 1, Limits.REGION_BYTES);
        if (access.contains(Access.ON_DEMAND)) {
            throw Limits.unsupported("on-demand paging");
        }
        var rights = new HashSet<>(access);
        if (access.contains(Access.REMOTE_WRITE) || access.contains(Access.REMOTE_ATOMIC)) {
            rights.add(Access.LOCAL_WRITE);
        }
        // Filling the pages takes long, so the device's other users are not locked out meanwhile.
        var region = new ShmRegion(this, share(Mapping.Kind.REGION, bytes, rights));
        synchronized (this) {
            if (closed) {
                region.close();
            }
            requireOpen();
            channelsAndRegions.add(region);
        }
        return region;
    }

    SharedFile share(Mapping.Kind kind, long bytes, Set<Access> access) {
        requireOpen();
        return SharedFile.create(SharedFile.DIRECTORIES, kind, bytes, domain, access);
    }

    @Override
    public MemoryRegion allocateHugePages(long bytes, Set<Access> access) {
        throw Limits.unsupported("huge pages");
    }

    @Override
    public MemoryRegion register(MemorySegment memory, Set<Access> access) {
        throw Limits.unsupported("registering a caller's own memory");
    }

    @Override
    public SharedReceiveQueue createSharedReceiveQueue(int depth) {
        throw Limits.unsupported("shared receive queues");
    }

    @Override
    public synchronized CompletionChannel createCompletionChannel() {
        requireOpen();
        var channel = new ShmCompletionChannel(this);
        channelsAndRegions.add(channel);
        return channel;
    }

    @Override
    public synchronized CompletionQueue createCompletionQueue(
            int entries, int batch, @Nullable CompletionChannel channel) {
        requireOpen();
        Limits.require("a completion queue's size", entries, 1, Limits.COMPLETIONS);
        Limits.require("a batch of completions", batch, 1, Limits.COMPLETIONS);
        var events = channel == null ? null : own(channel, ShmCompletionChannel.class);
        var queue = new ShmCompletionQueue(this, batch, events);
        if (events != null) {
            events.attach(queue);
        }
        completionQueues.add(queue);
        return queue;
    }

    @Override
    public synchronized ShmQueuePair createQueuePair(QueuePairSpec spec) {
        requireOpen();
        Limits.require("its number of queue pairs", queuePairs.size() + 1L, 1, Limits.QUEUE_PAIRS);
        var queuePair = new ShmQueuePair(this, spec);
        queuePairs.add(queuePair);
        if (progressThread == null) {
            progressThread = new ProgressThread(mappings, queuePairs);
        }
        return queuePair;
    }

    @Override
    public ShmAddressHandle createAddressHandle(Route route) {
        requireOpen();
        Limits.requirePort(route.port());
        var gid = Processes.requireReachable(route.gid());
        Limits.require("a GID index", route.gidIndex(), 0, 0);
        return new ShmAddressHandle(this, mappings.cacheFor(gid));
    }

    /** Called by a resource that has closed. */
    void forget(Resource resource) {
        if (resource instanceof ShmQueuePair queuePair) {
            // Queue pairs close by the thousand, and their completion queue after them.
            queuePairs.remove(queuePair);
            return;
        }
        completionQueues.remove(resource);
        channelsAndRegions.remove(resource);
        // Now rather than at the progress thread's next round, which may fall into a measurement.
        mappings.dropClosed();
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The device is closed.");
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        try (var owned = new CloseStack()) {
            channelsAndRegions.forEach(owned::push);
            completionQueues.forEach(owned::push);
            queuePairs.forEach(owned::push);
            owned.push(mappings::close);
            if (progressThread != null) {
                owned.push(progressThread);
            }
        }
    }
}
