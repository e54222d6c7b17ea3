package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_ACK_CM_EVENT;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_CREATE_EVENT_CHANNEL;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_CREATE_ID;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_DESTROY_EVENT_CHANNEL;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_DESTROY_ID;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_GET_CM_EVENT;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_MIGRATE_ID;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_SET_OPTION;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jperftest.bindings.libc_h;
import org.jperftest.bindings.rdma_addr;
import org.jperftest.bindings.rdma_cm_id;
import org.jperftest.bindings.rdma_event_channel;
import org.jperftest.bindings.rdma_route;
import org.jperftest.bindings.rdmacm_h;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * An rdma_cm id with an event channel of its own, so that no connection waits for another. Events
 * are acknowledged as they are fetched, since destroying an id waits for that without end.
 */
final class CmId implements Resource {
    /** How soon a waiting thread notices that another has closed the id. */
    private static final long WAKE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private static final long ADDRESSES = rdma_cm_id.route$offset() + rdma_route.addr$offset();

    final Transport transport;

    private final long channel;
    private final int descriptor;
    private final long id;
    private final CloseStack owned;
    private boolean closed;

    private CmId(Transport transport, long channel, long id, CloseStack owned) {
        this.transport = transport;
        this.channel = channel;
        this.id = id;
        this.owned = owned;
        descriptor = descriptorOf(channel);
    }

    static CmId create(Transport transport) {
        int portSpace =
                switch (transport) {
                    case RC -> rdmacm_h.RDMA_PS_TCP();
                    case UD -> rdmacm_h.RDMA_PS_UDP();
                    case UC ->
                            throw new VerbsException(
                                    "rdma_cm does not connect UC queue pairs.",
                                    "choose RC or UD, or leave out -R.");
                };
        try (var owned = new CloseStack();
                var arena = Arena.ofConfined()) {
            long channel = openChannel(owned);
            long out = arena.allocate(ADDRESS).address();
            RDMA_CREATE_ID.require("create an rdma_cm id", channel, out, 0, portSpace);
            long id = NativeMemory.getLong(out);
            owned.push(() -> RDMA_DESTROY_ID.call(id));
            return new CmId(transport, channel, id, owned.transfer());
        }
    }

    /** Takes over the id of a connect request. If that fails, destroying the id rejects it. */
    static CmId adopt(long id, Transport transport) {
        try (var owned = new CloseStack()) {
            long channel;
            try {
                channel = openChannel(owned);
            } finally {
                owned.push(() -> RDMA_DESTROY_ID.call(id));
            }
            RDMA_MIGRATE_ID.require("take a connection request", id, channel);
            return new CmId(transport, channel, id, owned.transfer());
        }
    }

    private static long openChannel(CloseStack owner) {
        long channel = RDMA_CREATE_EVENT_CHANNEL.call();
        if (channel == 0) {
            int errno = Errno.last();
            throw errno == libc_h.ENODEV() || errno == libc_h.ENOENT()
                    ? new VerbsException(
                            RDMA_CREATE_EVENT_CHANNEL.describe("use rdma_cm", errno),
                            "it needs an RDMA device with a kernel driver, the rdma_ucm module,"
                                    + " and access to /dev/infiniband/rdma_cm.")
                    : RDMA_CREATE_EVENT_CHANNEL.failure("use rdma_cm", errno);
        }
        owner.push(() -> RDMA_DESTROY_EVENT_CHANNEL.call(channel));
        Descriptors.makeNonBlocking(descriptorOf(channel));
        return channel;
    }

    private static int descriptorOf(long channel) {
        return NativeMemory.getInt(channel + rdma_event_channel.fd$offset());
    }

    static long deadlineAfter(Duration timeout) {
        return System.nanoTime() + TimeUnit.NANOSECONDS.convert(timeout);
    }

    synchronized long pointer() {
        if (closed) {
            throw new IllegalStateException("The rdma_cm id is closed.");
        }
        return id;
    }

    /** Sets one of the {@code RDMA_OPTION_ID} options. Returns 0, or the error number. */
    int setOption(int option, MemorySegment value) {
        int result =
                RDMA_SET_OPTION.callInt(
                        pointer(),
                        rdmacm_h.RDMA_OPTION_ID(),
                        option,
                        value.address(),
                        value.byteSize());
        return result == 0 ? 0 : Errno.last();
    }

    /** The {@code ibv_context} of the id's device, or 0 if it has none yet. */
    synchronized long context() {
        return NativeMemory.getLong(pointer() + rdma_cm_id.verbs$offset());
    }

    synchronized int port() {
        MemorySegment fields = NativeMemory.struct(pointer(), rdma_cm_id.layout());
        return Byte.toUnsignedInt(rdma_cm_id.port_num(fields));
    }

    synchronized InetSocketAddress localAddress() {
        return SocketAddresses.decode(pointer() + ADDRESSES + rdma_addr.src_storage$offset());
    }

    synchronized InetSocketAddress remoteAddress() {
        return SocketAddresses.decode(pointer() + ADDRESSES + rdma_addr.dst_storage$offset());
    }

    /** The next event, or null if none comes before the {@link System#nanoTime} deadline. */
    @Nullable CmEvent await(long deadline) {
        CmEvent event = poll();
        while (event == null && sleepUntilEvent(deadline, List.of(this))) {
            event = poll();
        }
        return event;
    }

    /** May wake early. Returns false, at once, if the deadline has passed. */
    static boolean sleepUntilEvent(long deadline, List<CmId> ids) {
        int[] descriptors = ids.stream().mapToInt(each -> each.descriptor).toArray();
        long now = System.nanoTime();
        Descriptors.await(now + Math.min(deadline - now, WAKE_NANOS), descriptors);
        return deadline - now > 0;
    }

    /** The next event that is already there. ADDR_CHANGE and TIMEWAIT_EXIT are skipped. */
    synchronized @Nullable CmEvent poll() {
        pointer();
        try (var arena = Arena.ofConfined()) {
            long out = arena.allocate(ADDRESS).address();
            while (RDMA_GET_CM_EVENT.callInt(channel, out) == 0) {
                var event = new CmEvent(NativeMemory.getLong(out));
                RDMA_ACK_CM_EVENT.call(NativeMemory.getLong(out));
                if (!event.is(rdmacm_h.RDMA_CM_EVENT_ADDR_CHANGE())
                        && !event.is(rdmacm_h.RDMA_CM_EVENT_TIMEWAIT_EXIT())) {
                    return event;
                }
            }
            if (Errno.last() == libc_h.EAGAIN() || Errno.last() == libc_h.EINTR()) {
                return null;
            }
            throw RDMA_GET_CM_EVENT.failure("read an rdma_cm event", Errno.last());
        }
    }

    /** Waits for one type of event. Anything else, or silence, is a failure of {@code action}. */
    CmEvent expect(int type, long deadline, String action, String remedy) {
        CmEvent event = await(deadline);
        if (event == null || !event.is(type)) {
            throw unexpected(event, action, remedy);
        }
        return event;
    }

    static VerbsException unexpected(@Nullable CmEvent event, String action, String remedy) {
        String reason = event == null ? "no answer in time" : event.toString();
        return new VerbsException("Cannot " + action + " (" + reason + ").", remedy);
    }

    @Override
    public synchronized void close() {
        closed = true;
        owned.close();
    }
}
