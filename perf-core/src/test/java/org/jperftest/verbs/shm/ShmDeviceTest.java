package org.jperftest.verbs.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.verbs.CompletionStatus.REM_ACCESS_ERR;
import static org.jperftest.verbs.CompletionStatus.RETRY_EXC_ERR;
import static org.jperftest.verbs.CompletionStatus.SUCCESS;
import static org.jperftest.verbs.Transport.GRH_BYTES;
import static org.jperftest.verbs.Transport.RC;
import static org.jperftest.verbs.Transport.UD;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.End;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Polled;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Requests;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What shm0 promises beyond the contract. */
class ShmDeviceTest {
    private final CloseStack owned = new CloseStack();

    private End end(Transport transport) {
        return owned.push(new End(Devices.SHARED_MEMORY, transport));
    }

    @AfterEach
    void closeAll() {
        owned.close();
    }

    @Test
    void manyCyclesLeaveNoMappingOrThread() throws IOException {
        long mappings = mappings();
        long threads = progressThreads();
        for (int i = 0; i < 50; i++) {
            End near = end(RC);
            End far = end(RC);
            near.connectWith(far);
            near.expectToReach(far);
            assertThat(progressThreads()).isGreaterThanOrEqualTo(2);
            owned.close();
        }
        assertThat(mappings()).isLessThanOrEqualTo(mappings);
        assertThat(progressThreads()).isLessThanOrEqualTo(threads);
    }

    @Test
    void manyThreadsShareOneDeviceAndLeaveNothingBehind() throws IOException {
        Device device = owned.push(Devices.open(Devices.SHARED_MEMORY));
        long mappings = mappings();
        IntStream.range(0, 6)
                .mapToObj(
                        thread ->
                                CompletableFuture.runAsync(
                                        () -> {
                                            for (int round = 0; round < 40; round++) {
                                                sendToItself(device, thread * 1000L + round);
                                            }
                                        },
                                        task -> Thread.ofPlatform().start(task)))
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(mappings()).isLessThanOrEqualTo(mappings);
    }

    private static void sendToItself(Device device, long word) {
        try (var memory = device.allocate(16, Set.of(Access.LOCAL_WRITE));
                var completions = device.createCompletionQueue(2);
                var looped =
                        device.createQueuePair(
                                QueuePairSpec.of(RC, completions, completions, 1, 1))) {
            looped.connect(End.peering(End.routeTo(device), looped.number()));
            memory.segment().set(JAVA_LONG, 0, word);
            Requests receive = looped.newReceiveRequests(1);
            receive.buffer(0, memory, 8, 8);
            receive.post(0, 1);
            var send = looped.newSendRequests(1);
            send.buffer(0, memory, 0, 8);
            send.flags(0, true, false);
            send.post(0, 1);
            assertThat(Polled.from(completions, 2)).allMatch(polled -> polled.status() == SUCCESS);
            assertThat(memory.segment().get(JAVA_LONG, 8)).isEqualTo(word);
        }
    }

    @Test
    void refusesMoreThanTheHostsMemoryBeforeFillingAnyOfIt(@TempDir Path disk) throws IOException {
        String total = Files.readAllLines(Path.of("/proc/meminfo")).getFirst();
        long hostBytes = 1024 * Long.parseLong(total.replaceAll("\\D", ""));
        assertThatThrownBy(
                        () ->
                                SharedFile.create(
                                        List.of(disk),
                                        Mapping.Kind.REGION,
                                        hostBytes + 1,
                                        0,
                                        Set.of()))
                .isInstanceOf(VerbsException.class)
                .hasMessageContaining("ask for less")
                .hasMessageNotContaining("Exception");
    }

    private static long mappings() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("jperftest-shm0"))
                .count();
    }

    private static long progressThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("shm0"))
                .count();
    }

    @Test
    void connectsAThousandQueuePairsAndFillsTheDeepestQueue() {
        End end = end(RC);
        var all = new ArrayList<QueuePair>();
        for (int i = 0; i < 1024; i++) {
            int depth = i == 0 ? Limits.DEPTH : 1;
            QueuePair looped =
                    end.device.createQueuePair(
                            QueuePairSpec.of(RC, end.sent, end.received, depth, depth));
            looped.connect(End.peering(End.routeTo(end.device), looped.number()));
            looped.newSendRequests(depth).post(0, depth);
            looped.newReceiveRequests(depth).post(0, depth);
            all.add(looped);
        }
        assertThat(Polled.from(end.received, Limits.DEPTH + 1023).stream().map(Polled::queuePair))
                .containsAll(all.stream().map(QueuePair::number).toList());
    }

    @ParameterizedTest
    @EnumSource
    void postingAndPollingAllocateNothing(Transport transport) {
        End near = end(transport);
        End far = end(transport);
        near.connectWith(far);
        near.expectToReach(far);
        if (transport != UD) {
            near.aimAt(far.memory, 0);
        }
        Requests receive = far.queuePair.newReceiveRequests(1);
        receive.buffer(0, far.memory, 0, 1000);
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        int messages = 10_000;
        // The first laps link the memory accesses.
        long least = Long.MAX_VALUE;
        for (int lap = 0; lap < 5; lap++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            int completions = 0;
            for (int i = 0; i < messages; i++) {
                receive.post(0, 1);
                boolean write = transport != UD && i % 2 == 0;
                near.post(i, write ? Opcode.WRITE_WITH_IMMEDIATE : Opcode.SEND, 64);
                completions += near.sent.poll() + far.received.poll();
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            assertThat(completions).isEqualTo(2 * messages);
        }
        assertThat(least).isLessThan(messages);
    }

    @Test
    void aWaitingSendMovesThoughItsPosterNeverPolls() {
        End near = end(RC);
        End far = end(RC);
        near.connectWith(far);
        near.post(1, Opcode.SEND, 8);
        far.receive(2, 0, 8);
        Polled.from(far.received).expect(2, SUCCESS);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPeerThatClosesDuringACopyOnlyFailsTheRequest(boolean wholeDevice) {
        int size = 1 << 20;
        for (int round = 0; round < 10; round++) {
            End near = end(RC);
            End far = end(RC);
            near.connectWith(far);
            MemoryRegion target = far.device.allocate(size, End.ALL);
            near.aimAt(target, 0);
            near.post(1, round % 2 == 0 ? Opcode.WRITE : Opcode.READ, 8);
            near.sends.buffer(0, near.device.allocate(size, End.ALL), 0, size);
            var closing = CompletableFuture.runAsync(wholeDevice ? far::close : target::close);
            Polled last = Polled.from(near.sent);
            while (last.status() == SUCCESS) {
                near.sends.post(0, 1);
                last = Polled.from(near.sent);
            }
            last.expect(1, REM_ACCESS_ERR, RETRY_EXC_ERR);
            closing.join();
            owned.close();
        }
    }

    @Test
    void racingSendersNeverShareAReceive() {
        End receiver = end(UD);
        receiver.queuePair.connect(receiver.peering());
        var stop = new AtomicBoolean();
        var senders = new ArrayList<CompletableFuture<Void>>();
        for (int i = 0; i < 3; i++) {
            End sender = end(UD);
            sender.queuePair.connect(receiver.peering());
            sender.sends.destination(0, sender.destinationOf(receiver));
            senders.add(
                    CompletableFuture.runAsync(
                            () -> flood(sender, stop), task -> new Thread(task).start()));
        }
        try {
            for (int lap = 0; lap < 200; lap++) {
                for (int i = 0; i < End.DEPTH; i++) {
                    receiver.receive(i, 1024L * i, 1024);
                }
                for (Polled polled : Polled.from(receiver.received, End.DEPTH)) {
                    assertThat(receiver.bytes(1024 * polled.id() + GRH_BYTES, 900))
                            .containsOnly((byte) polled.source());
                }
            }
        } finally {
            stop.set(true);
            senders.forEach(CompletableFuture::join);
        }
    }

    private static void flood(End sender, AtomicBoolean stop) {
        sender.memory.segment().fill((byte) sender.queuePair.number());
        while (!stop.get()) {
            sender.post(0, Opcode.SEND, 900);
            Polled.from(sender.sent).expect(0, SUCCESS);
        }
    }

    @Test
    void aDirectoryThatCannotServeIsPassedOver(@TempDir Path spare) {
        var directories = List.of(spare.resolve("absent"), spare);
        var file = SharedFile.create(directories, Mapping.Kind.REGION, 100, 0, Set.of());
        owned.push(file::close);
        assertThat(Processes.descriptor(Processes.SELF.low(), file.mapping.handle >>> 8))
                .isRegularFile();
        assertThat(spare).isEmptyDirectory();
        assertThatThrownBy(
                        () ->
                                SharedFile.create(
                                        directories, Mapping.Kind.REGION, 1L << 60, 0, Set.of()))
                .isInstanceOf(VerbsException.class)
                .hasMessageContainingAll("bytes are free", "--shm-size");
    }

    @Test
    void aPeerOutOfReachIsNamedAtOnce() {
        End end = end(RC);
        Gid self = Processes.SELF;
        int number = end.queuePair.number();
        Map<Gid, String> causes =
                Map.of(
                        new Gid(self.high() ^ 1, self.low()),
                        "another host",
                        new Gid(self.high(), 0),
                        "has ended",
                        Gid.of(InetAddress.getLoopbackAddress()),
                        "not one of shm0's");
        causes.forEach(
                (gid, cause) ->
                        assertThatThrownBy(
                                        () ->
                                                end.queuePair.connect(
                                                        End.peering(
                                                                Route.to(1, 0, gid, 0), number)))
                                .isInstanceOf(VerbsException.class)
                                .hasMessageContaining(cause));
    }

    @Test
    void aKeyNeverOpensAFileThatIsNotARegion() {
        End end = end(RC);
        var address = end.device.createAddressHandle(End.routeTo(end.device));
        PeerCache peer = ((ShmAddressHandle) address).peer;
        assertThat(peer.region(end.memory.remoteKey())).isNotNull();
        assertThat(peer.region(end.queuePair.number())).isNull();
        assertThat(peer.queuePair(end.memory.remoteKey())).isNull();
        for (int key : new int[] {0, 1, 1 << 8, 3 << 8, -1, Integer.MIN_VALUE}) {
            assertThat(peer.region(key)).isNull();
        }
    }
}
