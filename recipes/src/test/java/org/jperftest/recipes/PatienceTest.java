package org.jperftest.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class PatienceTest {
    @Test
    void itsOwnPauseIsNoSilenceOfThePeer() throws InterruptedException {
        var patience = new Patience(Duration.ofMillis(250));
        assertThat(patience.lasts(false)).isTrue();
        Thread.sleep(300);
        assertThat(patience.lasts(false)).isTrue();
        while (patience.lasts(false)) {
            Thread.onSpinWait();
        }
        assertThat(patience.lasts(true)).isTrue();
    }
}
