package org.jperftest.rping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.jperftest.result.Failure;
import org.junit.jupiter.api.Test;

class PingClientTest {
    private final Fabric fabric = Fabric.of("shm0");
    private final PingSettings settings = PingSettings.of(64, true);

    @Test
    void timesRoundTripsOnOneConnection() {
        try (var server = PingServer.onThisHost(fabric, settings);
                var client = PingClient.connect(fabric, server.address(), settings)) {
            for (int i = 0; i < 100; i++) {
                assertThat(client.ping()).isPositive();
            }
            assertThat(client.device().name()).isEqualTo("shm0");
            assertThat(client.isSoftware()).isTrue();
        }
    }

    @Test
    void endsWhenTheServerDoes() {
        var server = PingServer.onThisHost(fabric, settings);
        try (var client = PingClient.connect(fabric, server.address(), settings)) {
            client.ping();
            server.close();
            assertThatThrownBy(client::ping).isInstanceOf(Failure.class);
            assertThatIllegalStateException().isThrownBy(client::ping);
        }
    }
}
