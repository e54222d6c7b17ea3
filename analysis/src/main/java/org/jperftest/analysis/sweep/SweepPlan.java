package org.jperftest.analysis.sweep;

import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What must stay the same for a sweep to resume. More values and more repeats may be added.
 *
 * @param host absent with {@code --loopback}
 * @param fixed the tool's options that do not vary
 * @param varied the names of those that do, sorted
 */
record SweepPlan(
        String tool, @Nullable String host, SortedMap<String, String> fixed, List<String> varied) {
    String describe() {
        return "%s %s, varying %s, with %s"
                .formatted(
                        tool,
                        host == null ? "on loopback" : "against " + host,
                        varied == null || varied.isEmpty()
                                ? "nothing"
                                : String.join(" and ", varied),
                        fixed == null || fixed.isEmpty() ? "no other option" : fixed);
    }
}
