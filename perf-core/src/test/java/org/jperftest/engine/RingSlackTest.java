package org.jperftest.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RingSlackTest {
    /** 114 messages of 64 KiB in a millisecond are 60 Gb/s, and 763 are 400. */
    @ParameterizedTest
    @CsvSource({"256, 114, true", "256, 763, false", "256, 0, false", "0, 1, false"})
    void onlyARingThatFillsSlowlyAllowsANap(int slots, long perMillisecond, boolean ample) {
        var slack = new RingSlack(slots, 50_000, 0, 0);
        assertThat(slack.isAmple(1_000, 0)).isFalse();
        assertThat(slack.isAmple(1_000_000, perMillisecond)).isEqualTo(ample);
    }
}
