package org.jperftest.analysis.compare;

import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.stats.Contrast;

/**
 * A figure that both sides have.
 *
 * @param variant the settings that tell it from others of its test and size
 * @param gated whether a regression in it gives exit 4
 * @param mixesFabrics whether it rests on both software devices and adapters
 */
record Pair(
        String test,
        String variant,
        long bytes,
        Metric metric,
        boolean gated,
        boolean mixesFabrics,
        Contrast contrast) {}
