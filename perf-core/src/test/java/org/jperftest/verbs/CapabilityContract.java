package org.jperftest.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.verbs.CompletionStatus.SUCCESS;
import static org.jperftest.verbs.Transport.RC;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What only some devices do: it works if they say so, and is refused clearly if not. */
abstract class CapabilityContract extends ContractPart {
    private static final int LONG_WAIT = (int) Polled.DEADLINE.toMillis();
    private static final int SHORT_WAIT = 30;

    CapabilityContract(Subject subject) {
        super(subject);
    }

    private Device openWith(Capability capability) {
        Device device = open();
        return device.supports(capability)
                ? device
                : abort(subject.device() + " lacks " + capability);
    }

    @Test
    void whatIsNotSupportedIsRefused() {
        Device device = open();
        Map<Capability, Runnable> uses =
                Map.of(
                        Capability.EVENTS,
                        device::createCompletionChannel,
                        Capability.ON_DEMAND_PAGING,
                        () -> device.allocate(4096, Set.of(Access.ON_DEMAND)),
                        Capability.SHARED_RECEIVE_QUEUE,
                        () -> device.createSharedReceiveQueue(4),
                        Capability.HUGE_PAGES,
                        () -> device.allocateHugePages(4096, End.ALL),
                        Capability.REGISTER_MEMORY,
                        () -> device.register(Arena.ofAuto().allocate(8), End.ALL));
        var missing = uses.keySet().stream().filter(c -> !device.supports(c)).toList();
        assumeFalse(missing.isEmpty(), subject.device() + " supports everything");
        missing.forEach(capability -> assertRefused(uses.get(capability)));
    }

    @Test
    void armingRaisesOneEventAtTheNextCompletion() {
        Device device = openWith(Capability.EVENTS);
        CompletionChannel channel = device.createCompletionChannel();
        CompletionQueue queue = device.createCompletionQueue(64, 1, channel);
        connectReportingTo(device, queue);
        far.receive(1, 0, 8);
        far.receive(2, 0, 8);
        far.receive(3, 0, 8);
        queue.arm();
        assertThat(channel.await(SHORT_WAIT)).isFalse();

        var woken = CompletableFuture.supplyAsync(() -> channel.await(LONG_WAIT));
        near.post(4, Opcode.SEND, 8);
        assertThat(woken.join()).isTrue();
        Polled.from(queue).expect(1, SUCCESS);

        near.post(5, Opcode.SEND, 8);
        Polled.from(queue).expect(2, SUCCESS);
        assertThat(channel.await(SHORT_WAIT)).as("an event without arming").isFalse();

        queue.arm();
        near.post(6, Opcode.SEND, 8);
        Polled.from(queue).expect(3, SUCCESS);
        assertThat(channel.await(LONG_WAIT)).as("the event of a polled completion").isTrue();
    }

    @Test
    void aSenderSleepsUntilASlowReceiverIsReady() {
        Device device = openWith(Capability.EVENTS);
        CompletionChannel channel = device.createCompletionChannel();
        CompletionQueue queue = device.createCompletionQueue(64, 1, channel);
        connectReportingTo(device, queue);
        queue.arm();
        far.post(1, Opcode.SEND, 8);
        assertThat(channel.await(SHORT_WAIT)).isFalse();
        near.receive(2, 0, 8);
        assertThat(channel.await(LONG_WAIT)).isTrue();
        Polled.from(queue).expect(1, SUCCESS);

        // An event that nobody collects must not block the closing.
        queue.arm();
        near.post(3, Opcode.SEND, 8);
        far.receive(4, 0, 8);
        Polled.from(queue).expect(4, SUCCESS);
        device.close();
        assertThatIllegalStateException().isThrownBy(() -> channel.await(0));
    }

    private void connectReportingTo(Device device, CompletionQueue queue) {
        near = end(RC);
        far = new End(device, RC, (_, _) -> device.createQueuePair(End.spec(RC, queue, queue)));
        near.connectWith(far);
    }

    @Test
    void aSharedReceiveQueueServesSeveralQueuePairs() {
        Device device = openWith(Capability.SHARED_RECEIVE_QUEUE);
        SharedReceiveQueue shared = device.createSharedReceiveQueue(8);
        MemoryRegion pool = device.allocate(4096, End.ALL);
        End.receive(shared, 0, pool, 0, 100);
        End.receive(shared, 1, pool, 100, 100);
        for (int i = 0; i < 2; i++) {
            near = end(RC);
            far =
                    new End(
                            device,
                            RC,
                            (_, spec) -> device.createQueuePair(spec.withSharedReceives(shared)));
            near.connectWith(far);
            byte[] message = near.fill(50 + i);
            near.post(9, Opcode.SEND, message.length);
            assertThat(Polled.from(far.received).expect(i, SUCCESS).queuePair())
                    .isEqualTo(far.queuePair.number());
            assertThat(End.bytes(pool, 100L * i, message.length)).isEqualTo(message);
        }
    }

    @Test
    void aCallersMemoryIsReachedInPlaceAndOutlivesItsRegion() {
        openWith(Capability.REGISTER_MEMORY);
        connect(RC);
        try (var arena = Arena.ofShared()) {
            MemorySegment own = arena.allocate(8192, 4096);
            byte[] message = near.fill(100);
            try (MemoryRegion region = far.device.register(own, End.ALL)) {
                expectWriteTo(region, 100);
            }
            assertThat(own.asSlice(0, 100).toArray(JAVA_BYTE)).isEqualTo(message);
        }
        assertThatThrownBy(() -> far.device.register(MemorySegment.ofArray(new byte[8]), End.ALL))
                .isInstanceOfAny(IllegalArgumentException.class, VerbsException.class);
    }

    @Test
    void hugePagesCarryData() {
        openWith(Capability.HUGE_PAGES);
        connect(RC);
        MemoryRegion region;
        try {
            region = far.device.allocateHugePages(4096, End.ALL);
        } catch (VerbsException e) {
            assertThat(e).hasMessageContaining("huge");
            region = abort("the host has no huge pages free");
        }
        byte[] message = near.fill(100);
        expectWriteTo(region, 100);
        assertThat(End.bytes(region, 0, 100)).isEqualTo(message);
    }

    private void expectWriteTo(MemoryRegion region, int length) {
        far.receive(1, 0, 1);
        near.aimAt(region, 0);
        near.post(2, Opcode.WRITE, length);
        Polled.from(near.sent).expect(2, SUCCESS);
        near.post(3, Opcode.SEND, 0);
        Polled.from(near.sent).expect(3, SUCCESS);
        Polled.from(far.received).expect(1, SUCCESS);
    }

    @Test
    void aQueuePairWorksInAThreadDomainOrInWhatStandsForOne() {
        connect(RC, (device, usual) -> usual.inThreadDomain(device.createThreadDomain()));
        near.expectToReach(far);
        far.expectToReach(near);
    }
}
