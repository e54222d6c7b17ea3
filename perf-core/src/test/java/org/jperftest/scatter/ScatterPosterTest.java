package org.jperftest.scatter;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.jperftest.scatter.SpyDevice.Limits;
import org.jperftest.scatter.SpyDevice.Registration;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ScatterPosterTest {
    private static final InetAddress LOCAL = InetAddress.getLoopbackAddress();

    @Property(seed = "7", tries = 200)
    void anyListArrivesWholeWithinAnyLimit(
            @ForAll @IntRange(min = 1, max = 8) int limit, @ForAll long seed) {
        try (var device = open()) {
            ScatterTrial.run(device, LOCAL, Math.min(limit, device.info().maxPieces()), seed);
        }
    }

    @Test
    void aDatagramBouncesOnlyItsSmallPieces() {
        try (var device = open();
                var memory = device.allocate(1000, Set.of());
                var wire = new Wire(device, LOCAL, Transport.UD, 4, 2, 4096);
                var address = device.createAddressHandle(wire.route);
                var poster = new ScatterPoster(device, wire.near, 64)) {
            memory.segment().fill((byte) 3);
            var list =
                    new ScatterList()
                            .add(MemorySegment.ofArray(new byte[] {1, 2}))
                            .add(memory, 0, 5)
                            .add(memory, 5, 900);
            wire.expect(0, 4096);
            poster.destination(
                    new Destination(address, wire.far.number(), QueuePairSpec.DEFAULT_QUEUE_KEY));
            poster.immediate(42);

            assertThat(poster.post(Opcode.SEND_WITH_IMMEDIATE, list, 1, true)).isTrue();

            Wire.await(() -> wire.sent.poll() == 1);
            Wire.await(() -> wire.received.poll() == 1);
            assertThat(poster.bouncedBytes()).isEqualTo(7);
            assertThat(wire.received.immediate(0)).isEqualTo(42);
            assertThat(
                            wire.farMemory
                                    .segment()
                                    .asSlice(Transport.GRH_BYTES, 908)
                                    .toArray(JAVA_BYTE))
                    .startsWith(1, 2, 3)
                    .endsWith(3, 0);
        }
    }

    @Test
    void aSendThatCanNeverFitIsRefused() {
        try (var device = open();
                var wire = new Wire(device, LOCAL, Transport.UD, 4, 1, 4096);
                var poster = new ScatterPoster(device, wire.near, 64)) {
            assertThatThrownBy(() -> poster.post(Opcode.SEND, heap(65), 0, true))
                    .isInstanceOf(VerbsException.class)
                    .hasMessageContaining("needs 65 bytes of bounce memory, and the pool has 64");
            assertThatThrownBy(() -> poster.post(Opcode.SEND, heap(5000), 0, true))
                    .hasMessageContaining("past this queue pair's limit");
            assertThat(poster.awaitsCompletion()).isFalse();
        }
    }

    @Test
    void aLargePieceIsRegisteredAndClosingReleasesIt() {
        try (var device = open();
                var arena = Arena.ofConfined();
                var wire = new Wire(device, LOCAL, Transport.RC, 4, 1, 1 << 20)) {
            var spy = new SpyDevice(device, new Limits(1, 1, 1 << 20, Registration.WORKS));
            try (var poster = new ScatterPoster(spy.device(), spy.watch(wire.near), 0)) {
                wire.expect(0, 1 << 20);
                poster.post(
                        Opcode.SEND,
                        new ScatterList().add(arena.allocate(1 << 20, 4096)),
                        0,
                        false);
                assertThat(poster.registeredBytes()).isEqualTo(1 << 20);
                assertThat(spy.open).hasSize(1);
            }
            assertThat(spy.open).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SEND", "WRITE", "READ"})
    void registeredPiecesFitTheirStatedNeedsAndAllocateNothing(Opcode opcode) {
        try (var device = open()) {
            int pieces = 2 * device.info().maxPieces() + 1;
            Needs needs = Needs.of(device.info(), opcode, pieces, pieces);
            try (var memory = device.allocate(pieces, Set.of(Access.LOCAL_WRITE));
                    var wire =
                            new Wire(
                                    device,
                                    LOCAL,
                                    Transport.RC,
                                    needs.requests(),
                                    needs.piecesPerRequest(),
                                    4096);
                    var poster = new ScatterPoster(device, wire.near, needs.bounceBytes())) {
                poster.remote(wire.farMemory.remoteAddress(), wire.farMemory.remoteKey());
                var list = new ScatterList();
                var thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
                long leastAllocated = Long.MAX_VALUE;
                for (int round = 0; round < 20_000 && leastAllocated > 0; round++) {
                    if (opcode == Opcode.SEND) {
                        wire.expect(0, 4096);
                    }
                    long before = thread.getCurrentThreadAllocatedBytes();
                    list.clear();
                    for (int i = 0; i < pieces; i++) {
                        list.add(memory, i, 1);
                    }
                    boolean taken = poster.post(opcode, list, round, true);
                    while (poster.awaitsCompletion()) {
                        for (int i = 0, count = wire.sent.poll(); i < count; i++) {
                            wire.sent.requireSuccess(i);
                            poster.completed();
                        }
                        wire.received.poll();
                    }
                    leastAllocated =
                            Math.min(
                                    leastAllocated,
                                    thread.getCurrentThreadAllocatedBytes() - before);
                    assertThat(taken).isTrue();
                }
                assertThat(leastAllocated).isZero();
            }
        }
    }

    private static ScatterList heap(int bytes) {
        return new ScatterList().add(MemorySegment.ofArray(new byte[bytes]));
    }

    private static Device open() {
        return Devices.open(Devices.SHARED_MEMORY);
    }
}
