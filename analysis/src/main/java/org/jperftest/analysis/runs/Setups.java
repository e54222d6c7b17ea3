package org.jperftest.analysis.runs;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What groups of runs have in common and where they differ. */
public final class Setups {
    private static final int MOST_VALUES_SHOWN = 6;

    private Setups() {}

    /**
     * The fewest settings that tell the configurations within each group apart. One that merely
     * follows an earlier one, as cq-mod follows tx-depth, is left out.
     */
    public static List<String> varyingWithin(List<List<Run>> groups) {
        var names = new LinkedHashSet<String>();
        List<List<RunSetup>> setups = groups.stream().map(Setups::distinct).toList();
        setups.forEach(group -> group.forEach(setup -> names.addAll(setup.settings().keySet())));
        var varying = new ArrayList<String>();
        long known = configurations(setups, varying);
        for (String name : names) {
            varying.add(name);
            long found = configurations(setups, varying);
            if (found == known) {
                varying.removeLast();
            }
            known = found;
        }
        return varying;
    }

    /** Each setting and fact of the runs, with all the values that it took. */
    public static Map<String, String> summary(List<Run> runs) {
        var values = new LinkedHashMap<String, Set<String>>();
        for (RunSetup setup : distinct(runs)) {
            setup.all()
                    .forEach(
                            (name, value) ->
                                    values.computeIfAbsent(name, _ -> new TreeSet<>()).add(value));
        }
        var summary = new LinkedHashMap<String, String>();
        values.forEach((name, taken) -> summary.put(name, shortList(taken)));
        return summary;
    }

    public static boolean anyOn(RunSetup.DeviceKind fabric, List<Run> runs) {
        return runs.stream().anyMatch(run -> run.setup().fabric() == fabric);
    }

    /** The runs of one file share their equal set-ups, which makes this quick for a long log. */
    private static List<RunSetup> distinct(List<Run> runs) {
        Set<RunSetup> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        return runs.stream().map(Run::setup).filter(seen::add).toList();
    }

    private static long configurations(List<List<RunSetup>> groups, List<String> names) {
        return groups.stream()
                .flatMap(group -> group.stream().map(setup -> setup.describe(names)).distinct())
                .count();
    }

    private static String shortList(Set<String> values) {
        String shown = String.join(", ", values.stream().limit(MOST_VALUES_SHOWN).toList());
        int more = values.size() - MOST_VALUES_SHOWN;
        return more > 0 ? shown + " and " + more + " more" : shown;
    }
}
