package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.util.ArrayList;
import org.jperftest.lab.harness.Lab;
import org.jperftest.scatter.ScatterTrial;
import org.jperftest.scatter.ScatterTrial.Detours;
import org.jperftest.verbs.Devices;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("simnic")
@Tag("rxe")
class ScatterLabTest {
    @Test
    void randomListsArriveWholeUnderLimitsFromOneToTheDevicesOwn() {
        var detours = new ArrayList<Detours>();
        try (var device = Devices.open(Lab.device())) {
            int[] limits = {1, 2, 3, device.info().maxPieces()};
            for (int seed = 0; seed < (Lab.inGuest() ? 12 : 300); seed++) {
                detours.add(
                        ScatterTrial.run(
                                device,
                                InetAddress.ofLiteral(Lab.address()),
                                limits[seed % limits.length],
                                seed));
            }
        }
        assertThat(detours)
                .anyMatch(trial -> trial.bounced() > 0)
                .anyMatch(trial -> trial.registered() > 0);
    }
}
