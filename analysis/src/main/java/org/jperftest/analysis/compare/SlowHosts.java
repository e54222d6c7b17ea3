package org.jperftest.analysis.compare;

import static java.util.Comparator.comparingDouble;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jperftest.analysis.compare.Comparison.Row;
import org.jperftest.analysis.conclusion.Statement;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Repeats;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.RunSetup;
import org.jperftest.analysis.stats.ChangeVerdict;
import org.jperftest.analysis.stats.LogSample;
import org.jperftest.analysis.text.Text;

/**
 * Compares each pair of hosts with the others that ran the same test with the same options and
 * model of adapter. The reference is the pair at the upper quartile, so that many may be slow.
 */
public record SlowHosts(List<Row> rows) {
    /** Settings that differ from host to host without being a choice. */
    private static final List<String> OF_A_HOST = List.of("ib-dev", "remote-ib-dev", "gid-index");

    /** With one run each, a slow host must also lie this many median absolute deviations out. */
    private static final double DEVIATIONS = 7;

    public static SlowHosts among(Collection<List<Run>> tests, double threshold) {
        var pairs = new ArrayList<Pair>();
        var noise = new IdentityHashMap<Pair, Double>();
        for (List<Run> runs : tests) {
            for (var size : Repeats.bySize(runs).entrySet()) {
                for (Repeats alike : size.getValue().splitBy(SlowHosts::likeness).values()) {
                    pair(size.getKey(), alike, pairs, noise);
                }
            }
        }
        var rows = new ArrayList<Row>();
        for (Row row : Comparison.judge(pairs, threshold)) {
            boolean mayBeNoise =
                    row.beyond()
                            && row.finding().interval() == null
                            && Math.abs(Math.log1p(row.finding().change()))
                                    <= noise.getOrDefault(row.pair(), 0.0);
            rows.add(
                    mayBeNoise
                            ? new Row(row.pair(), row.finding(), ChangeVerdict.INCONCLUSIVE, true)
                            : row);
        }
        return new SlowHosts(rows);
    }

    /** Empty if no host is slow. With one run each it is only a doubt. */
    public Optional<Statement> statement(String prefix) {
        List<Row> slow = Comparison.worstFirst(rows.stream().filter(Row::regression));
        if (slow.isEmpty()) {
            return Optional.empty();
        }
        var worstOfEach = new LinkedHashMap<String, String>();
        slow.forEach(row -> worstOfEach.putIfAbsent(row.pair().subject().variant(), row.phrase()));
        List<String> phrases = List.copyOf(worstOfEach.values());
        return Optional.of(
                Statement.of(
                        slow.stream().anyMatch(row -> row.finding().isReal())
                                ? Tone.BAD
                                : Tone.DOUBTFUL,
                        prefix + "Against other hosts, " + Text.shortList(phrases, 3) + ".",
                        phrases.size() > 3 ? phrases : List.of()));
    }

    private static void pair(
            long bytes, Repeats alike, List<Pair> pairs, IdentityHashMap<Pair, Double> noise) {
        if (alike.splitBy(RunSetup.HOSTS).size() < 2) {
            return;
        }
        List<String> varying =
                Stream.concat(RunSetup.HOSTS.stream(), OF_A_HOST.stream())
                        .filter(name -> alike.splitBy(List.of(name)).size() > 1)
                        .toList();
        Map<String, Repeats> hosts = alike.splitBy(varying);
        Metric headline = alike.headline();
        int sign = headline.higherIsBetter() ? -1 : 1;
        List<Repeats> bestFirst =
                hosts.values().stream()
                        .filter(host -> host.sample(headline).isPresent())
                        .sorted(
                                comparingDouble(
                                        host -> sign * host.sample(headline).orElseThrow().mean()))
                        .toList();
        Repeats reference = bestFirst.get(bestFirst.size() / 4);
        var spread = new EnumMap<Metric, Double>(Metric.class);
        for (var host : hosts.entrySet()) {
            if (host.getValue().equals(reference)) {
                continue;
            }
            var subject = new Subject(reference.first().test(), host.getKey(), bytes);
            for (Pair pair : Pair.all(subject, reference, host.getValue())) {
                double deviation =
                        spread.computeIfAbsent(
                                pair.metric(), one -> deviation(hosts.values(), one));
                pairs.add(pair);
                noise.put(pair, DEVIATIONS * deviation);
            }
        }
    }

    /** The median absolute deviation of the hosts' logarithms, rounded down to one of them. */
    private static double deviation(Collection<Repeats> hosts, Metric metric) {
        double[] logs =
                hosts.stream()
                        .flatMap(host -> host.sample(metric).stream())
                        .mapToDouble(LogSample::mean)
                        .sorted()
                        .toArray();
        int middle = (logs.length - 1) / 2;
        return Arrays.stream(logs)
                .map(log -> Math.abs(log - logs[middle]))
                .sorted()
                .toArray()[middle];
    }

    private static String likeness(RunSetup setup) {
        var key = new TreeMap<>(setup.settings());
        RunSetup.HOSTS.forEach(key::remove);
        OF_A_HOST.forEach(key::remove);
        Map<String, String> facts = setup.facts();
        return "%s %s %s %s"
                .formatted(key, setup.fabric(), facts.get("adapter id"), facts.get("loopback"));
    }
}
