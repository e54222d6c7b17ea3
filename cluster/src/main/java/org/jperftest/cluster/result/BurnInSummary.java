package org.jperftest.cluster.result;

import java.time.Instant;
import java.util.List;
import org.jperftest.analysis.text.Text;

/**
 * What the passes of a burn-in add up to.
 *
 * @param passes those that were completed
 * @param slower the figures that stand worse than they once did, the widest part first
 */
public record BurnInSummary(int passes, long tests, double seconds, List<Slower> slower) {
    /**
     * A figure at its best level and now.
     *
     * @param since the start of the first pass at the new level, or of a drift
     */
    public record Slower(
            String figure, String unit, double before, double after, String since, boolean drift) {
        /** Such as {@code from 392.0 to 370.1 Gb/s (-5.6%), since 2027-01-04 02:00:00 UTC}. */
        public String change() {
            return "from %s to %s %s (%s), %ssince %s"
                    .formatted(
                            Text.number(before),
                            Text.number(after),
                            unit,
                            Text.percent(after / before - 1),
                            drift ? "in a drift " : "",
                            Text.time(Instant.parse(since)));
        }
    }
}
