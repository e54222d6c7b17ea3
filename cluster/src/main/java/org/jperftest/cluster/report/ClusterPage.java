package org.jperftest.cluster.report;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.page.Html;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.diagnosis.Differences;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.ClusterResult.NodeResult;
import org.jperftest.cluster.result.Load;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Probe;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.SwitchTree;
import org.jperftest.cluster.result.TestSummary;
import org.jperftest.host.PortCounters;
import org.jperftest.result.Latency;
import org.jspecify.annotations.Nullable;

/**
 * report.html: all that it shows, in the order in which it shows it. Its script decides nothing,
 * and sets text only as text.
 */
public record ClusterPage(
        String title,
        Tone tone,
        String headline,
        String version,
        String startedAt,
        String command,
        List<String> coverage,
        List<String> figures,
        List<String> notices,
        List<Copyable> hostLists,
        List<PageSuspect> suspects,
        List<String> differences,
        Map<Shade, Shade.Look> grades,
        List<PageSwitch> tree,
        List<PageNode> nodes,
        List<PageSeries> series,
        List<SenderTable> senders) {

    public static final String NAME = "report.html";

    /** Text with a copy button. */
    record Copyable(String label, String text) {}

    /**
     * @param ranks its nodes' places
     * @param series the place of the test and rail that show it
     */
    record PageSuspect(
            String headline,
            List<String> evidence,
            List<Copyable> commands,
            List<Integer> ranks,
            int series) {}

    /**
     * @param facts its inventory, and the counters of trouble that moved
     */
    record PageNode(String name, List<String> problems, Map<String, String> facts) {}

    /** The senders of a load or a probe on one rail, worst first. */
    record SenderTable(String title, List<String> lines, List<Sender> senders) {}

    record Sender(
            int rank,
            Load.@Nullable Share share,
            @Nullable Latency idle,
            @Nullable Latency loaded) {}

    public static ClusterPage of(ClusterResult result) {
        return of(result, "jperftest cluster");
    }

    /** The nodes in the order of their first rail's leaves, and those without one last. */
    private static List<NodeResult> bySwitch(ClusterResult result) {
        SwitchTree tree = result.topology();
        var leafOf = new HashMap<String, Integer>();
        for (int rail = 0;
                tree != null && rail < result.nodes().getFirst().counters().size();
                rail++) {
            int place = 0;
            for (SwitchTree.Entry entry : tree.switches()) {
                for (SwitchTree.Plug plug : entry.ports()) {
                    if (plug.rail() == rail) {
                        leafOf.putIfAbsent(plug.node(), place);
                    }
                }
                place++;
            }
        }
        return result.nodes().stream()
                .sorted(comparingInt(node -> leafOf.getOrDefault(node.name(), Integer.MAX_VALUE)))
                .toList();
    }

    static ClusterPage of(ClusterResult result, String title) {
        List<NodeResult> ordered = bySwitch(result);
        var text = new VerdictText(result);
        var places = new HashMap<String, Integer>();
        ordered.forEach(node -> places.put(node.name(), places.size()));
        int rails = result.nodes().getFirst().counters().size();
        List<SuspectText> suspects = SuspectText.of(result);
        Map<String, List<Suspect>> suspectsOf = result.suspectsByNode();
        var grades = new EnumMap<Shade, Shade.Look>(Shade.class);
        Stream.of(Shade.values()).forEach(shade -> grades.put(shade, shade.look));
        return new ClusterPage(
                title,
                result.passed() ? Tone.GOOD : Tone.BAD,
                text.headline(),
                result.version(),
                result.startedAt(),
                command(result),
                text.coverage(),
                text.figures(),
                result.notices(),
                text.hostLists().entrySet().stream()
                        .map(list -> new Copyable(list.getKey(), list.getValue()))
                        .toList(),
                suspects.stream().map(suspect -> suspect(suspect, result, places)).toList(),
                result.differences().stream()
                        .map(
                                difference ->
                                        HostList.compress(difference.nodes())
                                                + ": "
                                                + Differences.describe(difference, rails))
                        .toList(),
                grades,
                PageSwitch.of(result),
                ordered.stream()
                        .map(node -> node(node, suspectsOf.getOrDefault(node.name(), List.of())))
                        .toList(),
                series(result, ordered, places),
                IntStream.range(0, rails)
                        .boxed()
                        .flatMap(rail -> senders(result, rail, places))
                        .toList());
    }

    private static String command(ClusterResult result) {
        return result.settings().entrySet().stream()
                .map(
                        flag ->
                                " --"
                                        + flag.getKey()
                                        + (flag.getValue().equals("true")
                                                ? ""
                                                : " " + Text.shellWord(flag.getValue())))
                .collect(joining("", "jperftest cluster", ""));
    }

    /** A node's name keeps its case. */
    static String sentence(String headline) {
        return headline.replaceFirst("^the (?=link |group |switch |path |whole |uplinks )", "The ")
                .replaceFirst("^a path ", "A path ")
                .replaceFirst("^one of ", "One of ")
                .replaceFirst("^each of ", "Each of ");
    }

    private static PageSuspect suspect(
            SuspectText text, ClusterResult result, Map<String, Integer> places) {
        Suspect suspect = text.suspect();
        // A probe has no series of its own, so its suspect gets the first on its rail.
        TestSummary shown =
                result.tests().stream()
                        .filter(test -> Objects.equals(test.rail(), suspect.rail()))
                        .max(comparing(test -> test.test().equals(suspect.test())))
                        .orElse(null);
        return new PageSuspect(
                sentence(text.headline()),
                Stream.concat(
                                Stream.of(
                                        suspect.evidence()
                                                .replaceFirst("^i(?=[nt]s? )", "I")
                                                .replaceFirst("^on ", "On ")),
                                text.details().stream())
                        .toList(),
                suspect.repeat().stream()
                        .map(step -> new Copyable("On " + step.node() + ":", step.command()))
                        .toList(),
                text.nodes().stream().map(node -> requireNonNull(places.get(node))).toList(),
                shown == null ? 0 : result.tests().indexOf(shown));
    }

    private static PageNode node(ClusterResult.NodeResult node, List<Suspect> suspects) {
        List<String> problems =
                suspects.stream().map(suspect -> sentence(suspect.headline()) + ".").toList();
        return new PageNode(node.name(), problems, facts(node));
    }

    private static Map<String, String> facts(ClusterResult.NodeResult node) {
        var facts = new LinkedHashMap<String, String>();
        NodeInventory inventory = node.inventory();
        if (inventory == null) {
            return facts;
        }
        Map<Differences.Property, String> properties = Differences.properties(inventory);
        for (int rail = 0; rail < inventory.adapters().size(); rail++) {
            Port port = inventory.adapters().get(rail);
            var words = new StringJoiner(", ");
            int position = rail;
            properties.forEach(
                    (property, value) -> {
                        if (Objects.equals(property.rail(), position)
                                && !property.name().equals("device")
                                && !value.equals(Differences.UNKNOWN)) {
                            words.add(property.name() + " " + value);
                        }
                    });
            Stream.of(
                            Suspect.PortOnNode.of(node.name(), port).identity(),
                            requireNonNullElse(port.problem(), ""))
                    .filter(more -> !more.isEmpty())
                    .forEach(words::add);
            node.counters()
                    .get(rail)
                    .forEach(
                            (counter, change) -> {
                                if (PortCounters.countsTrouble(counter)) {
                                    words.add("%s %+,d".formatted(counter, change));
                                }
                            });
            if (port.fitted()) {
                facts.put(
                        port.name() + (inventory.adapters().size() > 1 ? ", rail " + rail : ""),
                        words.toString());
            }
        }
        properties.forEach(
                (property, value) -> {
                    if (property.rail() == null) {
                        facts.put(property.name(), value);
                    }
                });
        return facts;
    }

    private static List<PageSeries> series(
            ClusterResult result, List<NodeResult> ordered, Map<String, Integer> places) {
        Function<PairResult, List<Object>> key = pair -> List.of(pair.test(), pair.rail());
        Map<List<Object>, List<PairResult>> pairs =
                Stream.concat(
                                result.pairs().stream(),
                                requireNonNullElse(result.earlierTests(), List.<PairResult>of())
                                        .stream())
                        .collect(groupingBy(key));
        Map<List<Object>, List<PairResult>> others =
                Stream.concat(
                                result.retests().stream(),
                                result.otherTests().stream()
                                        .filter(pair -> Shade.of(pair).isTrouble()))
                        .collect(groupingBy(key));
        return result.tests().stream()
                .map(
                        test -> {
                            List<Object> own = List.of(test.test(), test.rail());
                            return PageSeries.of(
                                    result,
                                    ordered,
                                    test,
                                    pairs.getOrDefault(own, List.of()),
                                    others.getOrDefault(own, List.of()),
                                    places);
                        })
                .toList();
    }

    /** One table for each load. The probes ran under the first, and are shown with it. */
    private static Stream<SenderTable> senders(
            ClusterResult result, int rail, Map<String, Integer> places) {
        var text = new LoadText(result);
        Probe probe =
                result.probes().stream()
                        .filter(each -> each.rail() == rail)
                        .findFirst()
                        .orElse(null);
        var tables = new ArrayList<SenderTable>();
        for (Load load : result.loads()) {
            if (load.rail() == rail) {
                tables.add(
                        table(
                                text.total(load),
                                load.senders(),
                                tables.isEmpty() ? probe : null,
                                text,
                                places));
            }
        }
        return tables.isEmpty() && probe != null
                ? Stream.of(table("Probes", List.of(), probe, text, places))
                : tables.stream();
    }

    private static SenderTable table(
            String title,
            List<Load.Share> shares,
            @Nullable Probe probe,
            LoadText text,
            Map<String, Integer> places) {
        var senders = new LinkedHashMap<String, Sender>();
        shares.forEach(
                share ->
                        senders.put(
                                share.node(),
                                new Sender(
                                        requireNonNull(places.get(share.node())),
                                        share,
                                        null,
                                        null)));
        for (Probe.Sender own :
                probe == null || probe.senders() == null
                        ? List.<Probe.Sender>of()
                        : probe.senders()) {
            Sender known = senders.get(own.node());
            senders.put(
                    own.node(),
                    new Sender(
                            requireNonNull(places.get(own.node())),
                            known == null ? null : known.share(),
                            own.idleNanos(),
                            own.loadedNanos()));
        }
        Comparator<Sender> worstFirst =
                comparingLong(
                                (Sender sender) ->
                                        sender.idle() == null ? 0 : -sender.idle().median())
                        .thenComparingDouble(
                                sender -> sender.share() == null ? 0 : sender.share().share());
        return new SenderTable(
                title,
                probe == null ? List.of() : text.probe(probe).stream().skip(1).toList(),
                senders.values().stream().sorted(worstFirst).toList());
    }

    public String html() {
        return new Html("/org/jperftest/cluster/cluster.js", this).text();
    }
}
