package org.jperftest.sendbw;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Spawned;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SendBwTest {
    @Test
    void theMainClassRunsItsTest(@TempDir Path folder) throws Exception {
        try (var tool = new Spawned(folder, SendBw.class, "--loopback -d shm0 --warmup 0 -n 10")) {
            Outcome outcome = tool.outcome().expect(0);
            assertThat(outcome.out()).contains("Send BW Test");
            assertThat(outcome.err())
                    .contains("Validation passed: 10 messages in order, every byte compared.");
        }
    }
}
