package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.Quantiles;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.result.Suspect.Way;

/** Retests the bad pairs that no candidate explains. */
final class LinkRetests {
    /** A node has this many tests in a direction before we say that it is fine there. */
    private static final int ENOUGH_TESTS = 3;

    /** The worst single pairs that are retested. */
    private static final int MAX_LINKS = 128;

    /** In an incast or an all-to-all, unequal rates are common. */
    private static final int MAX_LINKS_UNDER_LOAD = 4;

    private final Investigation state;

    LinkRetests(Investigation state) {
        this.state = state;
    }

    /** The bad pairs that no candidate explains, worst first. */
    private List<Judged> singlePairs() {
        return state.graph
                .without(state.candidates)
                .filter(Judged::bad)
                .sorted(Criterion.WORST_FIRST)
                .toList();
    }

    private int maxLinks() {
        return state.context.loaded() && state.inRounds.fault().comparesFigures()
                ? MAX_LINKS_UNDER_LOAD
                : MAX_LINKS;
    }

    /**
     * Where the rounds cannot tell a bad pair's sender from its receiver, tests each with other
     * partners. Damage may come and go, so its pairs always get that.
     */
    void crossTest() {
        var pairs = new ArrayList<Pair>();
        for (Judged bad : singlePairs().stream().limit(maxLinks()).toList()) {
            for (Way direction : Investigation.EACH_WAY) {
                int node = direction == Way.SENDING ? bad.from() : bad.to();
                if (state.needsNoRetest() || state.tests(node, direction).size() < ENOUGH_TESTS) {
                    partners(node)
                            .filter(partner -> partner != bad.from() && partner != bad.to())
                            .limit(ENOUGH_TESTS - 1)
                            .forEach(
                                    partner ->
                                            pairs.add(
                                                    Investigation.pair(node, direction, partner)));
                }
            }
        }
        state.retest(pairs).values().forEach(state.graph::add);
    }

    /**
     * A pair is a bad link if it fails every retest, while each of its ends does well with others.
     */
    void confirm() {
        List<Judged> suspicious = singlePairs().stream().filter(this::worseThanItsEnds).toList();
        var retests = new LinkedHashMap<Pair, List<Judged>>();
        suspicious.stream()
                .limit(maxLinks())
                .forEach(bad -> retests.put(bad.pair(), new ArrayList<>()));
        if (retests.size() > Investigation.ATTEMPTS && state.inRounds.fault().comparesFigures()) {
            // On a large cluster most of them are noise, which one step together clears.
            state
                    .retester
                    .inSteps(retests.keySet(), state.retestCriterion(), maxLinks())
                    .values()
                    .stream()
                    .filter(result -> !result.bad())
                    .forEach(result -> retests.remove(result.pair()));
        }
        for (int attempt = 0;
                attempt < (state.needsNoRetest() ? 1 : Investigation.ATTEMPTS);
                attempt++) {
            retests.values().removeIf(results -> PairGraph.bad(results) < results.size());
            state.retest(retests.keySet())
                    .forEach((pair, result) -> requireNonNull(retests.get(pair)).add(result));
        }
        var links = new ArrayList<Judged>();
        for (Judged bad : suspicious) {
            if (state.needsNoRetest()
                    || PairGraph.bad(retests.getOrDefault(bad.pair(), List.of()))
                            == Investigation.ATTEMPTS) {
                links.add(bad);
            }
        }
        if (suspicious.size() > maxLinks() && !state.context.loaded() && !state.needsNoRetest()) {
            state.notice(
                    "only the worst %d of %d single pairs that fell short were retested."
                            .formatted(maxLinks(), suspicious.size()));
        }
        if (isBurnIn()) {
            links.addAll(
                    suspicious.stream()
                            .filter(bad -> !links.contains(bad) && isLikeOneAtItsEnd(bad, links))
                            .toList());
        }
        blameSharedEnds(links, retests);
        var byEnds = new LinkedHashMap<Set<Integer>, List<Judged>>();
        for (Judged link : links) {
            byEnds.computeIfAbsent(Set.of(link.from(), link.to()), _ -> new ArrayList<>())
                    .add(link);
        }
        for (List<Judged> ways : byEnds.values()) {
            List<Integer> ends = List.of(ways.getFirst().from(), ways.getFirst().to());
            state.add(
                    state.faultOf(ways),
                    Kind.LINK,
                    ways.size() == 1 ? ends : ends.stream().sorted().toList(),
                    ways.size() == 1 ? Way.SENDING : Way.BOTH,
                    ways,
                    Evidence.retests(retestsOf(ways, retests), state.alone()));
        }
    }

    private boolean isBurnIn() {
        return !state.context.options().burnIn().isZero();
    }

    /**
     * A node's fault that ends during the retests is confirmed only for the pairs that came first.
     */
    private boolean isLikeOneAtItsEnd(Judged bad, List<Judged> links) {
        return bad.severity() > 1 + 2 * state.inRounds.tolerance()
                && links.stream()
                        .anyMatch(
                                link ->
                                        !Collections.disjoint(
                                                        List.of(link.from(), link.to()),
                                                        List.of(bad.from(), bad.to()))
                                                && !state.inRounds.isBad(link.ratio() / bad.ratio())
                                                && !state.inRounds.isBad(
                                                        bad.ratio() / link.ratio()));
    }

    /** A node near the limit has some pairs past it, and none of those is a link's fault. */
    private boolean worseThanItsEnds(Judged bad) {
        return !state.inRounds.fault().comparesFigures()
                || Stream.of(
                                state.tests(bad.from(), Way.SENDING),
                                state.tests(bad.to(), Way.RECEIVING))
                        .filter(own -> own.size() >= ENOUGH_TESTS && !state.context.loaded())
                        .mapToDouble(
                                own -> Quantiles.median(own.stream().mapToDouble(Judged::ratio)))
                        .allMatch(usual -> state.inRounds.isBad(bad.ratio() / usual));
    }

    /** Takes out the bad links that meet at one node, and blames that node for them. */
    private void blameSharedEnds(List<Judged> links, Map<Pair, List<Judged>> retests) {
        while (true) {
            var partners = new TreeMap<Integer, Set<Integer>>();
            for (Judged link : links) {
                partners.computeIfAbsent(link.from(), _ -> new HashSet<>()).add(link.to());
                partners.computeIfAbsent(link.to(), _ -> new HashSet<>()).add(link.from());
            }
            var most =
                    partners.entrySet().stream()
                            .filter(
                                    entry ->
                                            entry.getValue().size()
                                                    >= (state.needsNoRetest() || isBurnIn()
                                                            ? 2
                                                            : 3))
                            .max(comparingInt(entry -> entry.getValue().size()));
            if (most.isEmpty()) {
                return;
            }
            int node = most.get().getKey();
            List<Judged> own =
                    links.stream()
                            .filter(link -> link.from() == node || link.to() == node)
                            .toList();
            links.removeAll(own);
            Way direction =
                    own.stream()
                            .map(link -> link.from() == node ? Way.SENDING : Way.RECEIVING)
                            .reduce(Way::and)
                            .orElseThrow();
            state.add(
                    state.faultOf(own),
                    Kind.NODE,
                    List.of(node),
                    direction,
                    state.tests(node, direction),
                    Evidence.retests(retestsOf(own, retests), state.alone()));
        }
    }

    private static List<Judged> retestsOf(List<Judged> links, Map<Pair, List<Judged>> retests) {
        return links.stream()
                .flatMap(link -> retests.getOrDefault(link.pair(), List.of()).stream())
                .toList();
    }

    /**
     * The good nodes, starting at a different one for each node so that retests can share a step.
     */
    private Stream<Integer> partners(int node) {
        return Stream.concat(
                        state.goodNeighbours(node).stream(),
                        IntStream.range(0, state.goodNodes.size())
                                .mapToObj(
                                        i ->
                                                state.goodNodes.get(
                                                        (node + i) % state.goodNodes.size())))
                .distinct();
    }
}
