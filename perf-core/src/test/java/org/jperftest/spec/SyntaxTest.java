package org.jperftest.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.jperftest.spec.TestKind.SEND_BW;

import java.util.Map;
import java.util.Random;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Transport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SyntaxTest {
    @ParameterizedTest
    @CsvSource({
        "1,1",
        "4096,4096",
        "0x1b,27",
        "010,8",
        "64k,65536",
        "64K,65536",
        "8MB,8388608",
        "1G,1073741824",
        "1GiB,1073741824",
        "2147483647,2147483647"
    })
    void readsSizes(String text, long bytes) {
        assertThat(Flags.SIZE.syntax().parse(text)).containsExactly(bytes);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "0",
                "-1",
                "2G",
                "1.5k",
                "64x",
                "k",
                "08",
                " 1",
                "17179869184G",
                "99999999999999999999"
            })
    void refusesOtherSizes(String text) {
        assertThatThrownBy(() -> Flags.SIZE.syntax().parse(text))
                .hasMessageStartingWith("it must be");
    }

    @Test
    void readsCountsTimesAndProcessors() {
        assertThat(Flags.ITERATIONS.syntax().parse("5000000000")).isEqualTo(5_000_000_000L);
        assertThat(Flags.DURATION.syntax().parse("216000")).hasHours(60);
        assertThat(Flags.DURATION.syntax().parse(".25")).hasMillis(250);
        assertThat(Flags.CPUS.syntax().parse("6,2-4,3")).containsExactly(6, 2, 3, 4);
        assertThat(Flags.CONNECTION.syntax().parse("ud")).isEqualTo(Transport.UD);
    }

    @ParameterizedTest
    @CsvSource({
        "duration,NaN",
        "duration,'1,5'",
        "duration,1e99",
        "duration,5x",
        "cpus,3-1",
        "cpus,0-9999",
        "cpus,'1,'",
        "mtu,1500",
        "port,65536",
        "all,yes",
        "json,''"
    })
    void aBadValueIsRefusedWithItsFlag(String flag, String value) {
        assertThatThrownBy(() -> Settings.parse(SEND_BW, Map.of(flag, value)))
                .isInstanceOf(Failure.class)
                .hasMessageStartingWith("--" + flag + " cannot be '" + value + "': it ");
    }

    @Test
    void anyTextIsAValueOrIsRefusedInWords() {
        var random = new Random(1);
        String alphabet = "0011239xXeEkGb.,-+# \u0000\u0663";
        for (int i = 0; i < 300; i++) {
            var text = new StringBuilder();
            random.ints(random.nextInt(i % 10 == 0 ? 40 : 6), 0, alphabet.length())
                    .forEach(at -> text.append(alphabet.charAt(at)));
            for (Flag<?> flag : Flags.all()) {
                Throwable thrown = catchThrowable(() -> flag.syntax().parse(text.toString()));
                if (thrown != null) {
                    assertThat(thrown)
                            .isExactlyInstanceOf(IllegalArgumentException.class)
                            .hasMessageStartingWith("it ");
                }
            }
        }
    }
}
