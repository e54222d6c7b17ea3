package org.jperftest.lab.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import org.jperftest.result.WarmupOutcome;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two jperftest ends on siw, where a message that finds no receive ends the connection. */
@Tag("siw")
class IwarpTest {
    private static Pair run(String tool, String flags) {
        return Pair.run(End.ours(tool, "-R"), End.ours(tool, "-R " + flags));
    }

    @ParameterizedTest
    @CsvSource({
        "send-bw, -s 512 -r 4 -n 40 --recv-delay 200000, 40",
        "send-bw, -s 64 -r 8 -n 40 -b -q 2 -l 4, 160",
        "write-bw, -s 512 -r 4 -n 40 --recv-delay 200000 --validate full, 40",
        "write-bw, -s 64 -r 8 -n 40 -b -q 2 --sge 2, 160",
        "write-bw, -n 20, 20",
        "send-lat, -n 20, 40",
        "write-lat, -n 20, 40",
        "read-lat, -n 20, 20"
    })
    void everyMessageIsCheckedAndASlowReceiverLosesNothing(
            String tool, String flags, long messages) {
        run(tool, flags).checked(messages);
    }

    @Test
    void theWarmUpConnects() {
        Pair pair = run("send-bw", "-s 512 -n 20 --warmup 1").checked(20);
        assertThat(pair.client().result().warmup())
                .as("%s", pair)
                .isNotNull()
                .extracting(WarmupOutcome::problem)
                .isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "atomic-bw, -n 5, siw0 has no atomics",
        "send-bw, -c UD -n 5, siw0 has no UD queue pairs",
        "send-lat, -r 1 -n 5, finds no receive"
    })
    void whatIwarpLacksIsRefused(String tool, String flags, String reason) {
        run(tool, flags).expect(1).explains(reason);
    }

    @Test
    void withoutRdmaCmItSaysToUseIt() {
        Pair.run("write-bw", "-n 5").expect(1).explains("iWARP", "add -R");
    }
}
