package org.jperftest.lab.perftest;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jperftest.lab.harness.Program;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the tools make of a real adapter's sysfs: a profile's, or one made up here. */
@Tag("simnic")
class PortFactsTest {
    @TempDir Path sysfs;

    @Test
    void aStuckCounterAtThePeerLeavesTheLimitUnanswered() throws IOException {
        End client =
                End.process("write-bw", "-n 50 --max port-errors=0")
                        .env("SYSFS_PATH", portWithSymbolErrors(65534));
        End server = End.process("write-bw", "").env("SYSFS_PATH", portWithSymbolErrors(65535));
        Pair.run(server, client)
                .expect(4)
                .client()
                .explains("Cannot tell: the peer's counters/symbol_error is stuck at its maximum");
        client.loopback().expect(0);
    }

    @Test
    void devicesWarnsOfAStuckCounter() throws IOException {
        Program devices =
                Program.jperftest("devices").env("SYSFS_PATH", portWithSymbolErrors(65535));
        assertThat(devices.run().expect(0).err())
                .contains("stuck at their maximum", "counters/symbol_error", "perfquery -R");
    }

    @Test
    void anEthernetPortHasItsInterfacesRate() {
        Program devices = Program.jperftest("devices").env("SIMNIC_PROFILE", "broadcom");
        assertThat(devices.run().expect(0).out()).contains("ACTIVE, Ethernet, 200 Gb/s");
    }

    @Test
    void unlikeRoceVersionsAreNamedAsTheCause() {
        Pair pair =
                Pair.run(roce(End.process("write-bw", "-x 2")), roce(End.process("write-bw", "")))
                        .expect(1);
        pair.client().explains("RoCE v1 and the other's RoCE v2", "leave -x out");
        pair.server().explains("RoCE v1 and the other's RoCE v2");
    }

    @Test
    void facingStockAV1GidGetsANotice() {
        Pair pair =
                Pair.run(
                        roce(End.stock("read-bw", "-x 3 -n 5 --use_old_post_send")),
                        roce(End.process("read-bw", "-x 2 -n 5")));
        assertThat(pair.client().expect(1).err())
                .contains("This end's GID is RoCE v1", "one RoCE version");
    }

    private static End roce(End end) {
        return end.env("SIMNIC_PROFILE", "connectx-roce");
    }

    private Path portWithSymbolErrors(int count) throws IOException {
        Path root = sysfs.resolve("with-" + count);
        Path file = root.resolve("class/infiniband/simnic0/ports/1/counters/symbol_error");
        Files.createDirectories(requireNonNull(file.getParent()));
        Files.writeString(file, count + "\n");
        return root;
    }
}
