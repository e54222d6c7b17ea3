package org.jperftest.verbs.ibverbs;

import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_ALLOC_PD;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_CLOSE_DEVICE;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_DEALLOC_PD;

import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jperftest.bindings.ibv_context;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.AddressHandle;
import org.jperftest.verbs.AsyncEvent;
import org.jperftest.verbs.Capability;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.CompletionChannel;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.SharedReceiveQueue;
import org.jperftest.verbs.ThreadDomain;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** A context and a protection domain. Its lock orders the making and closing of its resources. */
final class IbvDevice implements Device {
    final long context;
    final long protectionDomain;
    final DeviceQueries queries;

    private final boolean ownsContext;
    private final Set<DeviceResource> resources = new LinkedHashSet<>();
    private final AsyncEventLog events;
    private final Map<Transport, Boolean> transports = new EnumMap<>(Transport.class);
    private boolean closed;

    private IbvDevice(long context, boolean ownsContext) {
        this.context = context;
        this.ownsContext = ownsContext;
        queries = new DeviceQueries(context);
        events =
                ownsContext
                        ? new AsyncEventLog(context, queries.info.name())
                        : AsyncEventLog.shared(context, queries.info.name());
        protectionDomain =
                IBV_ALLOC_PD.create(
                        "create a protection domain on " + queries.info.name(), context);
    }

    static IbvDevice owning(long context) {
        try {
            return new IbvDevice(context, true);
        } catch (RuntimeException e) {
            IBV_CLOSE_DEVICE.call(context);
            throw e;
        }
    }

    /** On a context that librdmacm owns, and that must never be closed. */
    static IbvDevice borrowing(long context) {
        return new IbvDevice(context, false);
    }

    String name() {
        return queries.info.name();
    }

    /** The provider's function at an offset of the context's ops table. */
    MemorySegment operation(long offset) {
        return MemorySegment.ofAddress(
                NativeMemory.getLong(context + ibv_context.ops$offset() + offset));
    }

    @Override
    public DeviceInfo info() {
        return queries.info;
    }

    @Override
    public synchronized PortInfo port(int number) {
        requireOpen();
        return queries.port(number);
    }

    @Override
    public synchronized List<GidEntry> gids(int port) {
        requireOpen();
        return queries.gids(port);
    }

    @Override
    public boolean supports(Capability capability) {
        return switch (capability) {
            case REGISTER_MEMORY, HUGE_PAGES -> true;
            case SHARED_RECEIVE_QUEUE -> queries.maxSharedDepth > 0;
            case EVENTS, PINS_MEMORY -> queries.inKernel;
            case ON_DEMAND_PAGING -> queries.onDemand.exists();
        };
    }

    @Override
    public synchronized boolean supports(Transport transport) {
        requireOpen();
        return transports.computeIfAbsent(transport, _ -> QueuePairFactory.exists(this, transport));
    }

    @Override
    public boolean supportsOnDemand(Transport transport, Opcode opcode, boolean target) {
        return queries.onDemand.serves(transport, opcode, target);
    }

    @Override
    public synchronized Supplier<List<AsyncEvent>> watchAsyncEvents() {
        requireOpen();
        long earlier = events.count();
        return () -> {
            synchronized (this) {
                return closed ? List.of() : events.after(earlier);
            }
        };
    }

    @Override
    public synchronized ThreadDomain createThreadDomain() {
        requireOpen();
        IbvThreadDomain domain = IbvThreadDomain.tryCreate(this);
        return domain == null ? ThreadDomain.NONE : create(() -> domain);
    }

    @Override
    public MemoryRegion allocate(long bytes, Set<Access> access) {
        return create(() -> IbvRegion.allocate(this, bytes, false, access));
    }

    @Override
    public MemoryRegion allocateHugePages(long bytes, Set<Access> access) {
        return create(() -> IbvRegion.allocate(this, bytes, true, access));
    }

    @Override
    public MemoryRegion register(MemorySegment memory, Set<Access> access) {
        return create(() -> IbvRegion.register(this, memory, access));
    }

    @Override
    public MemoryRegion registerPeerMemory(
            long address, long bytes, int dmabuf, Set<Access> access) {
        return create(() -> IbvRegion.registerPeerMemory(this, address, bytes, dmabuf, access));
    }

    @Override
    public CompletionChannel createCompletionChannel() {
        return create(() -> IbvCompletionChannel.create(this));
    }

    @Override
    public CompletionQueue createCompletionQueue(
            int entries, int batch, @Nullable CompletionChannel channel) {
        return create(() -> IbvCompletionQueue.create(this, entries, batch, channel));
    }

    @Override
    public SharedReceiveQueue createSharedReceiveQueue(int depth) {
        return create(() -> IbvSharedReceiveQueue.create(this, depth));
    }

    @Override
    public QueuePair createQueuePair(QueuePairSpec spec) {
        return create(() -> QueuePairFactory.initialized(this, spec));
    }

    @Override
    public AddressHandle createAddressHandle(Route route) {
        return create(() -> IbvAddressHandle.create(this, route));
    }

    /** Makes a resource while the device cannot close, and remembers it. */
    synchronized <T extends DeviceResource> T create(Supplier<T> constructor) {
        requireOpen();
        T resource = constructor.get();
        resources.add(resource);
        return resource;
    }

    synchronized void forget(DeviceResource resource) {
        resources.remove(resource);
    }

    /** Narrows a caller's argument to an open resource of this very device. */
    <T extends DeviceResource> T own(Resource resource, Class<T> type) {
        if (!type.isInstance(resource) || !equals(type.cast(resource).device)) {
            throw new IllegalArgumentException(
                    "The resource was not made on this instance of " + name() + ".");
        }
        T own = type.cast(resource);
        own.requireOpen();
        return own;
    }

    /** Refuses a quantity outside {@code 0..limit}, naming the option that sets it. */
    void requireWithin(String quantity, long wanted, long limit, String option) {
        if (wanted < 0 || wanted > limit) {
            throw new VerbsException(
                    name() + " allows at most " + limit + " " + quantity + ", not " + wanted + ".",
                    "lower " + option + ".");
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The device " + name() + " is closed.");
        }
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        try (var teardown = new CloseStack()) {
            teardown.push(this::closeContext);
            resources.stream()
                    .sorted(Comparator.comparing((DeviceResource r) -> r.kind).reversed())
                    .forEach(teardown::push);
        }
    }

    private void closeContext() {
        // What would not close still points into the context: a leak is safer than a crash.
        if (resources.isEmpty()) {
            IBV_DEALLOC_PD.call(protectionDomain);
            if (ownsContext) {
                IBV_CLOSE_DEVICE.call(context);
            }
        }
    }
}
