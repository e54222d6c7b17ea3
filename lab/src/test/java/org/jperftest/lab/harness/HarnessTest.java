package org.jperftest.lab.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The lab itself works, so a failure of another test is ours. */
class HarnessTest {
    @Test
    @Tag("simnic")
    @Tag("rxe")
    void stockRunsAgainstStock() {
        int port = Ports.free();
        try (var server = sendBw(port).start().awaitListening(port)) {
            var client = sendBw(port).args(Lab.address()).run().expect(0);
            assertThat(client.out()).contains(Lab.device()).containsPattern("4096 +100 ");
            server.await().expect(0);
        }
    }

    @Test
    @Tag("rxe")
    void anUnprivilegedProgramHasTheLimitAndTheDevice() {
        String script = "id -u; ulimit -l; ibv_devinfo -d rxe0";
        assertThat(Program.of("bash", "-c", script).unprivileged().run().expect(0).out())
                .startsWith("65534\n8192\n")
                .contains("PORT_ACTIVE");
    }

    @Test
    @Tag("simnic")
    void aSignalReachesTheProcess() {
        var sleeper = Program.of("sh", "-c", "echo $WORD; exec sleep 600").env("WORD", "ready");
        try (var process = sleeper.start().awaitOutput("ready")) {
            process.signal("INT").await().expect(130);
        }
    }

    @Test
    @Tag("simnic")
    void aWaitEndsWithTheProcessAndShowsItsOutput() {
        try (var process = Program.of("sh", "-c", "echo $((6 * 7)) >&2; exit 7").start()) {
            assertThatThrownBy(() -> process.awaitListening(Ports.free()))
                    .hasMessageContainingAll("(exit 7)", "42");
        }
    }

    private static Program sendBw(int port) {
        return Program.perftest("ib_send_bw", "-p", port, "-s", 4096, "-n", 100);
    }
}
