package org.jperftest.analysis.page;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Repeats;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.Setups;

/**
 * The runs of one test with the same settings, from one of the paths given.
 *
 * @param origin the path's label
 * @param variant the settings that tell it from the others in that path
 */
record Configuration(String origin, String test, String variant, List<Run> runs) {
    private static final Pattern DIGITS = Pattern.compile("\\d{1,20}");

    /** The part of the page that shows it. */
    enum Kind {
        BANDWIDTH,
        LATENCY,
        JMH
    }

    static List<Configuration> split(String origin, Map<String, List<Run>> tests) {
        var found = new ArrayList<Configuration>();
        for (var test : tests.entrySet()) {
            List<String> varying = varying(test.getValue());
            var variants = new LinkedHashMap<String, List<Run>>();
            for (Run run : test.getValue()) {
                variants.computeIfAbsent(run.setup().describe(varying), _ -> new ArrayList<>())
                        .add(run);
            }
            variants.forEach(
                    (name, runs) ->
                            found.add(new Configuration(origin, test.getKey(), name, runs)));
        }
        found.sort(Comparator.comparing(Configuration::test).thenComparing(Configuration::sortKey));
        return found;
    }

    Metric headline() {
        return Repeats.bySize(runs).firstEntry().getValue().headline();
    }

    Kind kind() {
        Metric headline = headline();
        if (headline.isJmhScore()) {
            return Kind.JMH;
        }
        return headline.higherIsBetter() ? Kind.BANDWIDTH : Kind.LATENCY;
    }

    /** Size by size, since some defaults follow the size. */
    private static List<String> varying(List<Run> runs) {
        return Setups.varyingWithin(
                Repeats.bySize(runs).values().stream().map(Repeats::runs).toList());
    }

    /** Puts 16 before 128. */
    private String sortKey() {
        return DIGITS.matcher(variant)
                .replaceAll(number -> "0".repeat(20 - number.group().length()) + number.group());
    }
}
