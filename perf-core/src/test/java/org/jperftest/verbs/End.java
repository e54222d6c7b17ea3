package org.jperftest.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.verbs.CompletionStatus.SUCCESS;
import static org.jperftest.verbs.Transport.GRH_BYTES;
import static org.jperftest.verbs.Transport.UD;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** One end of a test: a queue pair with its queues, some memory, and one request of each kind. */
public final class End implements Resource {
    public static final int DEPTH = 16;
    public static final int BYTES = 1 << 16;
    public static final Set<Access> REMOTE =
            Set.of(Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC);
    public static final Set<Access> ALL =
            Set.of(
                    Access.LOCAL_WRITE,
                    Access.REMOTE_WRITE,
                    Access.REMOTE_READ,
                    Access.REMOTE_ATOMIC);

    /** About a second a try, which a busy host does not exceed by accident. */
    private static final int PATIENT = 18;

    private static final int PSN = 0xfffffa;

    public final Device device;
    public final CompletionQueue sent;
    public final CompletionQueue received;
    public final MemoryRegion memory;
    public final QueuePair queuePair;
    public final SendRequests sends;

    /** Takes over the device. */
    public End(Device device, Transport transport, QueuePairFactory factory) {
        this.device = device;
        sent = device.createCompletionQueue(16 * DEPTH);
        received = device.createCompletionQueue(16 * DEPTH);
        memory = device.allocate(BYTES, ALL);
        queuePair = factory.create(device, spec(transport, sent, received));
        sends = queuePair.newSendRequests(1);
    }

    public End(String device, Transport transport) {
        this(Devices.open(device), transport, Device::createQueuePair);
    }

    /** Makes a queue pair from the usual specification, which it may change. */
    public interface QueuePairFactory {
        QueuePair create(Device device, QueuePairSpec usual);
    }

    public static QueuePairSpec spec(
            Transport transport, CompletionQueue sent, CompletionQueue received) {
        return QueuePairSpec.of(transport, sent, received, DEPTH, DEPTH)
                .withPieces(4)
                .withInlineBytes(64)
                .withRemoteAccess(transport == UD ? Set.of() : REMOTE);
    }

    /** The way to a device from another opening of it. */
    public static Route routeTo(Device device) {
        PortInfo port = device.port(1);
        if (!port.needsGid()) {
            return Route.to(1, port.lid(), null, 0);
        }
        List<GidEntry> table = device.gids(1);
        GidEntry entry =
                table.stream().filter(e -> e.gid().isIpv4()).findFirst().orElse(table.getFirst());
        return Route.to(1, port.lid(), entry.gid(), entry.index());
    }

    public static Peering peering(Route route, int queuePair) {
        return peering(route, queuePair, PATIENT);
    }

    static Peering peering(Route route, int queuePair, int ackTimeout) {
        return new Peering(route, queuePair, PSN, PSN, 1024, 4, 4, 12, ackTimeout, 7);
    }

    public Peering peering() {
        return peering(routeTo(device), queuePair.number());
    }

    public void connectWith(End peer) {
        queuePair.connect(peer.peering());
        peer.queuePair.connect(peering());
        if (queuePair.spec().transport() == UD) {
            sends.destination(0, destinationOf(peer));
            peer.sends.destination(0, peer.destinationOf(this));
        }
    }

    public Destination destinationOf(End peer) {
        return new Destination(
                device.createAddressHandle(routeTo(peer.device)),
                peer.queuePair.number(),
                peer.queuePair.spec().queueKey());
    }

    /** Posts a signalled request for the first bytes of the memory. */
    public void post(long id, Opcode opcode, int length) {
        prepare(id, opcode, length).post(0, 1);
    }

    SendRequests prepare(long id, Opcode opcode, int length) {
        sends.id(0, id);
        sends.opcode(0, opcode);
        sends.flags(0, true, false);
        sends.buffer(0, memory, 0, length);
        sends.pieceCount(0, length == 0 ? 0 : 1);
        return sends;
    }

    /** Aims the next one-sided request. */
    public void aimAt(MemoryRegion target, long offset) {
        sends.remote(0, target.remoteAddress() + offset, target.remoteKey());
    }

    public void receive(long id, long offset, int length) {
        receive(queuePair, id, memory, offset, length);
    }

    static void receive(ReceiveQueue queue, long id, MemoryRegion into, long offset, int length) {
        Requests requests = queue.newReceiveRequests(1);
        requests.id(0, id);
        requests.buffer(0, into, offset, length);
        requests.post(0, 1);
    }

    /** Fills the start of the memory with bytes that differ at each call, and returns them. */
    public byte[] fill(int length) {
        return fill(memory, length);
    }

    static byte[] fill(MemoryRegion region, int length) {
        var bytes = new byte[length];
        new Random(region.segment().get(JAVA_LONG, 0) + length).nextBytes(bytes);
        region.segment().copyFrom(MemorySegment.ofArray(bytes));
        return bytes;
    }

    public byte[] bytes(long offset, int length) {
        return bytes(memory, offset, length);
    }

    static byte[] bytes(MemoryRegion region, long offset, int length) {
        return region.segment().asSlice(offset, length).toArray(JAVA_BYTE);
    }

    /** Sends a message to the peer, and checks that it arrives. */
    public void expectToReach(End peer) {
        int header = queuePair.spec().transport() == UD ? GRH_BYTES : 0;
        byte[] message = fill(100);
        peer.receive(71, 0, header + message.length);
        post(72, Opcode.SEND, message.length);
        Polled.from(sent).expect(72, SUCCESS);
        Polled.from(peer.received).expect(71, SUCCESS);
        assertThat(peer.bytes(header, message.length)).isEqualTo(message);
    }

    @Override
    public void close() {
        device.close();
    }
}
