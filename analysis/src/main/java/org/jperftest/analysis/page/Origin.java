package org.jperftest.analysis.page;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.Setups;
import org.jperftest.analysis.text.Text;

/** What someone elsewhere needs to place some runs and repeat them: when, where and how. */
final class Origin {
    private static final int MOST_VALUES_SHOWN = 3;

    private Origin() {}

    /** Only what the files record, by a name for people. */
    static Map<String, String> of(List<Run> runs) {
        var known = new LinkedHashMap<>(Setups.summary(runs));
        runs.stream()
                .flatMap(run -> run.provenance().details().keySet().stream())
                .distinct()
                .forEach(name -> known.put(name, detail(runs, name)));
        var origin = new LinkedHashMap<String, String>();
        origin.put("Date", dates(runs));
        origin.put("Command", known.getOrDefault("command", ""));
        origin.put("This end", end(known, "", "ib-dev"));
        origin.put("Other end", end(known, "remote ", "remote-ib-dev"));
        origin.values().removeIf(String::isEmpty);
        return origin;
    }

    /** How far each port counter moved in all the runs. */
    static Map<String, Long> counters(List<Run> runs) {
        var sums = new TreeMap<String, Long>();
        runs.forEach(
                run ->
                        run.provenance()
                                .counters()
                                .forEach((name, by) -> sums.merge(name, by, Long::sum)));
        return sums;
    }

    private static String dates(List<Run> runs) {
        List<String> dates =
                runs.stream()
                        .flatMap(run -> Stream.ofNullable(run.provenance().date()))
                        .sorted(Instant::compareTo)
                        .map(Text::time)
                        .distinct()
                        .toList();
        return dates.size() > 1
                ? dates.getFirst() + " to " + dates.getLast()
                : String.join("", dates);
    }

    private static String detail(List<Run> runs, String name) {
        List<String> values =
                runs.stream()
                        .map(run -> run.provenance().details().get(name))
                        .filter(Objects::nonNull)
                        .distinct()
                        .toList();
        return values.stream().limit(MOST_VALUES_SHOWN).collect(joining("; "))
                + (values.size() > MOST_VALUES_SHOWN ? "; and others" : "");
    }

    private static String end(Map<String, String> known, String end, String deviceSetting) {
        Stream<String> names =
                Stream.of(end + "host", deviceSetting, end + "device", end + "adapter id")
                        .map(name -> known.getOrDefault(name, ""));
        Stream<String> labelled =
                Stream.of("firmware", "port rate", "PCIe link", "address", "GUID", "LID", "GID")
                        .filter(name -> known.containsKey(end + name))
                        .map(name -> name + " " + known.get(end + name));
        return Stream.concat(names, labelled)
                .filter(part -> !part.isEmpty())
                .collect(joining(" · "));
    }
}
