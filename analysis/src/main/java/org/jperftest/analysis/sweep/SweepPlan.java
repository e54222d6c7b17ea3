package org.jperftest.analysis.sweep;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a sweep is to run. All but {@code repeats} must stay the same for it to resume.
 *
 * @param host absent with {@code --loopback}
 * @param fixed the tool's options that do not vary
 * @param varied the names of those that do, sorted
 * @param repeats the runs of each combination, by its folder. Earlier releases did not save them
 */
record SweepPlan(
        String tool,
        @Nullable String host,
        SortedMap<String, String> fixed,
        List<String> varied,
        @Nullable Map<String, Integer> repeats) {
    boolean resumes(SweepPlan saved) {
        return with(null).equals(saved.with(null));
    }

    /** With the combinations that only the saved plan has, so that they stay on record. */
    SweepPlan after(SweepPlan saved) {
        var all = new TreeMap<String, Integer>();
        Stream.of(saved.repeats, repeats).filter(Objects::nonNull).forEach(all::putAll);
        return with(all);
    }

    private SweepPlan with(@Nullable Map<String, Integer> others) {
        return new SweepPlan(tool, host, fixed, varied, others);
    }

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
