package org.jperftest.recipes.copy;

import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jperftest.host.PortChoice;
import org.jperftest.recipes.copy.Messages.Address;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem.Kind;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Peering;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Requests;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.SendRequests;
import org.jperftest.verbs.Transport;

/** One end's queue pair and pool. Closing the device frees them. */
final class ChunkQueuePair {
    // The ids of requests, which say what a completion is for.
    static final int RECEIVE = 0;
    static final int CHUNK = 1;
    static final int CREDIT = 2;

    private static final int MOST_READS = 16;
    private static final int MIN_RNR_TIMER = 1;
    private static final int ACK_TIMEOUT = 18; // About a second.
    private static final int PSNS = 1 << 24;

    private final ChunkLayout layout;
    private final PortChoice choice;
    private final MemoryRegion pool;
    private final CompletionQueue completions;
    private final QueuePair queuePair;
    private final SendRequests send;
    private final Requests receive;
    private final Address address;
    private Address peer;

    /** The peer gets only the {@code exposed} rights, and only on the pool. */
    ChunkQueuePair(Device device, PortChoice choice, ChunkLayout layout, Set<Access> exposed) {
        this.layout = layout;
        this.choice = choice;
        var access = EnumSet.of(Access.LOCAL_WRITE, Access.RELAXED_ORDERING);
        access.addAll(exposed);
        pool = device.allocate(layout.poolBytes(), access);
        int sendDepth = layout.slots() + 1; // A request for each slot, and a credit.
        completions = device.createCompletionQueue(sendDepth + layout.slots());
        queuePair =
                device.createQueuePair(
                        QueuePairSpec.of(
                                        Transport.RC,
                                        completions,
                                        completions,
                                        sendDepth,
                                        layout.slots())
                                .onPort(choice.port(), 0)
                                .withRemoteAccess(exposed));
        send = queuePair.newSendRequests(1);
        send.flags(0, true, false);
        receive = queuePair.newReceiveRequests(1);
        receive.id(0, RECEIVE);
        address = describe(device.info(), device.port(choice.port()));
        peer = address;
    }

    private Address describe(DeviceInfo info, PortInfo port) {
        GidEntry gid = choice.gid();
        return new Address(
                info.software(),
                info.name().equals(Devices.SHARED_MEMORY),
                port.lid(),
                gid == null ? Gid.ZERO : gid.gid(),
                gid != null && gid.type() == GidEntry.Type.ROCE_V1,
                queuePair.number(),
                ThreadLocalRandom.current().nextInt(PSNS),
                port.activeMtu(),
                Math.clamp(
                        Math.min(info.maxIncomingReads(), info.maxOutgoingReads()), 1, MOST_READS),
                pool.remoteAddress(),
                pool.remoteKey());
    }

    ChunkLayout layout() {
        return layout;
    }

    Address address() {
        return address;
    }

    boolean isSoftware() {
        return address.software() || peer.software();
    }

    CompletionQueue completions() {
        return completions;
    }

    void connect(Address peer) {
        this.peer = peer;
        GidEntry gid = choice.gid();
        if (peer.sharedMemory() != address.sharedMemory()
                || peer.gid().equals(Gid.ZERO) != (gid == null)) {
            throw Failure.of(
                    Kind.UNSUPPORTED,
                    "The two ends' devices cannot reach each other: only one is shm0, or only one"
                            + " uses a GID.",
                    "choose devices of one kind with -d, and on InfiniBand give -x on both ends or"
                            + " neither.");
        }
        Route route = Route.to(choice.port(), peer.lid(), null, 0);
        if (gid != null) {
            PortChoice.requireSameFamily(gid.gid(), peer.gid());
            if (address.roceV1() != peer.roceV1()) {
                throw PortChoice.unlikeRoceVersions();
            }
            route = Route.to(choice.port(), peer.lid(), peer.gid(), gid.index());
        }
        int reads = Math.min(address.reads(), peer.reads());
        queuePair.connect(
                new Peering(
                        route,
                        peer.queuePair(),
                        address.psn(),
                        peer.psn(),
                        Math.min(address.mtu(), peer.mtu()),
                        reads,
                        reads,
                        MIN_RNR_TIMER,
                        ACK_TIMEOUT,
                        Peering.MAX_RETRY_COUNT));
    }

    /** The chunk's place in the pool. */
    ByteBuffer bytesOf(long chunk) {
        return pool.segment()
                .asSlice(layout.poolOffset(chunk), layout.length(chunk))
                .asByteBuffer();
    }

    /** Posts a receive for the slot of this chunk. */
    void postChunkReceive(long chunk) {
        receive.buffer(0, pool, layout.poolOffset(chunk), layout.chunkBytes());
        receive.post(0, 1);
    }

    /** Posts a receive for immediate data alone. */
    void postEmptyReceive() {
        receive.pieceCount(0, 0);
        receive.post(0, 1);
    }

    /** Sends, writes or reads a chunk between the two ends' slots for it. */
    void postChunk(Opcode opcode, long chunk, int immediate) {
        send.buffer(0, pool, layout.poolOffset(chunk), layout.length(chunk));
        send.remote(0, peer.pool() + layout.poolOffset(chunk), peer.key());
        post(opcode, CHUNK, immediate);
    }

    /** Sends immediate data alone. */
    void sendImmediate(int id, int immediate) {
        send.pieceCount(0, 0);
        post(Opcode.SEND_WITH_IMMEDIATE, id, immediate);
    }

    private void post(Opcode opcode, int id, int immediate) {
        send.opcode(0, opcode);
        send.id(0, id);
        send.immediate(0, immediate);
        send.post(0, 1);
    }
}
