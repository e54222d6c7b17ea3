package org.jperftest.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.jperftest.result.LimitCheck;
import org.junit.jupiter.api.Test;

/** {@code --max port-errors=5} where a counter may have missed some. */
class PortErrorsLimitTest {
    private static final String DOWNED = "counters/link_downed";
    private static final RowCounters.Total QUIET = new RowCounters.Total(Map.of(), List.of());

    @Test
    void aStuckCounterOnEitherEndCannotTell() {
        var stuck = new RowCounters.Total(Map.of(DOWNED, 2L), List.of(DOWNED));
        assertMissed(stuck, QUIET, "Cannot tell: counters/link_downed is stuck at its maximum.");
        assertMissed(QUIET, stuck, "Cannot tell: the peer's counters/link_downed is stuck");
    }

    @Test
    void errorsPastTheLimitAreToldAllTheSame() {
        assertMissed(
                new RowCounters.Total(Map.of(DOWNED, 6L), List.of(DOWNED)),
                QUIET,
                "The two ports counted 6 errors");
    }

    @Test
    void aResetCannotTell() {
        assertMissed(
                new RowCounters.Total(Map.of(DOWNED, -9L), List.of()),
                QUIET,
                "Cannot tell: counters/link_downed was reset");
    }

    @Test
    void aStuckCounterOfCongestionDoesNotMatter() {
        var waits = new RowCounters.Total(Map.of(), List.of("counters/port_xmit_wait"));
        assertThat(check(waits, QUIET).met()).isTrue();
    }

    private static void assertMissed(RowCounters.Total mine, RowCounters.Total theirs, String why) {
        LimitCheck check = check(mine, theirs);
        assertThat(check.met()).isFalse();
        assertThat(check.finding()).startsWith(why);
    }

    private static LimitCheck check(RowCounters.Total mine, RowCounters.Total theirs) {
        Findings findings = EmptyFindings.of("max=port-errors=5");
        // Through the side channel's encoding.
        var sent =
                JperftestProtocol.decode(
                        JperftestProtocol.encode(new Protocol.Totals(null, theirs)),
                        Protocol.Totals.class);
        return new LimitJudge(findings, new Protocol.Totals(null, mine), sent).checks().getFirst();
    }
}
