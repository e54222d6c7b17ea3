package org.jperftest.scatter;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.jperftest.scatter.SpyDevice.Limits;
import org.jperftest.scatter.SpyDevice.Registration;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Transport;

/** Random lists under random limits: the bytes are identical, the limits hold, nothing leaks. */
public final class ScatterTrial {
    private static final int MESSAGES = 6;
    private static final int SLOT = 64 * 1024;
    private static final int REGISTER_FROM = 5000;
    private static final List<Registration> REGISTRATIONS = List.of(Registration.values());
    private static final MemorySegment NOISE = noise();
    private static final List<Opcode> OPCODES =
            List.of(
                    Opcode.SEND,
                    Opcode.SEND_WITH_IMMEDIATE,
                    Opcode.WRITE,
                    Opcode.WRITE_WITH_IMMEDIATE,
                    Opcode.READ);

    /** The bytes that took each detour. */
    public record Detours(long bounced, long registered) {}

    private record Message(Opcode opcode, List<MemorySegment> pieces, long bytes) {}

    private final Random random;
    private final List<Message> messages = new ArrayList<>();
    private final List<Long> wanted = new ArrayList<>();
    private final List<Long> reported = new ArrayList<>();
    private final List<String> expectedArrivals = new ArrayList<>();
    private final List<String> arrivals = new ArrayList<>();

    private ScatterTrial(long seed) {
        random = new Random(seed);
    }

    /** Runs one trial with at most {@code pieces} entries in a request. */
    public static Detours run(Device device, InetAddress local, int pieces, long seed) {
        return new ScatterTrial(seed).run(device, local, pieces);
    }

    private Detours run(Device device, InetAddress local, int pieces) {
        boolean sends = random.nextBoolean(); // A send must fit the pool and the message limit.
        var limits =
                new Limits(
                        pieces,
                        random.nextInt(1, Math.min(pieces, device.info().maxReadPieces()) + 1),
                        sends ? SLOT : random.nextInt(2000, SLOT),
                        REGISTRATIONS.get(random.nextInt(REGISTRATIONS.size())));
        var spy = new SpyDevice(device, limits);
        long bounceBytes = sends ? random.nextInt(SLOT, 2 * SLOT) : random.nextInt(2000, SLOT);
        Detours detours;
        try (var arena = Arena.ofConfined();
                var memory = device.allocate(MESSAGES * SLOT, Set.of(Access.LOCAL_WRITE));
                var wire =
                        new Wire(
                                device,
                                local,
                                Transport.RC,
                                random.nextInt(1, 50),
                                pieces,
                                MESSAGES * SLOT);
                var poster =
                        new ScatterPoster(
                                spy.device(), spy.watch(wire.near), bounceBytes, REGISTER_FROM)) {
            for (int i = 0; i < MESSAGES; i++) {
                Opcode opcode = OPCODES.get(random.nextInt(sends ? 0 : 2, OPCODES.size()));
                post(i, opcode, randomList(opcode, memory, i * (long) SLOT, arena), wire, poster);
            }
            Wire.await(
                    () ->
                            poll(wire, poster)
                                    && !poster.awaitsCompletion()
                                    && arrivals.size() >= expectedArrivals.size());
            assertThat(spy.open).as("only the bounce pool is left").hasSize(1);
            assertDelivered(wire.farMemory.segment());
            detours = new Detours(poster.bouncedBytes(), poster.registeredBytes());
        }
        assertThat(spy.open).isEmpty();
        return detours;
    }

    private ScatterList randomList(Opcode opcode, MemoryRegion memory, long slot, Arena arena) {
        var list = new ScatterList();
        var pieces = new ArrayList<MemorySegment>();
        for (int left = random.nextInt(random.nextBoolean() ? 5 : 60); left > 0; left--) {
            int longest = random.nextInt(6) == 0 ? 20_000 : 40;
            long length = Math.min(random.nextInt(longest), SLOT - list.bytes());
            long offset = slot + SLOT - list.bytes() - length; // Backwards, so order matters.
            MemorySegment piece =
                    switch (random.nextInt(4)) {
                        case 0 -> MemorySegment.ofArray(new byte[(int) length]);
                        case 1 -> arena.allocate(length, random.nextBoolean() ? 1 : 4096);
                        default -> null;
                    };
            if (piece == null) {
                piece = memory.segment().asSlice(offset, length);
                list.add(memory, offset, length);
            } else {
                list.add(piece);
            }
            pieces.add(fill(piece));
        }
        messages.add(new Message(opcode, pieces, list.bytes()));
        return list;
    }

    private void post(int index, Opcode opcode, ScatterList list, Wire wire, ScatterPoster poster) {
        long slot = index * (long) SLOT;
        boolean immediate =
                opcode == Opcode.SEND_WITH_IMMEDIATE || opcode == Opcode.WRITE_WITH_IMMEDIATE;
        if (opcode == Opcode.READ) {
            fill(wire.farMemory.segment().asSlice(slot, list.bytes()));
        } else if (opcode != Opcode.WRITE) {
            wire.expect(slot, SLOT);
            expectedArrivals.add(
                    arrival(Needs.isSend(opcode) ? list.bytes() : -1, immediate ? index : -1));
        }
        boolean signalled = index == MESSAGES - 1 || random.nextBoolean();
        if (signalled) {
            wanted.add((long) index);
        }
        poster.immediate(index);
        poster.remote(wire.farMemory.remoteAddress() + slot, wire.farMemory.remoteKey());
        Wire.await(() -> poster.post(opcode, list, index, signalled) || !poll(wire, poster));
        list.clear();
    }

    private boolean poll(Wire wire, ScatterPoster poster) {
        for (int i = 0, count = wire.sent.poll(); i < count; i++) {
            wire.sent.requireSuccess(i);
            if (poster.completed()) {
                reported.add(wire.sent.id(i));
            }
        }
        var received = wire.received;
        for (int i = 0, count = received.poll(); i < count; i++) {
            received.requireSuccess(i);
            arrivals.add(
                    arrival(
                            received.announcesWrite(i) ? -1 : received.byteCount(i),
                            received.hasImmediate(i) ? received.immediate(i) : -1));
        }
        return true;
    }

    private void assertDelivered(MemorySegment far) {
        assertThat(reported).isEqualTo(wanted);
        assertThat(arrivals).isEqualTo(expectedArrivals);
        for (int i = 0; i < MESSAGES; i++) {
            Message message = messages.get(i);
            var gathered = MemorySegment.ofArray(new byte[SLOT]);
            long at = 0;
            for (MemorySegment piece : message.pieces()) {
                gathered.asSlice(at).copyFrom(piece);
                at += piece.byteSize();
            }
            assertThat(far.asSlice(i * (long) SLOT, SLOT).mismatch(gathered))
                    .as(
                            "first wrong byte of message %d, a %s of %d",
                            i, message.opcode(), message.bytes())
                    .isEqualTo(-1);
        }
    }

    private static String arrival(long sentBytes, int immediate) {
        return sentBytes + " bytes, immediate " + immediate;
    }

    private MemorySegment fill(MemorySegment memory) {
        return memory.copyFrom(NOISE.asSlice(random.nextInt(SLOT), memory.byteSize()));
    }

    private static MemorySegment noise() {
        var bytes = new byte[2 * SLOT];
        new Random(0).nextBytes(bytes);
        return MemorySegment.ofArray(bytes);
    }
}
