package org.jperftest.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemlockTest {
    private static final String NO_CAPABILITY = "0000000000000000";
    private static final String EVERY_CAPABILITY = "000001ffffffffff";

    @TempDir Path process;

    @Test
    void remainingIsTheSoftLimitLessWhatIsPinnedAndLocked() throws IOException {
        write("8388608", NO_CAPABILITY);
        assertThat(Memlock.limit(process)).hasValue(8 << 20);
        assertThat(Memlock.remaining(process)).hasValue((8192 - 1024 - 4) * 1024);
    }

    @Test
    void remainingIsNeverNegative() throws IOException {
        write("65536", NO_CAPABILITY);
        assertThat(Memlock.remaining(process)).hasValue(0);
    }

    @Test
    void unlimitedIsEmpty() throws IOException {
        write("unlimited", NO_CAPABILITY);
        assertThat(Memlock.limit(process)).isEmpty();
        assertThat(Memlock.remaining(process)).isEmpty();
    }

    @Test
    void theCapabilityLiftsTheLimitExceptInAUserNamespace() throws IOException {
        write("65536", EVERY_CAPABILITY);
        assertThat(Memlock.limit(process)).isEmpty();
        Files.writeString(process.resolve("uid_map"), "         0       1000          1\n");
        assertThat(Memlock.limit(process)).hasValue(65536);
    }

    @Test
    void aHostWithoutProcHasNoLimit() {
        assertThat(Memlock.remaining(process)).isEmpty();
    }

    private void write(String soft, String capabilities) throws IOException {
        Files.writeString(
                process.resolve("limits"),
                """
                Max open files            1024                 524288               files
                Max locked memory         %-20s unlimited            bytes
                """
                        .formatted(soft));
        Files.writeString(
                process.resolve("status"),
                "VmLck:\t       4 kB\nVmPin:\t    1024 kB\nCapEff:\t" + capabilities + "\n");
        Files.writeString(process.resolve("uid_map"), "         0          0 4294967295\n");
    }
}
