package org.jperftest.analysis.runs;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What identifies a run. Unlike a {@link RunSetup}, it may differ between repeats.
 *
 * @param date absent if the file does not record it
 * @param details the command, addresses and the like, by a name for people
 * @param counters the port counters that moved, each after the name of its end
 * @param missedLimit what the run said if it measured soundly but missed a --min or --max
 */
public record Provenance(
        @Nullable Instant date,
        Map<String, String> details,
        Map<String, Long> counters,
        @Nullable String missedLimit) {}
