package org.jperftest.verbs.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.verbs.CompletionStatus.RETRY_EXC_ERR;
import static org.jperftest.verbs.CompletionStatus.SUCCESS;
import static org.jperftest.verbs.CompletionStatus.WR_FLUSH_ERR;
import static org.jperftest.verbs.Transport.RC;
import static org.jperftest.verbs.Transport.UD;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.End;
import org.jperftest.verbs.Listener;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Polled;
import org.jperftest.verbs.Transport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** shm0 between processes, and what remains when one is killed. */
class TwoProcessTest {
    private final CloseStack owned = new CloseStack();
    private Child child;
    private Connection connection;
    private End end;
    private long[] childMemory;

    private void acceptChild(Transport transport) throws IOException {
        var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        Listener listener = owned.push(Devices.sharedMemoryCm().listen(loopback, transport));
        child = owned.push(new Child(listener.address().getPort(), transport));
        connection = owned.push(listener.next(Polled.DEADLINE));
        end = owned.push(new End(connection.openDevice(), transport, connection::createQueuePair));
        end.receive(1, 0, 1000);
        end.receive(2, 1000, 1000);
        connection.accept(1, Polled.DEADLINE);
        childMemory = child.awaitReady();
    }

    @AfterEach
    void closeAll() {
        owned.close();
    }

    @Test
    void movesDataWithoutThePeersHelpAndLeavesNothingWhenItIsKilled() throws IOException {
        acceptChild(RC);
        byte[] message = end.fill(100);
        end.post(3, Opcode.SEND, 100);
        Polled.from(end.sent).expect(3, SUCCESS);
        end.fill(100);
        end.sends.remote(0, childMemory[0], (int) childMemory[1]);
        end.post(4, Opcode.READ, 100);
        Polled.from(end.sent).expect(4, SUCCESS);
        assertThat(end.bytes(0, 100)).isEqualTo(message);

        List<Path> files = sharedFilesOfChild();
        assertThat(files).hasSize(2);
        String childsPrefix = Processes.fileName(files.getFirst()).replaceAll("-\\d-.*", "");
        for (Path file : files) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-------");
        }
        assertThat(Files.readString(Path.of("/proc/self/maps"))).contains(childsPrefix);
        assertThat(connection.isDisconnected()).isFalse();

        child.close();
        Polled.await("the disconnect", connection::isDisconnected);
        Polled.await(
                "a write to fail",
                () -> {
                    end.post(5, Opcode.WRITE, 100);
                    return Polled.from(end.sent).expect(5, SUCCESS, RETRY_EXC_ERR).status()
                            != SUCCESS;
                });
        assertThat(Polled.from(end.received, 2))
                .extracting(Polled::status)
                .containsOnly(WR_FLUSH_ERR);
        end.close();
        assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain(childsPrefix);
        for (Path directory : SharedFile.DIRECTORIES) {
            assertThat(directory.toFile().list()).noneMatch(name -> name.startsWith(childsPrefix));
        }
    }

    private List<Path> sharedFilesOfChild() throws IOException {
        try (var all = Files.list(Path.of("/proc/" + child.pid() + "/fd"))) {
            return all.filter(fd -> Processes.fileName(fd).startsWith("jperftest-shm0")).toList();
        }
    }

    @Test
    void aSendThatWaitsForAKilledReceiverFails() throws IOException {
        acceptChild(RC);
        end.post(3, Opcode.SEND, 8);
        end.post(4, Opcode.SEND, 8);
        Polled.from(end.sent).expect(3, SUCCESS);
        child.close();
        Polled.from(end.sent).expect(4, RETRY_EXC_ERR);
    }

    @Test
    void aSenderKilledHalfwayHoldsUpNoOther() throws IOException {
        acceptChild(UD);
        End other = owned.push(new End(Devices.SHARED_MEMORY, UD));
        other.queuePair.connect(end.peering());
        other.sends.destination(0, other.destinationOf(end));
        other.post(3, Opcode.SEND, 8);
        assertThat(end.received.poll()).isZero();
        child.close();
        Polled.from(end.received).expect(2, SUCCESS);
        other.post(4, Opcode.SEND, 8);
        Polled.from(end.received).expect(1, SUCCESS);
    }
}
