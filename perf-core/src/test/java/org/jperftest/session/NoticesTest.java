package org.jperftest.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.jperftest.channel.Greeting;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jperftest.verbs.DeviceInfo;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NoticesTest {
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
        var plan = Plan.of(new Settings(TestKind.WRITE_BW, Map.of()), true, false);
        var device =
                new DeviceInfo(
                        "mlx5_0", false, false, "1", 0, vendor, part, 1, 1, 1, 1, 1, 1, 1, 1, 1,
                        true, 0, 0);

        var notices = Notices.ofDevice(plan, device, new Greeting(false, version, false)).values();

        if (flag == null) {
            assertThat(notices).isEmpty();
        } else {
            assertThat(notices).singleElement().asString().endsWith("give it " + flag + ".");
        }
    }
}
