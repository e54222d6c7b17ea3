package org.jperftest.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jperftest.engine.EndReport;
import org.jperftest.engine.Throughput;
import org.jperftest.host.HostSurvey;
import org.jperftest.result.Depths;
import org.jperftest.result.Failure;
import org.jperftest.result.Host;
import org.jperftest.result.JvmActivity;
import org.jperftest.result.Tally;
import org.jperftest.testing.Fuzz;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ControlMessagesFuzzTest {
    private static final Throughput COURSE = new Throughput(10, 1000, 2e7, 1e6, List.of(1e7));

    static Stream<Object> messages() {
        Host host;
        try (Device device = Devices.open(Devices.SHARED_MEMORY)) {
            host = HostSurvey.describe(device, 1, null);
        }
        return Stream.of(
                new JperftestProtocol.Hello("send-bw", Map.of("size", "64"), 5, true),
                new JperftestProtocol.Introduction(host, true, false, 1024, 4096),
                new Protocol.Closing(false, "slow", Map.of("counters/a", 1L)),
                new EndReport(
                        COURSE,
                        COURSE,
                        null,
                        List.of(Tally.EMPTY),
                        0,
                        0,
                        new Depths(1, 1, 1, 1, 1, null, false, null, null),
                        new JvmActivity(0, 0, 0, 0, 0),
                        null,
                        false));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("messages")
    void aSpoiltMessageIsRefusedInWords(Object message) {
        assertThat(JperftestProtocol.decode(JperftestProtocol.encode(message), message.getClass()))
                .isEqualTo(message);
        Fuzz.check(
                JperftestProtocol.encode(message),
                500,
                bytes -> JperftestProtocol.decode(bytes, message.getClass()));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("messages")
    void emptyDeepAndHugeJsonIsRefused(Object message) {
        for (String text :
                List.of(
                        "",
                        "null",
                        "{}",
                        "[]",
                        "{\"a\":".repeat(500_000),
                        "{\"salt\":" + "9".repeat(1 << 20) + "}")) {
            assertThatThrownBy(
                            () ->
                                    JperftestProtocol.decode(
                                            text.getBytes(UTF_8), message.getClass()))
                    .isInstanceOf(Failure.class)
                    .hasMessageStartingWith("The peer sent something other than its ");
        }
    }
}
