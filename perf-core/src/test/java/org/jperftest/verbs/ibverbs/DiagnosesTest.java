package org.jperftest.verbs.ibverbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.testing.Adapters.MLX5_GIDS;

import java.net.InetAddress;
import java.util.List;
import org.jperftest.testing.Adapters;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.Route;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiagnosesTest {
    @ParameterizedTest
    @CsvSource({
        "DOWN, 192.0.2.2, 5, false, The port is DOWN",
        "ACTIVE, , 5, false, RoCE addresses by GID",
        "ACTIVE, 192.0.2.2, 2, false, GID entry 2 is empty",
        "ACTIVE, 192.0.2.2, 2, false, '5 (192.0.2.1, ROCE_V2)'",
        "ACTIVE, 192.0.2.2, 7, true, another address family",
        "ACTIVE, 192.0.2.2, 11, true, does not answer the local GID 198.51.100.1",
        "ACTIVE, 192.0.2.2, 5, false, the MTU (-m)"
    })
    void explainsARouteThatWasRefused(
            PortInfo.State state, String peer, int index, boolean noAnswer, String explanation) {
        Gid gid = peer == null ? null : Gid.of(InetAddress.ofLiteral(peer));
        PortInfo port = Adapters.port(1, state, PortInfo.LinkLayer.ETHERNET, 4096);

        assertThat(Diagnoses.route("No.", Route.to(1, 0, gid, index), port, MLX5_GIDS, noAnswer))
                .hasMessageContaining(explanation);
    }

    @Test
    void anAdapterWithoutItsProviderIsNotAHostWithoutAdapters() {
        assertThat(IbverbsProvider.requireReachable(List.of(), List.of())).isEmpty();
        assertThatThrownBy(() -> IbverbsProvider.requireReachable(List.of(), List.of("mlx5_0")))
                .hasMessageContainingAll("The kernel has mlx5_0", "ibverbs-providers");
    }

    @ParameterizedTest
    @CsvSource({"2, 32, 100", "16, 64, 100", "2, 16, 56", "1, 1, 2.5", "0, 0, 0"})
    void knowsLinkRates(int width, int speed, double gigabits) {
        assertThat(Codes.gigabitsPerSecond(width, speed)).isEqualTo(gigabits);
    }
}
