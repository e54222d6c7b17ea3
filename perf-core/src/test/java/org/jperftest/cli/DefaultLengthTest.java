package org.jperftest.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.spec.TestKind.READ_LAT;
import static org.jperftest.spec.TestKind.SEND_BW;
import static org.jperftest.spec.TestKind.WRITE_BW;

import java.io.IOException;
import java.nio.file.Path;
import org.jperftest.result.Measurement;
import org.jperftest.result.TestResult;
import org.jperftest.spec.TestKind;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How long a test runs that was given neither -n nor -D. */
class DefaultLengthTest {
    @TempDir Path folder;

    @ParameterizedTest
    @EnumSource(names = {"SEND_BW", "WRITE_BW", "READ_BW", "ATOMIC_BW"})
    void aBandwidthTestRunsForHalfASecondAndPrintsItsCount(TestKind kind) throws IOException {
        Path file = folder.resolve("result.json");
        Outcome outcome = Tool.loopback(kind, "--json " + file).expect(0);
        TestResult result = Tool.read(file);
        Measurement row = result.results().getFirst();
        assertThat(row.seconds()).isGreaterThan(0.4);
        assertThat(Tool.rows(outcome).getFirst().get(1)).isEqualTo((double) row.messages());
        assertThat(row.validation().checked()).isEqualTo(row.messages());
        assertThat(result.settings()).containsEntry("validate", "auto").doesNotContainKey("iters");
    }

    @Test
    void aLatencyTestKeepsStocksCount() throws IOException {
        assertThat(Tool.result(folder, READ_LAT, "").results().getFirst().messages())
                .isEqualTo(1000);
    }

    @Test
    void aSlowRunGoesOnUntilItHasAFigureForEachLimit() throws IOException {
        String slow = "--rate_units p --rate_limit ";
        assertThat(Tool.result(folder, SEND_BW, slow + "1.5").results().getFirst().messages())
                .isPositive();
        assertThat(Tool.loopback(SEND_BW, slow + "150 --max p99=60s").expect(0).err())
                .contains("Met --max p99=60s");
    }

    @Test
    void aCountThatOnlyTheServerHasIsNotDropped() {
        assertThat(Tool.pair(WRITE_BW, "-n 5000", "").expect(2).client().err())
                .contains("--iters is 5000 on the server, and the client has none");
    }
}
