package org.jperftest.rping;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.ByteOrder.BIG_ENDIAN;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Set;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Requests;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.SendRequests;
import org.jperftest.verbs.Transport;

/** One end's queue pair: control messages of 16 big-endian bytes, and reads and writes. */
final class PingLink implements Resource {
    private static final int MESSAGE_BYTES = 16;
    private static final long ADDRESS = 0;
    private static final long KEY = 8;
    private static final long LENGTH = 12;
    private static final ValueLayout.OfLong LONG = JAVA_LONG.withOrder(BIG_ENDIAN);
    private static final ValueLayout.OfInt INT = JAVA_INT.withOrder(BIG_ENDIAN);

    /** Of both queues. Receive buffers come first in the region, then send buffers. */
    private static final int DEPTH = 8;

    private static final int READS = 1;
    private static final int RNR_TIMER = 12;

    final Connection connection;
    final Device device;
    final Completions completions;

    private final PingSettings settings;
    private final Terminal terminal;
    final CloseStack resources;
    private final QueuePair queuePair;
    private final MemoryRegion messages;
    private final Requests receives;
    private final SendRequests sends;
    private final boolean inline;
    private long posted;
    private long consumed;

    // The fields of the latest message.
    private long address;
    private int key;
    private int length;

    /** Takes over a connection that is yet to be made or accepted. */
    PingLink(Connection connection, PingSettings settings, Terminal terminal) {
        this.connection = connection;
        this.settings = settings;
        this.terminal = terminal;
        try (var owned = new CloseStack()) {
            owned.push(connection);
            device = owned.push(connection.openDevice());
            owned.push(connection); // Again, since its queue pair must go before the device.
            completions =
                    new Completions(
                            connection, device, 2 * DEPTH, MESSAGE_BYTES, settings, terminal);
            var spec =
                    QueuePairSpec.of(
                                    Transport.RC,
                                    completions.queue,
                                    completions.queue,
                                    DEPTH,
                                    DEPTH)
                            .withInlineBytes(MESSAGE_BYTES)
                            .withRemoteAccess(Set.of(Access.REMOTE_READ, Access.REMOTE_WRITE));
            queuePair =
                    settings.unmanaged()
                            ? connection.createUnmanagedQueuePair(device, spec)
                            : connection.createQueuePair(device, spec);
            inline = queuePair.inlineBytes() >= MESSAGE_BYTES;
            messages = device.allocate(2 * DEPTH * MESSAGE_BYTES, Set.of(Access.LOCAL_WRITE));
            sends = queuePair.newSendRequests(1);
            sends.id(0, Completions.SEND);
            receives = queuePair.newReceiveRequests(DEPTH);
            postReceives();
            terminal.debug("created qp " + queuePair.number() + " on " + device.info().name());
            resources = owned.transfer();
        }
    }

    private void postReceives() {
        for (int slot = 0; slot < DEPTH; slot++) {
            receives.id(slot, Completions.RECEIVE);
            receives.buffer(slot, messages, (long) slot * MESSAGE_BYTES, MESSAGE_BYTES);
        }
        receives.post(0, DEPTH);
    }

    void connect() {
        connection.connect(READS, settings.timeout());
        established();
    }

    void accept() {
        connection.accept(READS, settings.timeout());
        established();
    }

    private void established() {
        queuePair.setMinRnrTimer(RNR_TIMER);
        terminal.debug("ESTABLISHED");
    }

    void advertise(Buffers buffers, long ping) {
        long start = buffers.region.remoteAddress() + buffers.offset(ping);
        send(start, buffers.region.remoteKey(), buffers.size);
        if (terminal.debugging) {
            terminal.print(
                    "RDMA addr %x rkey %x len %d"
                            .formatted(start, buffers.region.remoteKey(), buffers.size));
        }
    }

    void sendNote(int flags, int value) {
        send(Notes.SIGNATURE, value, device.info().software() ? flags | Notes.SOFTWARE : flags);
    }

    private void send(long address, int key, int length) {
        awaitRoom();
        long offset = (DEPTH + posted % DEPTH) * MESSAGE_BYTES;
        MemorySegment memory = messages.segment();
        memory.set(LONG, offset + ADDRESS, address);
        memory.set(INT, offset + KEY, key);
        memory.set(INT, offset + LENGTH, length);
        sends.buffer(0, messages, offset, MESSAGE_BYTES);
        post(Opcode.SEND, inline);
    }

    /** Reads or writes the peer's buffer that the latest message names, and waits for that. */
    void transfer(Opcode opcode, Buffers buffers, long ping) {
        awaitRoom();
        sends.buffer(0, buffers.region, buffers.offset(ping), buffers.size);
        sends.remote(0, address, key);
        post(opcode, false);
        awaitSent();
    }

    private void post(Opcode opcode, boolean inline) {
        sends.opcode(0, opcode);
        sends.flags(0, true, inline);
        sends.post(0, 1);
        posted++;
    }

    private void awaitRoom() {
        completions.await(posted + 1 - DEPTH, 0);
    }

    void awaitSent() {
        completions.await(posted, 0);
    }

    /** Waits for the next control message. */
    void receive() {
        completions.await(0, consumed + 1);
        int slot = (int) (consumed++ % DEPTH);
        long offset = (long) slot * MESSAGE_BYTES;
        MemorySegment memory = messages.segment();
        address = memory.get(LONG, offset + ADDRESS);
        key = memory.get(INT, offset + KEY);
        length = memory.get(INT, offset + LENGTH);
        receives.post(slot, 1);
        if (terminal.debugging && !isNote()) {
            terminal.print(
                    "Received rkey %x addr %x len %d from peer".formatted(key, address, length));
        }
    }

    boolean isNote() {
        return address == Notes.SIGNATURE;
    }

    boolean noteSays(int flag) {
        return isNote() && (length & flag) != 0;
    }

    int noteValue() {
        return key;
    }

    long advertisedLength() {
        return Integer.toUnsignedLong(length);
    }

    @Override
    public void close() {
        resources.close();
    }
}
