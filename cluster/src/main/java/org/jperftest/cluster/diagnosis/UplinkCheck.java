package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.stat.StatUtils;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.Quantiles;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.result.Suspect.Way;
import org.jperftest.cluster.result.UplinkLoad;
import org.jperftest.cluster.topology.Branch;
import org.jperftest.cluster.topology.Siblings;
import org.jperftest.cluster.topology.Topology.Uplink;

/**
 * Judges the uplinks of one level on one rail, by what they carried in a bisection. Each is held to
 * its like, so a fabric that is oversubscribed evenly passes.
 */
final class UplinkCheck {
    /** The least share of what the file's links allow. Routes collide, so sound ones carry less. */
    private static final double LEAST_OF_RATED = 0.6;

    /** The chance that scatter alone convicts any uplink of a level. */
    private static final double FALSE_ALARM = 0.001;

    private static final double SIGMA_PER_MAD = 1.4826;

    private final Diagnosis.Context context;
    private final KnownFaults findings;
    private final TestSpec test;
    private final List<Integer> railGroup;
    private final int rail;
    private final PortRates rates;
    private final UplinkTraffic.Meter meter;
    private final Map<Branch, Siblings> siblingsOf = new LinkedHashMap<>();
    private final Map<Uplink, List<UplinkTraffic>> steps = new LinkedHashMap<>();
    private final Map<Uplink, UplinkTraffic> typical = new LinkedHashMap<>();
    private final Set<Uplink> convicted = new HashSet<>();

    /**
     * @param railGroup the rails that ran together, as they must again in a retest
     */
    UplinkCheck(
            Diagnosis.Context context,
            KnownFaults findings,
            List<Siblings> level,
            List<Integer> railGroup,
            PortRates rates,
            List<List<PairTest>> bisection) {
        this.context = context;
        this.findings = findings;
        this.railGroup = railGroup;
        this.rates = rates;
        test = context.options().bisectionTest().orElseThrow();
        rail = level.getFirst().rail();
        level.forEach(own -> own.nodes().keySet().forEach(branch -> siblingsOf.put(branch, own)));
        var lower = new UplinkLimits(context.topology());
        lower.limits.putAll(context.uplinks().limits);
        meter =
                new UplinkTraffic.Meter(
                        context.topology(), lower, rates, siblingsOf.keySet(), rail);
        for (List<PairTest> step : bisection) {
            meter.read(step)
                    .forEach(
                            (uplink, own) ->
                                    steps.computeIfAbsent(uplink, _ -> new ArrayList<>()).add(own));
        }
        steps.forEach((uplink, own) -> accept(uplink, UplinkTraffic.typical(own)));
    }

    private void accept(Uplink uplink, UplinkTraffic traffic) {
        typical.put(uplink, traffic);
        double possible =
                traffic.samples().stream()
                        .mapToDouble(
                                sample ->
                                        Math.min(
                                                rates.of(sample.flow()),
                                                meter.lower().share(sample.flow())))
                        .sum();
        if (traffic.carried() < (1 - tolerance()) * possible) {
            context.uplinks().limits.put(uplink, UplinkLimits.Limit.sound(traffic.carried()));
            context.uplinks().anyBelowOnePort |= traffic.carried() < rates.usual;
        } else {
            context.uplinks().limits.remove(uplink);
        }
    }

    private double tolerance() {
        return context.options().tolerance();
    }

    /**
     * What the others prove that it could carry; NaN if there are none. Those with less demand
     * prove little, so they count only where no other has as much.
     */
    private double like(Uplink uplink, UplinkTraffic own) {
        List<UplinkTraffic> others =
                typical.entrySet().stream()
                        .filter(
                                other ->
                                        other.getKey().out() == uplink.out()
                                                && !other.getKey().equals(uplink))
                        .map(Map.Entry::getValue)
                        .toList();
        List<UplinkTraffic> asLoaded =
                others.stream()
                        .filter(other -> other.demand() >= (1 - tolerance()) * own.demand())
                        .toList();
        double[] proved =
                (asLoaded.isEmpty() ? others : asLoaded)
                        .stream()
                                .mapToDouble(
                                        other ->
                                                other.carried()
                                                        * Math.min(
                                                                1, own.demand() / other.demand()))
                                .sorted()
                                .toArray();
        // Where many are slow, they have slowed their partners' steps too.
        return proved.length == 0
                ? Double.NaN
                : Math.min(own.demand(), proved[proved.length * 2 / 3]);
    }

    private boolean isRated(Uplink uplink) {
        return Double.isFinite(
                uplink.branch().uplinkGigabits() / context.topology().portGigabits(rail));
    }

    private boolean isBelowRated(Uplink uplink, UplinkTraffic own) {
        return isRated(uplink) && own.share() < LEAST_OF_RATED;
    }

    private boolean isShort(Uplink uplink, UplinkTraffic own, double scale) {
        return own.carried() < (1 - tolerance()) * scale * like(uplink, own)
                || isBelowRated(uplink, own);
    }

    void judge() {
        // A slow uplink has lowered its partners' steps, which may have hidden one that is less
        // slow.
        while (convictMore()) {
            Set<Branch> slow = convicted.stream().map(Uplink::branch).collect(toSet());
            steps.forEach(
                    (uplink, own) -> {
                        List<UplinkTraffic> unhindered =
                                own.stream()
                                        .filter(step -> Collections.disjoint(step.partners(), slow))
                                        .toList();
                        if (!unhindered.isEmpty()) {
                            accept(uplink, UplinkTraffic.typical(unhindered));
                        }
                    });
        }
        if (siblingsOf.size() == 2 && convicted.isEmpty()) {
            judgeOnlyTwo();
        }
    }

    private boolean convictMore() {
        var retests = new LinkedHashMap<Uplink, List<UplinkTraffic>>();
        typical.keySet().stream()
                .filter(
                        uplink ->
                                !convicted.contains(uplink) && isShort(uplink, typical(uplink), 1))
                .forEach(uplink -> retests.put(uplink, new ArrayList<>()));
        var doubtful = new HashSet<>(convicted);
        doubtful.addAll(retests.keySet());
        double margin = margin(doubtful);
        int attempts = (margin < 1 - tolerance() ? 2 : 1) * Investigation.ATTEMPTS;
        for (int attempt = 0; attempt < attempts; attempt++) {
            retest(List.copyOf(retests.keySet()), doubtful, attempt)
                    .forEach(
                            (uplink, again) -> {
                                requireNonNull(retests.get(uplink)).add(again);
                                if (!isShort(uplink, again, 1)) {
                                    retests.remove(uplink);
                                    doubtful.remove(uplink);
                                    steps.put(uplink, List.of(again));
                                    accept(uplink, again);
                                }
                            });
        }
        double scale = retests.isEmpty() ? 1 : control(doubtful);
        int before = convicted.size();
        retests.forEach(
                (uplink, again) -> {
                    // A run that was interrupted leaves the bisection's word standing.
                    UplinkTraffic shown =
                            again.isEmpty() ? typical(uplink) : UplinkTraffic.typical(again);
                    boolean beyondScatter =
                            Stream.concat(Stream.of(typical(uplink)), again.stream())
                                    .allMatch(step -> step.carried() < margin * like(uplink, step));
                    if (isBelowRated(uplink, shown)
                            || (isShort(uplink, shown, scale) && beyondScatter)) {
                        convict(uplink, shown, again.size());
                    }
                });
        return convicted.size() > before;
    }

    private UplinkTraffic typical(Uplink uplink) {
        return requireNonNull(typical.get(uplink));
    }

    /**
     * Under ECMP, totals scatter by more than the tolerance. A suspect must lie beyond that too.
     */
    private double margin(Set<Uplink> candidates) {
        Set<Branch> doubtful = candidates.stream().map(Uplink::branch).collect(toSet());
        List<UplinkTraffic> all = steps.values().stream().flatMap(List::stream).toList();
        List<UplinkTraffic> clean =
                all.stream()
                        .filter(step -> Collections.disjoint(step.partners(), doubtful))
                        .toList();
        double centre =
                Quantiles.median(clean.stream().mapToDouble(step -> Math.log(step.share())));
        double sigma =
                clean.isEmpty()
                        ? Quantiles.median(all.stream().mapToDouble(this::scatter))
                        : Math.max(
                                SIGMA_PER_MAD
                                        * Quantiles.median(
                                                clean.stream()
                                                        .mapToDouble(
                                                                step ->
                                                                        Math.abs(
                                                                                Math.log(
                                                                                                step
                                                                                                        .share())
                                                                                        - centre))),
                                Quantiles.median(clean.stream().mapToDouble(this::scatter)));
        double sigmas =
                new NormalDistribution(null, 0, 1)
                        .inverseCumulativeProbability(
                                1 - FALSE_ALARM / Math.max(1, typical.size()));
        return Double.isNaN(sigma) ? 1 : Math.exp(-sigmas * sigma);
    }

    /** The relative error of a total, from how much its tests differ. */
    private double scatter(UplinkTraffic step) {
        double[] shares =
                step.samples().stream()
                        .mapToDouble(sample -> sample.value() / rates.of(sample.flow()))
                        .toArray();
        return Math.sqrt(StatUtils.variance(shares) / shares.length) / StatUtils.mean(shares);
    }

    /** If a sound uplink has slowed as well since the bisection, that must convict nobody. */
    private double control(Set<Uplink> doubtful) {
        List<Uplink> sound =
                typical.keySet().stream()
                        .filter(uplink -> !doubtful.contains(uplink))
                        .filter(uplink -> !partners(uplink, doubtful).isEmpty())
                        .limit(1)
                        .toList();
        return retest(sound, doubtful, 0).entrySet().stream()
                .mapToDouble(again -> again.getValue().share() / typical(again.getKey()).share())
                .reduce(1, Math::min);
    }

    /** Its siblings that are sound in the other direction, those that carried most first. */
    private List<Branch> partners(Uplink uplink, Set<Uplink> doubtful) {
        return siblings(uplink).nodes().keySet().stream()
                .map(branch -> new Uplink(branch, rail, !uplink.out()))
                .filter(
                        other ->
                                !other.branch().equals(uplink.branch())
                                        && typical.containsKey(other)
                                        && !doubtful.contains(other))
                .sorted(comparingDouble(other -> -typical(other).carried()))
                .map(Uplink::branch)
                .toList();
    }

    private Siblings siblings(Uplink uplink) {
        return requireNonNull(siblingsOf.get(uplink.branch()));
    }

    /**
     * Loads each with all of its ports, in that direction alone. As many run at once as have
     * partners.
     */
    private Map<Uplink, UplinkTraffic> retest(
            List<Uplink> uplinks, Set<Uplink> doubtful, int attempt) {
        var results = new LinkedHashMap<Uplink, UplinkTraffic>();
        for (var waiting = new ArrayList<>(uplinks);
                !waiting.isEmpty() && !context.fabric().interrupted(); ) {
            var busy = new HashSet<Branch>();
            var running = new ArrayList<Uplink>();
            var pairs = new ArrayList<Pair>();
            for (Uplink uplink : waiting) {
                List<Pair> own =
                        busy.contains(uplink.branch())
                                ? List.of()
                                : pairs(uplink, doubtful, busy, attempt);
                if (!own.isEmpty()) {
                    running.add(uplink);
                    pairs.addAll(own);
                }
            }
            waiting.removeAll(running);
            results.putAll(run(pairs, running));
        }
        return results;
    }

    private Map<Uplink, UplinkTraffic> run(List<Pair> pairs, List<Uplink> wanted) {
        Map<Uplink, UplinkTraffic> traffic =
                meter.read(
                        context.run(
                                pairs.stream()
                                        .flatMap(
                                                pair ->
                                                        railGroup.stream()
                                                                .map(each -> pair.flow(test, each)))
                                        .toList()));
        traffic.keySet().retainAll(wanted);
        return traffic;
    }

    /** Empty if its partners are busy. Otherwise it makes itself and them so. */
    private List<Pair> pairs(Uplink uplink, Set<Uplink> doubtful, Set<Branch> busy, int attempt) {
        List<Integer> own = siblings(uplink).below(uplink.branch());
        List<Branch> sound = partners(uplink, doubtful);
        var chosen = new ArrayList<Branch>();
        var others = new ArrayList<Integer>();
        boolean passedOver = false;
        for (Branch partner : sound.isEmpty() ? partners(uplink, Set.of()) : sound) {
            if (busy.contains(partner)) {
                passedOver = true;
            } else if (others.size() < own.size()) {
                chosen.add(partner);
                others.addAll(siblings(uplink).below(partner));
            }
        }
        if (passedOver && others.size() < own.size()) {
            return List.of();
        }
        busy.add(uplink.branch());
        busy.addAll(chosen);
        Collections.rotate(others, attempt);
        Way way = uplink.out() ? Way.SENDING : Way.RECEIVING;
        return IntStream.range(0, Math.min(own.size(), others.size()))
                .mapToObj(at -> Investigation.pair(own.get(at), way, others.get(at)))
                .toList();
    }

    /** The test of the fastest ports, by itself. */
    private Optional<UplinkTraffic> alone(Uplink uplink, UplinkTraffic loaded) {
        PairTest best =
                Collections.max(
                        loaded.samples(),
                        comparingDouble((PairTest sample) -> rates.of(sample.flow()))
                                .thenComparingDouble(PairTest::value));
        return Optional.ofNullable(run(List.of(best.flow().pair()), List.of(uplink)).get(uplink));
    }

    private void convict(Uplink uplink, UplinkTraffic shown, int retests) {
        convicted.add(uplink);
        boolean belowLike = shown.carried() < (1 - tolerance()) * like(uplink, shown);
        double due = belowLike ? like(uplink, shown) : shown.demand();
        double alone = alone(uplink, shown).map(UplinkTraffic::carried).orElse(shown.carried());
        boolean aloneIsSlow = alone < (1 - tolerance() / 2) * rates.usual;
        context.uplinks()
                .limits
                .put(
                        uplink,
                        new UplinkLimits.Limit(
                                shown.carried(), aloneIsSlow ? alone : shown.carried(), due));
        add(
                uplink,
                "%s together %s %s Gb/s through its uplinks, %.0f%% of the %s that %s%s."
                        .formatted(
                                Text.count(shown.samples().size(), "port"),
                                uplink.out() ? "send" : "receive",
                                Text.number(shown.carried()),
                                100 * shown.carried() / due,
                                Text.number(due),
                                belowLike ? "its like carry" : "they should carry by the file",
                                retests == 0 ? ", not retested" : ", and again when retested"),
                shown,
                due);
    }

    /** Two have no like. But no design holds a single test below the rate of its ports. */
    private void judgeOnlyTwo() {
        for (Uplink uplink : List.copyOf(typical.keySet())) {
            UplinkLimits.Limit limit = context.uplinks().limits.get(uplink);
            if (!uplink.out() || limit == null) {
                continue;
            }
            List<UplinkTraffic> slow =
                    Stream.generate(() -> alone(uplink, typical(uplink)))
                            .limit(Investigation.ATTEMPTS)
                            .takeWhile(
                                    again ->
                                            again.isPresent()
                                                    && again.get().share() < 1 - tolerance())
                            .flatMap(Optional::stream)
                            .toList();
            if (slow.size() == Investigation.ATTEMPTS) {
                UplinkTraffic shown = UplinkTraffic.typical(slow);
                var faulty =
                        new UplinkLimits.Limit(
                                limit.total(), shown.carried(), Double.POSITIVE_INFINITY);
                shown.partners()
                        .forEach(
                                end ->
                                        context.uplinks()
                                                .limits
                                                .put(
                                                        new Uplink(
                                                                end,
                                                                rail,
                                                                end.equals(uplink.branch())),
                                                        faulty));
                add(
                        uplink,
                        "one pair alone sends %s Gb/s out of %s, %.0f%% of what its ports reach, and again when retested."
                                .formatted(
                                        Text.number(shown.carried()),
                                        uplink.branch(),
                                        100 * shown.share()),
                        shown,
                        shown.demand());
            }
        }
    }

    private void add(Uplink uplink, String evidence, UplinkTraffic shown, double due) {
        Siblings siblings = siblings(uplink);
        List<Branch> both = List.copyOf(siblings.nodes().keySet());
        boolean two = both.size() == 2;
        findings.add(
                new Finding(
                        Kind.SWITCH,
                        (two ? both.stream() : Stream.of(uplink.branch()))
                                .flatMap(branch -> context.topology().nodes(branch, rail).stream())
                                .toList(),
                        List.of(rail),
                        Fault.SLOW_UPLINK,
                        two ? null : uplink.out() ? Way.SENDING : Way.RECEIVING,
                        evidence,
                        shown.samples().getFirst().flow(),
                        due / shown.carried(),
                        two
                                ? Blame.between(
                                        context.topology(), both.getFirst(), both.getLast(), rail)
                                : Blame.ofSwitch(context.topology(), uplink.branch(), rail, true)));
    }

    /** The figures for the result. */
    List<UplinkLoad> loads() {
        var loads = new ArrayList<UplinkLoad>();
        for (Branch branch : siblingsOf.keySet()) {
            var out = new Uplink(branch, rail, true);
            var in = new Uplink(branch, rail, false);
            if (typical.containsKey(out) && typical.containsKey(in)) {
                loads.add(
                        new UplinkLoad(
                                Blame.chain(context.topology(), branch, rail).getFirst().name(),
                                branch.level(),
                                rail,
                                typical(out).samples().size(),
                                total(out),
                                total(in)));
            }
        }
        return loads;
    }

    private UplinkLoad.Total total(Uplink uplink) {
        UplinkTraffic own = typical(uplink);
        double like = like(uplink, own);
        return new UplinkLoad.Total(
                own.carried(),
                own.offered(),
                siblingsOf.size() == 2 || Double.isNaN(like) ? null : like,
                isRated(uplink) ? own.demand() : null);
    }
}
