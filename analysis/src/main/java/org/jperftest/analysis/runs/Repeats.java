package org.jperftest.analysis.runs;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jperftest.analysis.stats.LogSample;
import org.jperftest.result.Measurement;

/** The runs of one test at one message size. */
public record Repeats(List<Entry> entries) {
    /** A run and its figures at this size. */
    public record Entry(Run run, Point point) {}

    public static SortedMap<Long, Repeats> bySize(List<Run> runs) {
        var sizes = new TreeMap<Long, Repeats>();
        for (Run run : runs) {
            for (Point point : run.points()) {
                sizes.computeIfAbsent(point.bytes(), _ -> new Repeats(new ArrayList<>()))
                        .entries()
                        .add(new Entry(run, point));
            }
        }
        return sizes;
    }

    public List<Run> runs() {
        return entries.stream().map(Entry::run).toList();
    }

    /** One of the runs, for what they all share. */
    public Run first() {
        return entries.getFirst().run();
    }

    /** Splits the runs by a key of their set-ups, in the order of the keys. */
    public Map<String, Repeats> splitBy(Function<RunSetup, String> key) {
        // The many runs of a long log share a few set-ups, so each key is worked out once.
        var keys = new IdentityHashMap<RunSetup, String>();
        var groups = new TreeMap<String, Repeats>();
        for (Entry entry : entries) {
            String name = keys.computeIfAbsent(entry.run().setup(), key);
            groups.computeIfAbsent(name, _ -> new Repeats(new ArrayList<>())).entries.add(entry);
        }
        return groups;
    }

    /** The same by the values of some settings, such as {@code mtu=1024 tx-depth=16}. */
    public Map<String, Repeats> splitBy(List<String> settings) {
        return splitBy(setup -> setup.describe(settings));
    }

    /** The rows of those runs that are our own. */
    public List<Measurement> details() {
        return entries.stream().flatMap(entry -> entry.point().rows().stream()).toList();
    }

    /** One value from each run that measured the metric. */
    public Optional<LogSample> sample(Metric metric) {
        double[] values =
                entries.stream()
                        .map(entry -> entry.point().values().get(metric))
                        .filter(Objects::nonNull)
                        .mapToDouble(Double::doubleValue)
                        .toArray();
        return values.length == 0
                ? Optional.empty()
                : Optional.of(LogSample.of(values, metric.offset()));
    }

    /** Those that any run measured, in a new set. */
    public Set<Metric> metrics() {
        Set<Metric> metrics = EnumSet.noneOf(Metric.class);
        entries.forEach(entry -> metrics.addAll(entry.point().values().keySet()));
        return metrics;
    }

    /** The figure that the test exists for. */
    public Metric headline() {
        return Collections.min(metrics());
    }
}
