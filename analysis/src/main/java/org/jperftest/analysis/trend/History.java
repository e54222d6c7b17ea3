package org.jperftest.analysis.trend;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jperftest.analysis.compare.Gating;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Point;
import org.jperftest.analysis.runs.Repeats;
import org.jperftest.analysis.runs.Repeats.Entry;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.RunSetup;
import org.jperftest.analysis.runs.RunSetup.DeviceKind;

/**
 * One figure, night by night.
 *
 * @param subject its test, and whatever tells it from others of that test
 * @param bytes {@link Point#NO_SIZE} unless the test has several sizes
 */
record History(String subject, long bytes, Metric metric, boolean gated, List<Sample> samples) {
    /** A night's runs, and the mean of their logarithms. */
    record Sample(Instant date, double log, List<Run> runs) {}

    private record Measured(int night, Instant date, Entry entry) {
        String setting(String name) {
            return entry.run().setup().settings().getOrDefault(name, RunSetup.UNSET);
        }
    }

    static List<History> all(List<Night> nights) {
        var tests = new TreeMap<String, SortedMap<Long, List<Measured>>>();
        for (int night = 0; night < nights.size(); night++) {
            Instant date = nights.get(night).date();
            for (Run run : nights.get(night).runs()) {
                for (Point point : run.points()) {
                    tests.computeIfAbsent(run.test(), _ -> new TreeMap<>())
                            .computeIfAbsent(point.bytes(), _ -> new ArrayList<>())
                            .add(new Measured(night, date, new Entry(run, point)));
                }
            }
        }
        var histories = new ArrayList<History>();
        for (var test : tests.entrySet()) {
            for (var size : test.getValue().entrySet()) {
                long bytes = test.getValue().size() > 1 ? size.getKey() : Point.NO_SIZE;
                byFabric(test.getKey(), size.getValue())
                        .forEach((name, alike) -> split(name, bytes, alike, histories));
            }
        }
        return histories;
    }

    /** Such as {@code read-lat p50}. */
    String name() {
        return subject
                + (bytes == Point.NO_SIZE ? "" : " at " + bytes + " bytes")
                + " "
                + metric.label();
    }

    /** The name that it shares with its other sizes. */
    String family() {
        return subject + " " + metric.label();
    }

    double[] logs() {
        return samples.stream().mapToDouble(Sample::log).toArray();
    }

    /** In the metric's unit. */
    double value(double log) {
        return Math.exp(log) - metric.offset();
    }

    private static Map<String, List<Measured>> byFabric(String test, List<Measured> measured) {
        Map<String, List<Measured>> groups =
                group(
                        measured,
                        one ->
                                one.entry.run().setup().fabric() == DeviceKind.SOFTWARE
                                        ? test + " (software)"
                                        : test);
        return groups.size() == 1 ? Map.of(test, measured) : groups;
    }

    /**
     * Configurations that run side by side, as in a sweep or on two pairs of hosts, each have their
     * own history. A setting that changed once and for all is an event within one.
     */
    private static void split(
            String name, long size, List<Measured> measured, List<History> histories) {
        var settings = new LinkedHashSet<>(RunSetup.HOSTS);
        measured.forEach(one -> settings.addAll(one.entry.run().setup().settings().keySet()));
        Optional<String> apart =
                settings.stream().filter(setting -> alternates(setting, measured)).findFirst();
        if (apart.isEmpty()) {
            addFigures(name, size, measured, histories);
            return;
        }
        for (var alike : group(measured, one -> one.setting(apart.get())).entrySet()) {
            String narrower = name + " " + apart.get() + "=" + alike.getKey();
            split(narrower, size, alike.getValue(), histories);
        }
    }

    /** Whether a night has two of its values, or one comes back after another. */
    private static boolean alternates(String setting, List<Measured> measured) {
        var left = new HashSet<String>();
        for (int i = 1; i < measured.size(); i++) {
            Measured previous = measured.get(i - 1);
            Measured next = measured.get(i);
            if (!next.setting(setting).equals(previous.setting(setting))) {
                if (next.night == previous.night || left.contains(next.setting(setting))) {
                    return true;
                }
                left.add(previous.setting(setting));
            }
        }
        return false;
    }

    private static void addFigures(
            String subject, long size, List<Measured> measured, List<History> histories) {
        var nights = group(measured, Measured::night).values();
        for (var judged : Gating.of(repeats(measured).metrics()).entrySet()) {
            var samples = new ArrayList<Sample>();
            for (List<Measured> night : nights) {
                Repeats repeats = repeats(night);
                Instant date = night.getFirst().date;
                repeats.sample(judged.getKey())
                        .ifPresent(
                                one -> samples.add(new Sample(date, one.mean(), repeats.runs())));
            }
            histories.add(new History(subject, size, judged.getKey(), judged.getValue(), samples));
        }
    }

    private static Repeats repeats(List<Measured> measured) {
        return new Repeats(measured.stream().map(Measured::entry).toList());
    }

    private static <K> Map<K, List<Measured>> group(
            List<Measured> measured, Function<Measured, K> key) {
        return measured.stream().collect(groupingBy(key, LinkedHashMap::new, toList()));
    }
}
