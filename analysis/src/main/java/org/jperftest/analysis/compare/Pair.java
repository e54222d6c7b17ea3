package org.jperftest.analysis.compare;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Repeats;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.RunSetup.DeviceKind;
import org.jperftest.analysis.runs.Setups;
import org.jperftest.analysis.stats.Contrast;

/**
 * A figure that both sides have.
 *
 * @param gated whether a regression in it gives exit 4
 */
public record Pair(
        Subject subject,
        Metric metric,
        boolean gated,
        Repeats before,
        Repeats after,
        Contrast contrast) {

    /** A pair for each metric that is worth comparing. */
    public static List<Pair> all(Subject subject, Repeats before, Repeats after) {
        Set<Metric> shared = before.metrics();
        shared.retainAll(after.metrics());
        var pairs = new ArrayList<Pair>();
        Gating.of(shared)
                .forEach(
                        (metric, gated) -> {
                            var contrast =
                                    new Contrast(
                                            before.sample(metric).orElseThrow(),
                                            after.sample(metric).orElseThrow());
                            pairs.add(new Pair(subject, metric, gated, before, after, contrast));
                        });
        return pairs;
    }

    /** Whether it rests on both software devices and adapters. */
    public boolean mixesFabrics() {
        List<Run> runs = Stream.concat(before.runs().stream(), after.runs().stream()).toList();
        return Setups.anyOn(DeviceKind.SOFTWARE, runs) && Setups.anyOn(DeviceKind.HARDWARE, runs);
    }
}
