package org.jperftest.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.spec.Given.settings;
import static org.jperftest.spec.TestKind.SEND_BW;

import java.util.List;
import java.util.function.Function;
import org.jperftest.testing.Adapters;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.PortInfo;
import org.junit.jupiter.api.Test;

class LocalPathTest {
    @Test
    void sizesKeepWithinThePort() {
        PortInfo port = Adapters.port(1, PortInfo.State.ACTIVE, PortInfo.LinkLayer.ETHERNET, 1024);
        Function<String, List<Integer>> sizes =
                flags -> {
                    try (Device device = Devices.open(Devices.SHARED_MEMORY)) {
                        return new LocalPath(device, port, null, 1024, null)
                                .sizes(settings(SEND_BW, flags));
                    }
                };
        assertThat(sizes.apply("all")).hasSize(23).startsWith(2, 4).endsWith(8 << 20);
        assertThat(sizes.apply("all connection=UD")).hasSize(10).endsWith(1024);
        assertThat(sizes.apply("connection=UD")).containsExactly(1024);
        assertThatThrownBy(() -> sizes.apply("connection=UD size=1025"))
                .hasMessageContaining("past the MTU of 1024");
        assertThatThrownBy(() -> sizes.apply("size=1025M"))
                .hasMessageContaining("limit of 1073741824");
    }
}
