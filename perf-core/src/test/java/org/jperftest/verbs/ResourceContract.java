package org.jperftest.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.jperftest.verbs.CompletionStatus.SUCCESS;
import static org.jperftest.verbs.Transport.RC;
import static org.jperftest.verbs.Transport.UD;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a device says about itself, and the life of the things made on it. */
abstract class ResourceContract extends ContractPart {
    ResourceContract(Subject subject) {
        super(subject);
    }

    @Test
    void describesItself() {
        Device device = open();
        DeviceInfo info = device.info();
        assertThat(info.name()).isEqualTo(subject.device());
        assertThat(info.software()).isNotEqualTo(subject.lacks(Subject.Gap.OWN_IDENTITY));
        assertThat(info.ports()).isPositive();
        assertThat(info.maxQueueDepth()).isGreaterThanOrEqualTo(512);
        assertThat(info.maxPieces()).isGreaterThanOrEqualTo(4);
        PortInfo port = device.port(1);
        assertThat(port.number()).isEqualTo(1);
        assertThat(port.state()).isEqualTo(PortInfo.State.ACTIVE);
        assertThat(port.activeMtu()).isIn(1024, 2048, 4096).isLessThanOrEqualTo(port.maxMtu());
        assertThat(port.maxMessageBytes()).isGreaterThanOrEqualTo(1 << 23);
        assertThat(device.gids(1)).isNotEmpty().extracting(GidEntry::gid).doesNotContain(Gid.ZERO);
        assertThat(device.gids(1)).extracting(GidEntry::index).isSorted().doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 4096, 4097})
    void allocatesZeroedAlignedMemoryOfTheExactSize(long bytes) {
        Device device = open();
        try (MemoryRegion earlier = device.allocate(bytes, End.ALL)) {
            earlier.segment().fill((byte) -1);
        }
        MemorySegment memory = device.allocate(bytes, End.ALL).segment();
        assertThat(memory.address() % 4096).isZero();
        assertThat(memory.toArray(JAVA_BYTE)).isEqualTo(new byte[(int) bytes]);
    }

    @Test
    void refusesWhatIsPastItsLimits() {
        subject.assumeNo(Subject.Gap.CONNECTING_BY_HAND);
        Device device = open();
        DeviceInfo info = device.info();
        CompletionQueue queue = device.createCompletionQueue(16);
        QueuePairSpec spec = End.spec(RC, queue, queue);
        assertRefused(() -> device.port(info.ports() + 1));
        assertRefused(() -> device.createQueuePair(spec.withPieces(info.maxPieces() + 1)));
        assertRefused(
                () ->
                        device.createQueuePair(
                                QueuePairSpec.of(RC, queue, queue, info.maxQueueDepth() + 1, 1)));
        assertRefused(() -> device.allocate(1L << 50, End.ALL));

        assertThat(device.createQueuePair(spec).spec()).isEqualTo(spec);
    }

    @Test
    void grantsLessInlineRoomRatherThanFail() {
        connect(RC, (_, spec) -> spec.withInlineBytes(1 << 16));
        int granted = far.queuePair.inlineBytes();
        assertThat(near.queuePair.inlineBytes()).isEqualTo(64);
        assertThat(granted).isBetween(1, (1 << 16) - 1);
        byte[] message = far.fill(granted);
        near.receive(1, 0, granted);
        far.prepare(2, Opcode.SEND, granted).flags(0, true, true);
        far.sends.post(0, 1);
        Polled.from(far.sent).expect(2, SUCCESS);
        Polled.from(near.received).expect(1, SUCCESS);
        assertThat(near.bytes(0, granted)).isEqualTo(message);
    }

    @Test
    void oneThreadDrivesTwoQueuePairsOfOneDevice() {
        subject.assumeNo(Subject.Gap.CONNECTING_BY_HAND);
        Device device = open();
        near = new End(device, RC, Device::createQueuePair);
        far = new End(device, RC, Device::createQueuePair);
        assertThat(near.queuePair.number()).isNotEqualTo(far.queuePair.number());
        assertThat(near.queuePair.number()).isBetween(1, 0xffffff);
        near.connectWith(far);
        near.queuePair.setMinRnrTimer(1);
        near.expectToReach(far);
        far.expectToReach(near);
    }

    @Test
    void aCompletionQueueServesManyQueuePairsInBatches() {
        subject.assumeNo(Subject.Gap.CONNECTING_BY_HAND);
        Device device = open();
        CompletionQueue queue = device.createCompletionQueue(256, 3, null);
        MemoryRegion memory = device.allocate(4096, End.ALL);
        var expected = new ArrayList<Long>();
        for (int i = 0; i < 4; i++) {
            QueuePair looped = device.createQueuePair(End.spec(RC, queue, queue));
            looped.connect(End.peering(End.routeTo(device), looped.number()));
            End.receive(looped, looped.number(), memory, 0, 8);
            SendRequests send = looped.newSendRequests(1);
            send.id(0, looped.number());
            send.flags(0, true, false);
            send.post(0, 1);
            expected.addAll(List.of((long) looped.number(), (long) looped.number()));
        }
        var all = new ArrayList<Polled>();
        Polled.await(
                "all completions",
                () -> {
                    int before = all.size();
                    assertThat(Polled.collect(queue, all) - before).isLessThanOrEqualTo(3);
                    return all.size() >= expected.size();
                });
        assertThat(all).extracting(Polled::id).containsExactlyInAnyOrderElementsOf(expected);
        all.forEach(polled -> polled.expect(polled.queuePair(), SUCCESS));
    }

    @Test
    void anyThreadMayCreateResources() {
        Device device = open();
        var keys =
                IntStream.range(0, 16)
                        .parallel()
                        .mapToObj(_ -> device.allocate(4096, End.ALL).remoteKey());
        assertThat(keys).hasSize(16).doesNotHaveDuplicates();
    }

    @Test
    void closingTwiceOrAfterTheDeviceIsHarmless() {
        connect(UD);
        AddressHandle address = near.destinationOf(far).address();
        near.receive(1, 0, 100);
        near.close();
        List.of(address, near.queuePair, near.sent, near.received, near.memory, near.device)
                .forEach(Resource::close);
        assertThatIllegalStateException().isThrownBy(near.sent::poll);
    }

    @Test
    void leavesNoDescriptorOpen() throws IOException {
        cycle();
        long before = descriptors();
        for (int i = 0; i < 3; i++) {
            cycle();
        }
        assertThat(descriptors()).isLessThan(before + 3);
    }

    private void cycle() {
        connect(RC);
        near.expectToReach(far);
        owned.close();
    }

    private static long descriptors() throws IOException {
        try (var all = Files.list(Path.of("/proc/self/fd"))) {
            return all.count();
        }
    }
}
