package org.jperftest.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class IdleWaitTest {
    @Test
    void itsOwnPauseIsNoSilenceOfThePeer() throws InterruptedException {
        var patience = new IdleWait(Duration.ofMillis(250));
        assertThat(patience.withinTimeout(false)).isTrue();
        Thread.sleep(300);
        assertThat(patience.withinTimeout(false)).isTrue();
        while (patience.withinTimeout(false)) {
            Thread.onSpinWait();
        }
        assertThat(patience.withinTimeout(true)).isTrue();
    }
}
