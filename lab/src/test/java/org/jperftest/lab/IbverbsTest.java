package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.jperftest.lab.harness.Lab;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Capability;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Peering;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.SendRequests;
import org.jperftest.verbs.Transport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is particular to libibverbs. The contract suite covers the rest. */
class IbverbsTest {
    private final Device device = Devices.open(Lab.device());
    private final CompletionQueue completions = device.createCompletionQueue(16);

    @AfterEach
    void close() {
        device.close();
    }

    private QueuePair create(Transport transport) {
        return device.createQueuePair(
                QueuePairSpec.of(transport, completions, completions, 4, 4)
                        .withInlineBytes(100_000)
                        .withRemoteAccess(Set.of(Access.REMOTE_WRITE)));
    }

    private Route toSelf() {
        return Route.to(1, device.port(1).lid(), Lab.inGuest() ? gid(Lab.address()) : null, 1);
    }

    private static Gid gid(String address) {
        return Gid.of(InetAddress.ofLiteral(address));
    }

    private static QueuePair connect(QueuePair queuePair, Route route) {
        queuePair.connect(new Peering(route, queuePair.number(), 0, 0, 1024, 1, 1, 1, 14, 7));
        return queuePair;
    }

    @Test
    @Tag("simnic")
    @Tag("rxe")
    void tellsTheTruthAboutItself() {
        assertThat(device.info().software()).isTrue();
        assertThat(device.supports(Capability.EVENTS)).isEqualTo(Lab.inGuest());
        assertThat(device.supports(Capability.SHARED_RECEIVE_QUEUE)).isEqualTo(Lab.inGuest());
        assertThat(device.supports(Capability.PINS_MEMORY)).isEqualTo(Lab.inGuest());
        assertThat(create(Transport.RC).inlineBytes()).isEqualTo(Lab.inGuest() ? 512 : 256);
    }

    @Test
    @Tag("simnic")
    @Tag("rxe")
    void neverLetsTheProviderFollowADeadPointer() {
        SendRequests inline = connect(create(Transport.RC), toSelf()).newSendRequests(1);
        inline.flags(0, true, true);
        try (MemoryRegion region = device.allocate(64, Set.of())) {
            inline.buffer(0, region, 0, 64);
        }
        assertThatIllegalStateException().isThrownBy(() -> inline.post(0, 1));
        try (var arena = Arena.ofConfined()) {
            MemoryRegion region = device.register(arena.allocate(4096, 4096), Set.of());
            inline.buffer(0, region, 0, 64);
            region.close();
        }
        assertThatIllegalStateException().isThrownBy(() -> inline.post(0, 1));

        SendRequests datagram = connect(create(Transport.UD), toSelf()).newSendRequests(1);
        assertThatIllegalStateException().isThrownBy(() -> datagram.post(0, 1));
        assertThatIllegalStateException().isThrownBy(() -> datagram.remote(0, 8, 1));
        try (var address = device.createAddressHandle(toSelf())) {
            datagram.destination(0, new Destination(address, 1, 1));
        }
        assertThatIllegalStateException().isThrownBy(() -> datagram.post(0, 1));
    }

    @Test
    @Tag("simnic")
    void postingAndPollingAllocateNothing() {
        MemoryRegion region = device.allocate(4096, Set.of(Access.REMOTE_WRITE));
        SendRequests writes = connect(create(Transport.RC), toSelf()).newSendRequests(1);
        writes.opcode(0, Opcode.WRITE);
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        for (int lap = 0; lap < 5; lap++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 20_000; i++) {
                writes.buffer(0, region, 0, 64);
                writes.remote(0, region.remoteAddress() + 64, region.remoteKey());
                writes.flags(0, true, i % 2 == 0);
                writes.post(0, 1);
                completions.requireSuccess(completions.poll() - 1);
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        assertThat(least).isZero();
    }

    @Test
    @Tag("rxe")
    void aLargeRegionGetsTransparentHugePages() throws Exception {
        Path mode = Path.of("/sys/kernel/mm/transparent_hugepage/enabled");
        String before = Files.readString(mode).replaceAll("(?s).*\\[(\\w+)].*", "$1");
        Files.writeString(mode, "madvise");
        try (MemoryRegion region = device.allocate((4 << 20) + 100, Set.of(Access.LOCAL_WRITE))) {
            assertThat(region.segment().byteSize()).isEqualTo((4 << 20) + 100);
            String maps = Files.readString(Path.of("/proc/self/smaps"));
            String own =
                    maps.substring(maps.indexOf("\n%x-".formatted(region.segment().address())));
            assertThat(
                            own.lines()
                                    .filter(line -> line.startsWith("AnonHugePages:"))
                                    .findFirst()
                                    .orElseThrow())
                    .endsWith(" 4096 kB");
        } finally {
            Files.writeString(mode, before);
        }
    }

    @Test
    @Tag("rxe")
    void readsTheKernelsAsynchronousEvents() {
        var events = device.watchAsyncEvents();
        CompletionQueue tiny = device.createCompletionQueue(1);
        QueuePair queuePair =
                connect(
                        device.createQueuePair(
                                QueuePairSpec.of(Transport.RC, tiny, tiny, 16, 1)
                                        .withRemoteAccess(Set.of(Access.REMOTE_WRITE))),
                        toSelf());
        SendRequests writes = queuePair.newSendRequests(1);
        writes.opcode(0, Opcode.WRITE);
        writes.flags(0, true, false);
        for (int i = 0; i < 16; i++) {
            writes.post(0, 1);
        }
        Lab.await("an event", () -> !events.get().isEmpty());
        assertThat(events.get().getFirst().cause())
                .isEqualTo("A completion queue on rxe0 overran (IBV_EVENT_CQ_ERR).");
    }

    @ParameterizedTest
    @Tag("rxe")
    @CsvSource({
        "192.0.2.1, 9, 'GID entry 9 is empty'",
        "192.0.2.1, 2, another address family",
        "2001:db8:7::7, 2, does not answer the local GID 2001:db8:"
    })
    void explainsAPeerThatCannotBeReached(String peer, int index, String cause) {
        assertThatThrownBy(() -> connect(create(Transport.RC), Route.to(1, 0, gid(peer), index)))
                .hasMessageContainingAll("ibv_modify_qp", cause, "1 (192.0.2.1, ROCE_V2)");
    }

    @Test
    @Tag("rxe")
    void usesHugePagesOnceTheyAreReserved() throws Exception {
        Path reserved = Path.of("/proc/sys/vm/nr_hugepages");
        String before = Files.readString(reserved);
        try {
            Files.writeString(reserved, "0");
            assertThatThrownBy(() -> device.allocateHugePages(100, Set.of()))
                    .hasMessageContainingAll("1 huge pages", "vm.nr_hugepages");
            Files.writeString(reserved, "1");
            for (int again = 0; again < 2; again++) {
                try (var region = device.allocateHugePages(100, Set.of(Access.LOCAL_WRITE))) {
                    assertThat(region.segment().byteSize()).isEqualTo(100);
                    assertThat(region.segment().address() % (2 << 20)).isZero();
                }
            }
        } finally {
            Files.writeString(reserved, before);
        }
    }
}
