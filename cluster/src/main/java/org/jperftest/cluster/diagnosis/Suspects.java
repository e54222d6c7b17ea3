package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.result.Deviation;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.Suspect.CommandOnNode;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.result.Suspect.PortOnNode;
import org.jperftest.cluster.result.Suspect.Way;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.cluster.topology.Topology.Place;
import org.jspecify.annotations.Nullable;

/** Makes one suspect of all that the tests and rails say about the same nodes. */
record Suspects(
        List<NodeState> nodes,
        ClusterOptions options,
        Topology topology,
        List<Deviation> differences,
        int rails) {
    private static final Comparator<Finding> WORST_FIRST =
            comparing(Finding::fault).thenComparingDouble(found -> -found.severity());

    private record Subject(Kind kind, List<Integer> nodes, List<String> switches) {
        static Subject of(Finding found) {
            Blame blame = found.blame();
            return blame == null || blame.switches().isEmpty()
                    ? new Subject(found.kind(), found.nodes(), List.of())
                    : new Subject(
                            found.kind(),
                            found.kind() == Kind.PATH ? found.nodes() : List.of(),
                            blame.switches());
        }
    }

    /** The gravest symptom first, and within it the worst figure. */
    List<Suspect> of(List<Finding> findings) {
        var bySubject = new LinkedHashMap<Subject, List<Finding>>();
        for (Finding found : findings) {
            boolean turned =
                    found.kind() == Kind.LINK
                            && bySubject.containsKey(
                                    new Subject(Kind.LINK, found.nodes().reversed(), List.of()));
            Finding own = turned ? turned(found) : found;
            bySubject.computeIfAbsent(Subject.of(own), _ -> new ArrayList<>()).add(own);
        }
        return bySubject.values().stream()
                .map(all -> all.stream().sorted(comparing(Finding::fault)).toList())
                .sorted(
                        comparing((List<Finding> all) -> all.getFirst().fault().symptom)
                                .thenComparingDouble(
                                        all -> -Collections.min(all, WORST_FIRST).severity())
                                .thenComparingInt(all -> all.getFirst().nodes().getFirst()))
                .map(this::suspect)
                .toList();
    }

    private static Finding turned(Finding link) {
        Way direction = link.direction() == Way.SENDING ? Way.RECEIVING : link.direction();
        return new Finding(
                link.kind(),
                link.nodes().reversed(),
                link.rails(),
                link.fault(),
                direction,
                link.evidence(),
                link.example(),
                link.severity());
    }

    private Suspect suspect(List<Finding> all) {
        Finding first = all.getFirst();
        List<Finding> same = all.stream().filter(found -> found.fault() == first.fault()).toList();
        Way direction =
                same.stream()
                        .map(Finding::direction)
                        .filter(Objects::nonNull)
                        .reduce(Way::and)
                        .orElse(null);
        List<PortOnNode> shown = ports(same);
        String where = String.join(",", devices(shown));
        if (first.kind() == Kind.NODE
                && shown.size() == 1
                && !shown.getFirst().identity().isEmpty()) {
            where += " (" + shown.getFirst().identity() + ")";
        }
        Flow example =
                all.stream()
                        .map(Finding::example)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .or(() -> anyTestOf(first))
                        .orElse(null);
        return new Suspect(
                first.kind(),
                all.stream().flatMap(found -> names(found).stream()).distinct().toList(),
                first.blame() == null ? null : first.blame().switches(),
                first.fault().symptom,
                direction,
                example == null ? null : example.test().kind().tool(),
                example == null ? null : example.rail(),
                shown.stream().map(PortOnNode::device).distinct().toList(),
                ports(all),
                describe(first, where, direction)
                        + " "
                        + first.fault().verb
                        + manner(first, direction),
                evidence(all),
                differencesOf(first),
                repeat(first, example),
                null);
    }

    private List<CommandOnNode> repeat(Finding found, @Nullable Flow example) {
        var commands = new RepeatCommands(nodes);
        return switch (found.fault()) {
            case SLOW_UPLINK, FEWER_UPLINKS, UPLINK_TRAINED_LOW -> commands.bisection(options);
            case WRONG_RAIL -> List.of();
            default -> example == null ? List.of() : commands.of(example, found.fault());
        };
    }

    /**
     * For a port that the inventory or a counter has shown: the first test, with any node that
     * works.
     */
    private Optional<Flow> anyTestOf(Finding found) {
        int node = found.nodes().getFirst();
        int rail = found.rails().getFirst();
        return IntStream.range(0, ports(List.of(found)).isEmpty() ? 0 : nodes.size())
                .filter(
                        other ->
                                other != node
                                        && nodes.get(other).absence() == null
                                        && nodes.get(other).usablePort(rail).isPresent())
                .mapToObj(other -> new Flow(options.tests().getFirst(), rail, node, other))
                .findFirst();
    }

    /** One sentence for each fault and direction, and a short one for its other ports and tests. */
    private String evidence(List<Finding> all) {
        boolean severalPorts = devices(ports(all)).size() > 1;
        var sentences = new ArrayList<String>();
        var groups =
                all.stream()
                        .collect(
                                groupingBy(
                                        Suspects::sameness,
                                        LinkedHashMap::new,
                                        Collectors.toList()));
        for (List<Finding> alike : groups.values()) {
            Finding first = alike.getFirst();
            List<String> own = devices(ports(List.of(first)));
            boolean namesPort = severalPorts && own.size() == 1;
            String shown =
                    (first.example() == null ? "" : "in " + tool(first) + ", ") + first.evidence();
            if (sentences.isEmpty()) {
                boolean where = namesPort && first.example() != null;
                sentences.add(where ? "on " + own.getFirst() + " " + shown : shown);
            } else {
                String does = first.fault().verb + manner(first, first.direction());
                sentences.add((namesPort ? own.getFirst() : "It") + " also " + does + ": " + shown);
            }
            elsewhere(alike, own).ifPresent(sentences::add);
        }
        return String.join(" ", sentences);
    }

    /** The ports and tests that show the same as the first finding. */
    private Optional<String> elsewhere(List<Finding> alike, List<String> named) {
        List<String> others =
                devices(ports(alike)).stream().filter(device -> !named.contains(device)).toList();
        List<String> tests =
                alike.stream()
                        .filter(found -> found.example() != null)
                        .map(Suspects::tool)
                        .distinct()
                        .skip(1)
                        .toList();
        String where =
                (others.isEmpty() ? "" : " on " + String.join(", ", others))
                        + (tests.isEmpty() ? "" : " in " + String.join(", ", tests));
        return where.isEmpty() ? Optional.empty() : Optional.of("The same shows" + where + ".");
    }

    /** What the inventory or a counter shows has its own words for each port. */
    private static List<Object> sameness(Finding found) {
        return List.of(
                found.fault(),
                String.valueOf(found.direction()),
                found.example() == null ? found.evidence() : "");
    }

    private static String tool(Finding found) {
        return requireNonNull(found.example()).test().kind().tool();
    }

    /** A node that is missing as a whole, or has no device at all, has no port to name. */
    private List<PortOnNode> ports(List<Finding> findings) {
        var ports = new TreeMap<Long, PortOnNode>();
        for (Finding found : findings) {
            for (int node : found.nodes()) {
                NodeState state = nodes.get(node);
                for (int rail : found.rails()) {
                    Port port = state.port(rail);
                    boolean whole =
                            found.fault() == Fault.NO_DEVICE
                                    || (found.fault() == Fault.MISSING && state.absence() != null);
                    if (port != null && port.fitted() && !whole) {
                        PortOnNode own = PortOnNode.of(state.name(), port);
                        Place place = topology.place(node, rail);
                        ports.put(
                                (long) node * rails + rail,
                                place == null ? own : own.on(place.leaf().name(), place.port()));
                    }
                }
            }
        }
        return List.copyOf(ports.values());
    }

    private static List<String> devices(List<PortOnNode> ports) {
        return ports.stream().map(PortOnNode::name).distinct().toList();
    }

    private List<String> names(Finding found) {
        return found.nodes().stream().map(node -> nodes.get(node).name()).toList();
    }

    private String describe(Finding found, String where, @Nullable Way direction) {
        List<String> names = names(found);
        String ports = where.isEmpty() ? "" : " " + where;
        return switch (found.kind()) {
            case NODE -> names.getFirst() + ports;
            case SWITCH, PATH ->
                    requireNonNull(found.blame()).subject()
                            + (rails > 1 && !ports.isEmpty() ? " on" + ports : "");
            case LINK ->
                    "the link between %s and %s on%s"
                            .formatted(names.getFirst(), names.getLast(), ports);
            case GROUP ->
                    "the group "
                            + HostList.compress(names)
                            + ports
                            + (direction == null
                                    ? ""
                                    : " is fine within itself, but with the rest it");
        };
    }

    private String manner(Finding found, @Nullable Way direction) {
        if (direction == null) {
            return "";
        }
        if (direction == Way.BOTH) {
            return " in both directions";
        }
        boolean sends = direction == Way.SENDING;
        if (found.kind() == Kind.LINK) {
            List<String> ends = sends ? names(found) : names(found).reversed();
            return " from " + ends.getFirst() + " to " + ends.getLast();
        }
        if (found.example() != null && found.example().test().kind().isLatency()) {
            return sends ? " when it posts" : " when it answers";
        }
        return " when " + direction;
    }

    private List<String> differencesOf(Finding subject) {
        Set<String> own = new HashSet<>(names(subject));
        var found = new ArrayList<String>();
        for (Deviation difference : differences) {
            List<String> holders = difference.nodes().stream().filter(own::contains).toList();
            if (!holders.isEmpty()) {
                found.add(
                        (subject.kind() == Kind.NODE ? "" : HostList.compress(holders) + ": ")
                                + Differences.describe(difference, rails));
            }
        }
        return found;
    }
}
