package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.result.Deviation;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.result.Suspect.Symptom;
import org.jperftest.cluster.result.Suspect.Way;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jspecify.annotations.Nullable;

/** Makes one suspect of all that the tests and rails say about the same nodes. */
public final class Suspects {
    private static final Duration REPEAT_TIME = Duration.ofSeconds(5);

    /** One symptom, from a finding or from a node's state. */
    private record Sign(
            Symptom symptom,
            @Nullable Way direction,
            @Nullable String device,
            String verb,
            String evidence,
            @Nullable Flow example) {
        boolean saysTheSameAs(Sign other) {
            return symptom == other.symptom
                    && direction == other.direction
                    && Objects.equals(device, other.device);
        }
    }

    private record Subject(Kind kind, List<Integer> ranks) {}

    private final List<NodeState> nodes;
    private final List<Deviation> differences;
    private final int rails;
    private final Map<Subject, List<Sign>> signs = new LinkedHashMap<>();

    private Suspects(List<NodeState> nodes, List<Deviation> differences, int rails) {
        this.nodes = nodes;
        this.differences = differences;
        this.rails = rails;
    }

    /** The gravest first. */
    public static List<Suspect> of(
            List<Finding> findings, List<NodeState> nodes, List<Deviation> differences, int rails) {
        var suspects = new Suspects(nodes, differences, rails);
        IntStream.range(0, nodes.size()).forEach(suspects::addState);
        findings.stream()
                .filter(finding -> !explainedByANode(finding, findings))
                .forEach(suspects::add);
        return suspects.signs.entrySet().stream()
                .sorted(comparingInt(entry -> entry.getKey().ranks().getFirst()))
                .map(entry -> suspects.suspect(entry.getKey(), entry.getValue()))
                .sorted(comparing(Suspect::symptom))
                .toList();
    }

    /** A test that saw only one pair of a bad node must not add that pair as a link. */
    private static boolean explainedByANode(Finding link, List<Finding> findings) {
        return link.kind() == Kind.LINK
                && findings.stream()
                        .anyMatch(
                                other ->
                                        other.kind() == Kind.NODE
                                                && other.symptom() == link.symptom()
                                                && link.nodes().containsAll(other.nodes()));
    }

    private void addState(int rank) {
        NodeState node = nodes.get(rank);
        var subject = new Subject(Kind.NODE, List.of(rank));
        if (node.absence() != null) {
            add(
                    subject,
                    new Sign(
                            Symptom.MISSING,
                            null,
                            null,
                            "is missing",
                            "it " + node.absence() + ".",
                            null));
        }
        for (int rail = 0; rail < rails; rail++) {
            NodeInventory.Port port = node.port(rail);
            if (port != null && port.problem() != null) {
                add(
                        subject,
                        new Sign(
                                Symptom.UNREACHABLE,
                                null,
                                null,
                                "has no usable device",
                                port.problem(),
                                null));
            }
        }
    }

    private void add(Finding finding) {
        Flow example = finding.example();
        var subject = new Subject(finding.kind(), finding.nodes());
        Way direction = finding.direction();
        if (finding.kind() == Kind.LINK
                && signs.containsKey(new Subject(Kind.LINK, finding.nodes().reversed()))) {
            subject = new Subject(Kind.LINK, finding.nodes().reversed());
            direction = direction == Way.SENDING ? Way.RECEIVING : direction;
        }
        add(
                subject,
                new Sign(
                        finding.symptom(),
                        direction,
                        device(finding.nodes().getFirst(), example.rail()),
                        verb(finding.symptom()),
                        "in " + example.test().kind().tool() + ", " + finding.evidence(),
                        example));
    }

    private void add(Subject subject, Sign sign) {
        signs.computeIfAbsent(subject, _ -> new ArrayList<>()).add(sign);
    }

    private Suspect suspect(Subject subject, List<Sign> all) {
        all.sort(comparing(Sign::symptom));
        Sign first = all.getFirst();
        List<Sign> same = all.stream().filter(sign -> sign.symptom() == first.symptom()).toList();
        Way direction =
                same.stream()
                        .map(Sign::direction)
                        .filter(Objects::nonNull)
                        .reduce(Way::and)
                        .orElse(null);
        List<String> devices =
                same.stream().map(Sign::device).filter(Objects::nonNull).distinct().toList();
        Optional<Flow> example =
                all.stream().map(Sign::example).filter(Objects::nonNull).findFirst();
        var evidence = new StringBuilder(first.evidence());
        Sign previous = first;
        for (Sign sign : all.subList(1, all.size())) {
            if (sign.example() != null && sign.saysTheSameAs(previous)) {
                evidence.append(" The same shows in " + sign.example().test().kind().tool() + ".");
            } else {
                evidence.append(
                        " It also %s%s%s: %s"
                                .formatted(
                                        sign.verb(),
                                        rails > 1 && sign.device() != null
                                                ? " on " + sign.device()
                                                : "",
                                        manner(subject, sign.symptom(), sign.direction()),
                                        sign.evidence()));
            }
            previous = sign;
        }
        return new Suspect(
                subject.kind(),
                names(subject),
                first.symptom(),
                direction,
                example.map(flow -> flow.test().kind().tool()).orElse(null),
                example.map(Flow::rail).orElse(null),
                devices,
                describe(subject, devices, direction)
                        + " "
                        + first.verb()
                        + manner(subject, first.symptom(), direction),
                evidence.toString(),
                differencesOf(subject),
                example.map(this::commands).orElse(List.of()));
    }

    private List<String> names(Subject subject) {
        return subject.ranks().stream().map(rank -> nodes.get(rank).name()).toList();
    }

    private String describe(Subject subject, List<String> devices, @Nullable Way direction) {
        List<String> names = names(subject);
        String adapters = devices.isEmpty() ? "" : " " + String.join(",", devices);
        return switch (subject.kind()) {
            case NODE -> names.getFirst() + adapters;
            case LINK ->
                    "the link between %s and %s%s"
                            .formatted(
                                    names.getFirst(),
                                    names.getLast(),
                                    adapters.isEmpty() ? "" : " on" + adapters);
            case GROUP ->
                    "the group "
                            + HostList.compress(names)
                            + adapters
                            + (direction == null
                                    ? ""
                                    : " is fine within itself, but with the rest it");
        };
    }

    private static String verb(Symptom symptom) {
        return switch (symptom) {
            case DAMAGE -> "damages data";
            case MISSING -> "is missing";
            case UNREACHABLE -> "cannot finish a test";
            case SLOW -> "is slow";
            case LATENCY -> "has high latency";
        };
    }

    private String manner(Subject subject, Symptom symptom, @Nullable Way direction) {
        if (direction == null) {
            return "";
        }
        if (direction == Way.BOTH) {
            return " in both directions";
        }
        boolean sends = direction == Way.SENDING;
        if (subject.kind() == Kind.LINK) {
            List<String> ends = sends ? names(subject) : names(subject).reversed();
            return " from " + ends.getFirst() + " to " + ends.getLast();
        }
        if (symptom == Symptom.LATENCY) {
            return sends ? " when it posts" : " when it answers";
        }
        return " when " + direction;
    }

    private List<String> differencesOf(Subject subject) {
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

    private String device(int rank, int rail) {
        return requireNonNull(nodes.get(rank).port(rail)).device();
    }

    private List<Suspect.CommandOnNode> commands(Flow flow) {
        NodeState server = nodes.get(flow.server());
        TestSpec test = flow.test();
        if (!test.settings().has(Flags.ITERATIONS) && !test.settings().has(Flags.MARGIN)) {
            test = test.with(Flags.DURATION, REPEAT_TIME);
        }
        var serving = command(flow, flow.server());
        var asking = command(flow, flow.client());
        new TreeMap<>(test.flags())
                .forEach(
                        (name, value) -> {
                            Flag<?> flag = requireNonNull(Flags.named(name));
                            String shortest =
                                    flag.names().getLast().length() == 2
                                            ? flag.names().getLast()
                                            : flag.toString();
                            List<String> words =
                                    flag.label().isEmpty()
                                            ? List.of(shortest)
                                            : List.of(shortest, value);
                            asking.addAll(words);
                            if (flag.scope() == Flag.Scope.OWN) {
                                serving.addAll(words);
                            }
                        });
        serving.add("--server");
        asking.add(requireNonNull(server.inventory()).hostname());
        return List.of(
                new Suspect.CommandOnNode(server.name(), shell(serving)),
                new Suspect.CommandOnNode(nodes.get(flow.client()).name(), shell(asking)));
    }

    private List<String> command(Flow flow, int rank) {
        NodeInventory.Port port = requireNonNull(nodes.get(rank).port(flow.rail()));
        var words =
                new ArrayList<>(
                        List.of("jperftest", flow.test().kind().tool(), "-d", port.device()));
        if (port.port() != 1) {
            words.addAll(List.of("-i", Integer.toString(port.port())));
        }
        if (port.gidIndex() != null) {
            words.addAll(List.of("-x", port.gidIndex().toString()));
        }
        return words;
    }

    private static String shell(List<String> words) {
        return words.stream().map(Text::shellWord).collect(joining(" "));
    }
}
