package org.jperftest.session;

import static org.assertj.core.api.Assertions.assertThat;

import org.jperftest.channel.Greeting;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Transport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PerftestProtocolTest {
    @ParameterizedTest
    @CsvSource({
        "6.23, 0x02c9, 4131,",
        "6.24, 0x02c9, 4131, --no_ddp",
        "6.26, 0x02c9, 4129, --no_ddp",
        "6.27, 0x02c9, 4131, --no_enhanced_reorder",
        "6.28, 0x02c9, 4131,",
        "6.27, 0x02c9, 4125,",
        "6.27, 0x14e4, 4131,"
    })
    void aRecentStockPeerOnARecentConnectXIsToldItsFlag(
            double version, int vendor, int part, String flag) {
        var device =
                new DeviceInfo(
                        "mlx5_0", false, false, "1", 0, vendor, part, 1, 1, 1, 1, 1, 1, 1, 1, 1,
                        true, 0, 0);

        var notices =
                PerftestProtocol.placementNotice(
                        new Greeting(false, version, false), Transport.RC, device);

        if (flag == null) {
            assertThat(notices).isEmpty();
        } else {
            assertThat(notices).get().asString().endsWith("give it " + flag + ".");
        }
    }
}
