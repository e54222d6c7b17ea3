package org.jperftest.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import org.jperftest.api.Node;
import org.jperftest.api.TestSpec;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SavedOutcomeTest {
    @Test
    void compareTakesALibrarysOutcomeForTheSameTestAsTheTools(@TempDir Path folder) {
        Path saved = folder.resolve("library.json");
        try (Node node = Node.open("shm0")) {
            node.loopback(TestSpec.writeBandwidth().size(4096).iterations(50).warmup(Duration.ZERO))
                    .save(saved);
        }
        String printed = folder.resolve("tool.json").toString();
        String flags = "--loopback -d shm0 -s 4096 -n 50 --warmup 0 --json " + printed;
        Outcome.of(Jperftest.command("write-bw"), flags.split(" ")).expect(0);

        assertThat(Outcome.of(Jperftest.command("compare"), saved.toString(), printed).out())
                .contains("The recorded set-ups do not differ.")
                .containsPattern("write-bw +4096 +bandwidth .* 1/1");
    }
}
