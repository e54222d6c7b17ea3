package org.jperftest.cluster.run;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.result.Suspect.Symptom;

/** The suspects of all passes of a burn-in, each once, with the times at which it showed. */
final class Sightings {
    /** The first so many, and the last. */
    private static final int MOST_PERIODS = 32;

    private static final int PERIODS_SHOWN = 4;

    private record Subject(Kind kind, Set<String> nodes, List<String> switches) {}

    private static final class Seen {
        final List<Suspect.Period> periods = new ArrayList<>();
        final int first;
        Suspect gravest;
        int last = Integer.MIN_VALUE;
        int passes;

        Seen(Suspect suspect, int pass) {
            gravest = suspect;
            first = pass;
        }
    }

    private final Map<Subject, Seen> seen = new LinkedHashMap<>();

    void add(int pass, Suspect.Period when, List<Suspect> suspects) {
        for (Suspect suspect : suspects) {
            Seen own =
                    seen.computeIfAbsent(
                            new Subject(
                                    suspect.kind(),
                                    Set.copyOf(suspect.nodes()),
                                    requireNonNullElse(suspect.switches(), List.of())),
                            _ -> new Seen(suspect, pass));
            if (suspect.symptom().compareTo(own.gravest.symptom()) < 0) {
                own.gravest = suspect;
            }
            if (own.last == pass) {
                continue;
            }
            String from = own.last == pass - 1 ? own.periods.removeLast().from() : when.from();
            if (own.periods.size() > MOST_PERIODS) {
                own.periods.removeLast();
            }
            own.periods.add(new Suspect.Period(from, when.to()));
            own.last = pass;
            own.passes++;
        }
    }

    /**
     * @param whole the passes that were completed. One more may have been interrupted
     */
    List<Suspect> suspects(int whole) {
        return seen.values().stream()
                .filter(own -> !isEdgeOfAnother(own))
                .map(own -> describe(own, whole))
                .toList();
    }

    /**
     * A pass in which a fault begins or ends sees only a part of it: a link or two of a node, or a
     * node of a switch.
     */
    private boolean isEdgeOfAnother(Seen part) {
        Suspect own = part.gravest;
        boolean link = own.kind() == Kind.LINK;
        if (part.passes > 2
                || !isOfDegree(own)
                || !(link || own.symptom() == Symptom.INTERMITTENT)) {
            return false;
        }
        return seen.values().stream()
                .filter(
                        other ->
                                other.gravest.kind() == Kind.SWITCH
                                        ? own.kind() != Kind.SWITCH
                                        : link && other.gravest.kind() == Kind.NODE)
                .filter(
                        other ->
                                isOfDegree(other.gravest)
                                        && !Collections.disjoint(
                                                other.gravest.nodes(), own.nodes()))
                .anyMatch(
                        other ->
                                IntStream.of(part.first, part.last)
                                        .allMatch(
                                                pass ->
                                                        pass == other.first - 1
                                                                || pass == other.last + 1));
    }

    static boolean isOfDegree(Suspect suspect) {
        return suspect.symptom() == Symptom.SLOW
                || suspect.symptom() == Symptom.LATENCY
                || suspect.symptom() == Symptom.INTERMITTENT;
    }

    private static Suspect describe(Seen own, int whole) {
        Suspect suspect = own.gravest;
        int passes = Math.max(whole, own.last + 1);
        boolean cameAndWent = own.passes < passes - own.first && isOfDegree(suspect);
        List<String> times =
                own.periods.stream()
                        .map(
                                period ->
                                        Text.time(Instant.parse(period.from())).replace(" UTC", "")
                                                + " to "
                                                + Text.time(Instant.parse(period.to())))
                        .toList();
        return suspect.seen(
                cameAndWent ? Symptom.INTERMITTENT : suspect.symptom(),
                suspect.headline()
                        + (cameAndWent && suspect.symptom() != Symptom.INTERMITTENT
                                ? ", now and then"
                                : ""),
                suspect.evidence()
                        + (own.passes == passes
                                ? " It showed in every pass."
                                : " It showed in %d of %d passes: %s."
                                        .formatted(
                                                own.passes,
                                                passes,
                                                Text.shortList(times, PERIODS_SHOWN))),
                List.copyOf(own.periods));
    }
}
