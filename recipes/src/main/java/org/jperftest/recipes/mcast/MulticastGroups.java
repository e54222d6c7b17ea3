package org.jperftest.recipes.mcast;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.jperftest.pool.ReceivePool;
import org.jperftest.recipes.IdleWait;
import org.jperftest.recipes.PinnedMemory;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem.Kind;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.MulticastEndpoint;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.SendRequests;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * Any number of multicast groups on one UD queue pair, rdma_cm id and completion queue, for one
 * thread. A group is named by its place in the list that was joined. A datagram's group is read
 * from its GRH, and its sequence number from its immediate data, so the payload is all the
 * caller's.
 */
public final class MulticastGroups implements Resource {
    /** Takes each message that is sound and its sender's newest. It must not send or poll. */
    @FunctionalInterface
    public interface Handler {
        /** The payload is valid only during the call. */
        void onMessage(int group, MemorySegment payload);
    }

    private static final int SEND_DEPTH = 64;
    private static final int RECEIVE_DEPTH = 4096;
    private static final long SENT = -1;

    private final Duration timeout;
    private final @Nullable Handler handler;
    private final Device device;
    private final int mtu;
    private final CompletionQueue completions;
    private final QueuePair queuePair;
    private final MemoryRegion outgoing;
    private final SendRequests send;
    private final @Nullable ReceivePool incoming;
    private final Set<Gid> ownAddresses;
    private final int run = ThreadLocalRandom.current().nextInt(ImmediateData.RUNS);
    private final GroupTable groups = new GroupTable();
    private final CloseStack owned;
    private long posted;
    private long completed;
    private long strays;
    private boolean polling;

    /**
     * Joins the groups, which are all IPv4 or all IPv6.
     *
     * @param bind a local address that selects the device, or null to ask the routing table
     * @param timeout the longest wait for a join or a send
     * @param handler null to send only. It never gets this object's own messages
     */
    public static MulticastGroups join(
            @Nullable InetAddress bind,
            List<InetAddress> groups,
            Duration timeout,
            @Nullable Handler handler) {
        GroupTable.requireJoinable(groups);
        return new MulticastGroups(
                Devices.rdmaCm().openMulticast(bind, groups.getFirst(), timeout),
                groups,
                timeout,
                handler);
    }

    private MulticastGroups(
            MulticastEndpoint endpoint,
            List<InetAddress> addresses,
            Duration timeout,
            @Nullable Handler handler) {
        this.timeout = timeout;
        this.handler = handler;
        try (var opened = new CloseStack()) {
            opened.push(endpoint);
            device = opened.push(endpoint.openDevice());
            opened.push(endpoint); // Again, since its queue pair must go before the device.
            mtu = device.port(endpoint.port()).activeMtu();
            ownAddresses =
                    device.gids(endpoint.port()).stream()
                            .map(GidEntry::gid)
                            .collect(Collectors.toSet());
            outgoing = device.allocate((long) SEND_DEPTH * mtu, Set.of());
            int slotBytes = Transport.GRH_BYTES + mtu;
            long slots = PinnedMemory.allow(device, (long) RECEIVE_DEPTH * slotBytes) / slotBytes;
            int depth = handler == null ? 1 : Math.clamp(slots, 1, device.info().maxQueueDepth());
            completions = device.createCompletionQueue(SEND_DEPTH + depth);
            queuePair =
                    endpoint.createQueuePair(
                            device,
                            QueuePairSpec.of(
                                    Transport.UD, completions, completions, SEND_DEPTH, depth));
            incoming =
                    handler == null
                            ? null
                            : ReceivePool.allocate(device, queuePair, depth, slotBytes);
            send = queuePair.newSendRequests(1);
            send.id(0, SENT);
            send.opcode(0, Opcode.SEND_WITH_IMMEDIATE);
            send.flags(0, true, false);
            for (InetAddress address : addresses) {
                groups.add(address, endpoint.join(address, timeout));
            }
            owned = opened.transfer();
        }
    }

    /** Sends a copy of the payload, of at most the MTU. It polls while the queue is full. */
    public void send(int group, MemorySegment payload) {
        post(group, ImmediateData.of(run, checker(group).sent(), false), payload);
    }

    /** Gives what has arrived to the handler, and returns how many messages came. Never waits. */
    public int poll() {
        requireOutsideHandler();
        polling = true;
        try {
            int arrived = 0;
            for (int i = 0, count = completions.poll(); i < count; i++) {
                completions.requireSuccess(i);
                if (completions.id(i) == SENT) {
                    completed++;
                } else if (receive(i)) {
                    arrived++;
                }
            }
            return arrived;
        } finally {
            polling = false;
        }
    }

    /** Polls until every message has left. Closing without it may lose the last ones. */
    public void flush() {
        awaitCompleted(posted);
    }

    /** The counts so far, in the order of the groups. */
    public List<GroupCounts> counts() {
        return groups.counts();
    }

    /** Leaves the groups. */
    @Override
    public void close() {
        owned.close();
    }

    DeviceInfo device() {
        return device.info();
    }

    int queuePair() {
        return queuePair.number();
    }

    GroupChecker checker(int group) {
        return groups.checker(group);
    }

    long strays() {
        return strays;
    }

    void requireFits(long bytes) {
        if (bytes > mtu) {
            throw Failure.of(
                    Kind.UNSUPPORTED,
                    "A message of %d bytes is past the MTU of %s, which is %d."
                            .formatted(bytes, device.info().name(), mtu),
                    "send smaller messages: a datagram is one packet.");
        }
    }

    /** Sends a payload that the receivers check byte by byte. */
    void sendTestMessage(int group, long bytes) {
        int stamp = ImmediateData.of(run, checker(group).sent(), true);
        post(group, stamp, checker(group).pattern().of(stamp, bytes));
    }

    private void post(int group, int stamp, MemorySegment payload) {
        requireOutsideHandler();
        requireFits(payload.byteSize());
        awaitCompleted(posted - SEND_DEPTH + 1);
        int length = (int) payload.byteSize();
        long offset = posted % SEND_DEPTH * mtu;
        MemorySegment.copy(payload, 0, outgoing.segment(), offset, length);
        send.piece(0, 0, outgoing, offset, length);
        send.pieceCount(0, length == 0 ? 0 : 1);
        send.destination(0, groups.destination(group));
        send.immediate(0, stamp);
        send.post(0, 1);
        posted++;
        checker(group).countSent(length, System.nanoTime());
    }

    private void awaitCompleted(long target) {
        if (completed >= target) {
            return;
        }
        var idleWait = new IdleWait(timeout);
        while (completed < target) {
            long before = completed;
            poll();
            if (!idleWait.withinTimeout(completed > before)) {
                throw Failure.of(
                        Kind.STALL,
                        "No send has completed for " + idleWait.limit() + ".",
                        "check that the port is up and that flow control does not hold it.");
            }
        }
    }

    private boolean receive(int entry) {
        ReceivePool pool = requireNonNull(incoming);
        MemorySegment buffer = pool.buffer(completions.id(entry));
        try {
            Grh header = Grh.read(buffer, 0);
            int group =
                    completions.hasGrh(entry)
                            ? groups.find(header.destination())
                            : GroupTable.UNKNOWN;
            if (group == GroupTable.UNKNOWN) {
                strays++;
                return false;
            }
            int sender = completions.sourceQueuePair(entry);
            if (sender == queuePair.number() && ownAddresses.contains(header.source())) {
                return false;
            }
            int stamp = completions.hasImmediate(entry) ? completions.immediate(entry) : 0;
            MemorySegment payload =
                    buffer.asSlice(
                            Transport.GRH_BYTES,
                            completions.byteCount(entry) - Transport.GRH_BYTES);
            if (checker(group).accept(header.source(), sender, stamp, payload, System.nanoTime())) {
                requireNonNull(handler).onMessage(group, payload);
            }
            return true;
        } finally {
            pool.release(completions.id(entry));
        }
    }

    private void requireOutsideHandler() {
        if (polling) {
            throw new IllegalStateException("A handler must not send or poll");
        }
    }
}
