package org.jperftest.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CompletionStatusTest {
    @Test
    void everyStatusOfLibibverbsHasItsNumberACauseAndARemedy() {
        for (int code = 1; code <= 23; code++) {
            CompletionStatus status = CompletionStatus.of(code);
            assertThat(status.toException(0x11, 0x81))
                    .hasMessageMatching(
                            ".* 0x11 .* status %d \\(IBV_WC_%s, vendor error 0x81\\): .{20,}\\.\nFix: .{20,}\\."
                                    .formatted(code, status));
        }
        assertThat(CompletionStatus.of(12)).isEqualTo(CompletionStatus.RETRY_EXC_ERR);
        assertThat(CompletionStatus.of(99)).isEqualTo(CompletionStatus.GENERAL_ERR);
    }
}
