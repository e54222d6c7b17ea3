package org.jperftest.engine;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class CreditChannelTest {
    @Property(seed = "7", tries = 500)
    void anAnnouncementKeepsItsDistanceWhereverTheCountWraps(
            @ForAll @LongRange(min = 20_000, max = 1L << 48) long checked,
            @ForAll @IntRange(min = -16384, max = 16384) int ahead) {
        assertThat(CreditChannel.ahead(CreditChannel.announcement(checked + ahead), checked))
                .isEqualTo(ahead);
        assertThat(CreditChannel.ahead(CreditChannel.reminder(checked + ahead), checked))
                .isEqualTo(ahead);
        assertThat(CreditChannel.isReminder(CreditChannel.reminder(checked))).isTrue();
        assertThat(CreditChannel.isReminder(CreditChannel.announcement(checked))).isFalse();
    }
}
