package org.jperftest.report;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.HdrHistogram.Histogram;
import org.jperftest.engine.Samples;
import org.jperftest.result.Latency;

/** What {@code --percentiles} prints: a latency distribution as a few lines with bars. */
public final class PercentileLadder {
    /** Each percentile as "all but one in N", where N is also the fewest samples that it needs. */
    private static final long[] ONE_IN = {2, 10, 100, 1_000, 10_000, 100_000, 1_000_000};

    private static final int LONGEST_BAR = 40;

    private PercentileLadder() {}

    /** A heading, the minimum, the percentiles that the samples support, and the maximum. */
    public static List<String> lines(Latency latency) {
        var lines = new ArrayList<String>();
        lines.add("Percentiles of " + latency.samples() + " samples (bars on a log scale):");
        lines.add(line("min", latency.min(), latency));
        if (latency.histogram() != null) {
            Histogram histogram = Samples.decode(latency.histogram());
            for (long oneIn : ONE_IN) {
                if (latency.samples() >= oneIn) {
                    var percent =
                            BigDecimal.valueOf(100 * (oneIn - 1)).divide(BigDecimal.valueOf(oneIn));
                    long nanos = histogram.getValueAtPercentile(percent.doubleValue());
                    lines.add(
                            line(
                                    "p" + percent,
                                    Math.clamp(nanos, latency.min(), latency.max()),
                                    latency));
                }
            }
        }
        lines.add(line("max", latency.max(), latency));
        return lines;
    }

    /** On a linear scale, one outlier would leave every other bar empty. */
    private static String line(String name, long nanos, Latency latency) {
        double least = Math.max(1, latency.min());
        double span = Math.log(Math.max(2, latency.max() / least));
        double share = Math.log(Math.max(1, nanos / least)) / span;
        String bar = "#".repeat(1 + (int) Math.round(share * (LONGEST_BAR - 1)));
        return String.format(Locale.ROOT, "  %-8s %11.2f us  %s", name, nanos / 1e3, bar);
    }
}
