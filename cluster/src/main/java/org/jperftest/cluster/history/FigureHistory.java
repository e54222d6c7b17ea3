package org.jperftest.cluster.history;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jperftest.analysis.trend.Course;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Quantiles;

/**
 * The figures of every port and uplink, result after result. A change is put down to the widest
 * part that shares it, and to a part within that only if it changed beyond it.
 */
public final class FigureHistory {
    /** The chance that any series of a steady fabric is picked. */
    private static final double FALSE_ALARM = 0.01;

    /**
     * A series that changed.
     *
     * @param logs for each point, NaN where it has none
     * @param ports those that it is made of
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Changed(Series series, double[] logs, List<Series> ports) {}

    /** Tells whether a course is of interest. */
    public interface Interest {
        boolean in(Series series, Course course);
    }

    private final Map<Series, Integer> columns = new LinkedHashMap<>();
    private final Map<Series, List<Series>> parents = new HashMap<>();

    /** Logarithms by column. A point lacks the columns that came after it. */
    private final List<float[]> points = new ArrayList<>();

    public void add(ClusterResult result) {
        var figures = new RunFigures(result);
        figures.values.keySet().forEach(series -> columns.putIfAbsent(series, columns.size()));
        parents.putAll(figures.parents);
        var point = new float[columns.size()];
        Arrays.fill(point, Float.NaN);
        figures.values.forEach(
                (series, value) ->
                        point[requireNonNull(columns.get(series))] = (float) Math.log(value));
        points.add(point);
    }

    /** Makes one point of this one and the next, which stand for so many results each. */
    public void merge(int point, int weight, int nextWeight) {
        float[] first = points.remove(point);
        float[] next = points.get(point);
        for (int column = 0; column < first.length; column++) {
            if (!Float.isNaN(first[column])) {
                next[column] =
                        Float.isNaN(next[column])
                                ? first[column]
                                : (weight * first[column] + nextWeight * next[column])
                                        / (weight + nextWeight);
            }
        }
    }

    /** The whole fabric in each test, whether it changed or not. */
    public List<Changed> fabric() {
        return groups().entrySet().stream()
                .filter(group -> group.getKey().scope() == Series.Scope.FABRIC)
                .map(
                        group ->
                                new Changed(
                                        group.getKey(),
                                        medians(group.getValue()),
                                        group.getValue()))
                .toList();
    }

    /** The widest first. */
    public List<Changed> changed(double threshold, Interest interest) {
        var all = new ArrayList<>(groups().entrySet());
        all.removeIf(group -> group.getValue().size() < 2);
        columns.keySet().forEach(series -> all.add(Map.entry(series, List.of(series))));
        all.sort(comparing(group -> group.getKey().scope()));
        double alpha = FALSE_ALARM / Math.max(1, all.size());
        var found = new LinkedHashMap<Series, Changed>();
        for (var group : all) {
            Series series = group.getKey();
            List<Series> ports = group.getValue();
            Predicate<double[]> moves =
                    logs -> {
                        double[] known = DoubleStream.of(logs).filter(Double::isFinite).toArray();
                        return known.length >= Course.FEWEST_NIGHTS
                                && interest.in(series, Course.of(known, alpha, threshold));
                    };
            double[] own = ports.size() == 1 ? logs(ports.getFirst()) : shared(ports);
            if (parents.getOrDefault(ports.getFirst(), List.of(series.fabric())).stream()
                            .map(found::get)
                            .filter(Objects::nonNull)
                            .reduce((_, narrower) -> narrower)
                            .map(wider -> moves.test(difference(own, wider.logs())))
                            .orElse(true)
                    && moves.test(own)) {
                found.put(series, new Changed(series, medians(ports), ports));
            }
        }
        return List.copyOf(found.values());
    }

    private Map<Series, List<Series>> groups() {
        var groups = new LinkedHashMap<Series, List<Series>>();
        for (Series port : columns.keySet()) {
            parents.getOrDefault(port, List.of())
                    .forEach(
                            wider ->
                                    groups.computeIfAbsent(wider, _ -> new ArrayList<>())
                                            .add(port));
        }
        return groups;
    }

    private double[] logs(Series series) {
        int column = requireNonNull(columns.get(series));
        return points.stream()
                .mapToDouble(point -> column < point.length ? point[column] : Double.NaN)
                .toArray();
    }

    private double[] medians(List<Series> ports) {
        return across(
                ports.stream().map(this::logs).toList(),
                sorted -> (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2);
    }

    /** What three quarters of the ports have lost at least, each against its own first figures. */
    private double[] shared(List<Series> ports) {
        var centred = new ArrayList<double[]>();
        for (Series port : ports) {
            double[] logs = logs(port);
            double start =
                    Quantiles.median(
                            DoubleStream.of(logs)
                                    .filter(Double::isFinite)
                                    .limit(Course.FEWEST_NIGHTS / 2));
            centred.add(DoubleStream.of(logs).map(log -> log - start).toArray());
        }
        boolean latency = ports.getFirst().latency();
        return across(
                centred,
                sorted ->
                        sorted[
                                latency
                                        ? (sorted.length - 1) / 4
                                        : sorted.length - 1 - (sorted.length - 1) / 4]);
    }

    private double[] across(List<double[]> series, ToDoubleFunction<double[]> ofSorted) {
        return IntStream.range(0, points.size())
                .mapToObj(
                        point ->
                                series.stream()
                                        .mapToDouble(logs -> logs[point])
                                        .filter(Double::isFinite)
                                        .sorted()
                                        .toArray())
                .mapToDouble(
                        sorted -> sorted.length == 0 ? Double.NaN : ofSorted.applyAsDouble(sorted))
                .toArray();
    }

    private static double[] difference(double[] one, double[] other) {
        return IntStream.range(0, one.length).mapToDouble(at -> one[at] - other[at]).toArray();
    }
}
