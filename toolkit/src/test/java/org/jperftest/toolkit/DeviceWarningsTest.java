package org.jperftest.toolkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.testing.Adapters.MLX5_GIDS;
import static org.jperftest.testing.Adapters.adapter;
import static org.jperftest.testing.Adapters.infiniBand;
import static org.jperftest.testing.Adapters.port;
import static org.jperftest.testing.Adapters.roce;
import static org.jperftest.verbs.PortInfo.LinkLayer.ETHERNET;
import static org.jperftest.verbs.PortInfo.State.ACTIVE;
import static org.jperftest.verbs.PortInfo.State.INIT;

import java.util.List;
import java.util.OptionalLong;
import org.jperftest.host.DevicePort;
import org.jperftest.host.PcieSlot;
import org.jperftest.host.PcieSlot.Link;
import org.junit.jupiter.api.Test;

class DeviceWarningsTest {
    private static final Link GEN4_X16 = new Link(16, 16);
    private static final PcieSlot GOOD_SLOT = new PcieSlot(GEN4_X16, null, GEN4_X16, 0);
    private static final DevicePort GOOD_PORT = roce("mlx5_0", 1, ACTIVE, MLX5_GIDS);

    private final DeviceWarnings warnings = new DeviceWarnings();

    @Test
    void aHealthyHostHasNone() {
        check(GOOD_PORT, GOOD_SLOT);
        check(infiniBand("mlx5_0", 1, ACTIVE), GOOD_SLOT);
        warnings.checkMemlock(OptionalLong.empty());
        warnings.checkMemlock(OptionalLong.of(1L << 30));
        assertThat(warnings.list()).isEmpty();
    }

    @Test
    void aPortThatIsNotActive() {
        check(infiniBand("mlx5_0", 1, INIT), GOOD_SLOT);
        assertOnly("Port 1 of mlx5_0 is INIT", "subnet manager");
    }

    @Test
    void lowMemlock() {
        warnings.checkMemlock(OptionalLong.of(8 << 20));
        assertOnly("8192 KiB", "ulimit -l");
    }

    @Test
    void aSmallMtu() {
        check(new DevicePort("mlx5_0", port(1, ACTIVE, ETHERNET, 1024), MLX5_GIDS), GOOD_SLOT);
        assertOnly("MTU of 1024", "4200");
    }

    @Test
    void aDowngradedLinkThatStillCarriesThePort() {
        check(GOOD_PORT, new PcieSlot(new Link(8, 16), null, GEN4_X16, 0));
        assertOnly("runs at 8.0 GT/s x16", "16.0 GT/s x16");
    }

    @Test
    void aLinkSlowerThanThePort() {
        check(GOOD_PORT, new PcieSlot(new Link(8, 8), null, new Link(8, 8), 0));
        assertOnly("100 Gb/s", "at most 63 Gb/s");
    }

    @Test
    void aNarrowUplinkNamesItsSwitch() {
        check(GOOD_PORT, new PcieSlot(new Link(16, 8), "0000:01:00.0", GEN4_X16, 0));
        assertOnly("switch 0000:01:00.0 above mlx5_0", "16.0 GT/s x8");
    }

    @Test
    void onlyV1Gids() {
        check(roce("mlx5_0", 1, ACTIVE, List.of(MLX5_GIDS.get(2))), GOOD_SLOT);
        assertOnly("only RoCE v1");
    }

    @Test
    void onlyLinkLocalGids() {
        check(roce("mlx5_0", 1, ACTIVE, MLX5_GIDS.subList(0, 2)), GOOD_SLOT);
        assertOnly("only link-local", "IP address");
    }

    @Test
    void noGidAtAll() {
        check(roce("mlx5_0", 1, ACTIVE, List.of()), GOOD_SLOT);
        assertOnly("no usable GID");
    }

    private void check(DevicePort port, PcieSlot slot) {
        warnings.checkDevice(adapter("mlx5_0"), List.of(port), slot);
    }

    private void assertOnly(String... words) {
        assertThat(warnings.list()).singleElement().asString().contains(words).contains("\nFix: ");
    }
}
