package org.jperftest.lab;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.lab.harness.Program.shell;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import org.jperftest.host.HostSurvey;
import org.jperftest.host.PortChoice;
import org.jperftest.host.PortChoice.Wishes;
import org.jperftest.host.PortCounters;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.lab.harness.SecondRxe;
import org.jperftest.report.Json;
import org.jperftest.result.Host;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.GidEntry;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code jperftest devices}, the choice of port and its diagnoses, through libibverbs. */
class DevicesTest {
    private static final Wishes ANY = new Wishes(null, null, null, true);

    @Test
    @Tag("simnic")
    void infiniBandIsListedWithItsLidAndChosenWithoutAGid() throws IOException {
        assertThat(Lab.run("devices").expect(0).out())
                .contains("simnic0 (software)", "ACTIVE, InfiniBand", "LID ", "max_sge 4")
                .endsWith("A run would use -d simnic0 -i 1\n");
        JsonNode json = Json.mapper().readTree(Lab.run("devices", "--json").expect(0).out());
        assertThat(json.at("/devices/0/ports/0/gids/0/type").asText()).isEqualTo("IB");
        assertThat(choose(ANY, "127.0.0.1")).isEqualTo(new PortChoice("simnic0", 1, null, false));
        assertThat(gid(new Wishes(null, null, 0, true), "127.0.0.1").index()).isZero();
    }

    @Test
    @Tag("rxe")
    void roceIsListedWithTheEntryThatWouldBeChosen() {
        Outcome listed = Lab.run("devices", "--address", "2001:db8::1").expect(0);
        assertThat(listed.out())
                .contains("memlock unlimited", "rxe0 (software)", "ACTIVE, Ethernet", "MTU 4096")
                .containsPattern("GID 2 +RoCE v2 +2001:db8:\\S+ +lab0 +<- chosen")
                .endsWith("-d rxe0 -i 1 -x 2\n");
        assertThat(listed.err()).containsOnlyOnce("Warning:").contains("software device");
    }

    @Test
    @Tag("rxe")
    void anUnprivilegedUserIsWarnedOfMemlock() {
        Outcome listed =
                Program.jperftest("devices")
                        .env("container", "podman")
                        .unprivileged()
                        .run()
                        .expect(0);
        assertThat(listed.out()).contains("memlock 8192 KiB");
        assertThat(listed.err()).contains("Memlock allows only 8192 KiB", "--ulimit memlock=-1");
    }

    @Test
    @Tag("rxe")
    void theGidFollowsTheSideChannelAndFamiliesMustAgree() {
        GidEntry ipv4 = gid(ANY, "192.0.2.1");
        GidEntry ipv6 = gid(ANY, "2001:db8::1");
        assertThat(ipv4.index()).isEqualTo(1);
        assertThat(ipv6.index()).isEqualTo(2);
        assertThat(gid(ANY, "127.0.0.1")).isEqualTo(gid(ANY, "::1")).isEqualTo(ipv4);
        assertThatThrownBy(() -> PortChoice.requireSameFamily(ipv4.gid(), ipv6.gid()))
                .hasMessageContainingAll("different families", "192.0.2.1 (IPv4)");
    }

    @Test
    @Tag("simnic")
    @Tag("rxe")
    void whatIsNamedAndMissingIsDiagnosed() {
        String device = Lab.device();
        assertRefused(new Wishes("mlx5_9", null, null, true), "named mlx5_9", device);
        assertRefused(new Wishes(device, 2, null, true), "no port 2", "port 1 of " + device);
        assertRefused(
                new Wishes(device, null, 9, true),
                "GID entry 9 of port 1 of " + device + " is empty",
                Lab.inGuest() ? "1  192.0.2.1 (RoCE v2)" : "0  fe80:");
    }

    @Test
    @Tag("rxe")
    void aSecondDeviceIsChosenByItsAddressUntilItGoesDown() {
        var second = new Wishes("rxe1", null, null, true);
        try (var _ = SecondRxe.withoutAddress()) {
            assertThat(Lab.run("devices", "-d", "rxe1").expect(0).err())
                    .contains("MTU of 1024", "only link-local GIDs");

            shell("ip addr add 198.51.100.1/24 dev lab1");
            Lab.await("the new GID", () -> gid(second, "198.51.100.1").gid().isIpv4());
            assertThat(choose(ANY, "198.51.100.1").device()).isEqualTo("rxe1");
            assertThat(choose(ANY, "192.0.2.1").device()).isEqualTo("rxe0");
            assertThat(PortChoice.sameHost(address("192.0.2.1"), address("198.51.100.1"))).isTrue();

            shell("ip link set lab1 down");
            Lab.await("the port to go down", () -> Lab.run("devices").err().contains("is DOWN"));
            assertRefused(second, "Port 1 of rxe1 is DOWN", "ip link set");
            assertThat(choose(ANY, "198.51.100.1").device()).isEqualTo("rxe0");
        }
    }

    @Test
    @Tag("simnic")
    @Tag("rxe")
    void theHostIsDescribed() {
        try (Device device = Devices.open(Lab.device())) {
            Host host = HostSurvey.describe(device, 1, device.gids(1).getFirst());
            assertThat(host.kernel()).startsWith("Linux ");
            assertThat(host.adapter().software()).isTrue();
            assertThat(host.adapter().portGigabitsPerSecond()).isPositive();
            assertThat(host.adapter().gidType()).isEqualTo(Lab.inGuest() ? "RoCE v2" : "IB");
            assertThat(host.adapter().pcieLink()).isNull();
        }
    }

    @Test
    @Tag("rxe")
    void countersFollowTraffic() {
        PortCounters before = PortCounters.read("rxe0", 1);
        int port = Ports.free();
        try (var server = stock(port).start().awaitListening(port)) {
            stock(port).args(Lab.address()).run().expect(0);
            server.await().expect(0);
        }
        assertThat(before.has("hw_counters/rcvd_rnr_err")).isTrue();
        assertThat(PortCounters.read("rxe0", 1).changeSince(before))
                .containsEntry("hw_counters/rdma_recvs", 20L)
                .doesNotContainKey("hw_counters/link_downed");
    }

    private static Program stock(int port) {
        return Program.perftest("ib_send_bw", "-p", port, "-s", 64, "-n", 20);
    }

    private static void assertRefused(Wishes wishes, String... words) {
        assertThatThrownBy(() -> PortChoice.check(wishes)).hasMessageContainingAll(words);
        assertThatThrownBy(() -> choose(wishes, Lab.address())).hasMessageContainingAll(words);
    }

    private static PortChoice choose(Wishes wishes, String local) {
        return PortChoice.choose(wishes, address(local), address(local));
    }

    private static GidEntry gid(Wishes wishes, String local) {
        return requireNonNull(choose(wishes, local).gid());
    }

    private static InetAddress address(String literal) {
        return InetAddress.ofLiteral(literal);
    }
}
