package org.jperftest.channel;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PageSizeTest {
    @Test
    void thePageSizeIsThatOfTheFirstMapping(@TempDir Path directory) throws IOException {
        Path smaps =
                Files.writeString(
                        directory.resolve("smaps"),
                        """
                        aaaa0000-aaab0000 r-xp 0 fd:01 7 /usr/bin/java
                        KernelPageSize:       64 kB
                        KernelPageSize:     2048 kB
                        """);
        assertThat(PageSize.read(smaps)).isEqualTo(65536);
        assertThat(PageSize.read(directory.resolve("missing"))).isEqualTo(4096);
    }
}
