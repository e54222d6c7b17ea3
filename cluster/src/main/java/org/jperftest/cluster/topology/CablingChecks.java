package org.jperftest.cluster.topology;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.topology.Cabling.Adapter;
import org.jperftest.cluster.topology.Cabling.Cable;
import org.jperftest.cluster.topology.Cabling.Switch;
import org.jspecify.annotations.Nullable;

/** What the file alone shows. Each link and switch is held against the most of its like. */
public final class CablingChecks {
    /** What can be wrong with a cable. */
    public enum Defect {
        TRAINED_LOW,
        FEWER_UPLINKS,
        WRONG_RAIL
    }

    /**
     * One defect.
     *
     * @param switchName of a link between switches, the lower one
     * @param host the port at the cable's other end, if that is a node's
     * @param evidence a sentence that names the switch and its port
     * @param severity how many times less it carries than its like
     */
    public record Flaw(
            Defect defect,
            String switchName,
            @Nullable HostPort host,
            String evidence,
            double severity) {}

    private static final Comparator<LinkRate> BY_RATE =
            comparingDouble(LinkRate::gigabitsPerSecond).thenComparingInt(LinkRate::lanes);

    private final List<Flaw> flaws = new ArrayList<>();

    private CablingChecks() {}

    /**
     * All flaws, from the leaves up.
     *
     * @param hosts the adapters to judge, beside all links between switches
     */
    public static List<Flaw> of(Cabling cabling, List<HostPort> hosts) {
        var checks = new CablingChecks();
        for (List<Switch> level : group(cabling.switches, each -> each.level)) {
            checks.addSlowUplinks(level);
            checks.addMissingUplinks(level);
        }
        group(hosts, host -> List.of(host.model(), host.rail())).forEach(checks::addSlowHosts);
        checks.addWrongRails(hosts);
        return checks.flaws;
    }

    private static <T> Collection<List<T>> group(List<T> all, Function<T, Object> key) {
        return all.stream()
                .collect(groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    /** Of values that are equally common, the greatest. There must be one. */
    static <T> T commonest(Stream<T> values, Comparator<? super T> order) {
        return Collections.max(
                        values.collect(groupingBy(value -> value, counting())).entrySet(),
                        Map.Entry.<T, Long>comparingByValue()
                                .thenComparing(Map.Entry::getKey, order))
                .getKey();
    }

    static LinkRate usual(Stream<LinkRate> rates) {
        List<LinkRate> known = rates.filter(LinkRate::isKnown).toList();
        return known.isEmpty() ? LinkRate.UNKNOWN : commonest(known.stream(), BY_RATE);
    }

    private static boolean isBelow(LinkRate rate, LinkRate other) {
        return rate.isKnown() && rate.gigabitsPerSecond() < other.gigabitsPerSecond();
    }

    /** Several links of which none is faster are of an older generation, and no fault. */
    private static boolean isBestOf(LinkRate rate, Stream<LinkRate> links) {
        List<LinkRate> all = links.toList();
        return all.size() > 1 && all.stream().noneMatch(other -> isBelow(rate, other));
    }

    private static Stream<LinkRate> ratesAt(Switch one) {
        return Stream.concat(
                one.cables.stream().map(Cable::rate), one.adapters.stream().map(Adapter::rate));
    }

    private void addSlowUplinks(List<Switch> level) {
        List<Cable> cables =
                level.stream()
                        .flatMap(each -> each.uplinks().stream())
                        .filter(
                                cable ->
                                        cable.to().level > cable.from().level
                                                || cable.from().guid < cable.to().guid)
                        .toList();
        LinkRate usual = usual(cables.stream().map(Cable::rate));
        for (Cable cable : cables) {
            if (isBelow(cable.rate(), usual)
                    && !isBestOf(cable.rate(), ratesAt(cable.from()))
                    && !isBestOf(cable.rate(), ratesAt(cable.to()))) {
                addSlow(
                        cable.from(),
                        cable.fromPort(),
                        cable.to().name + " port " + cable.toPort(),
                        null,
                        cable.rate(),
                        usual);
            }
        }
    }

    private void addSlowHosts(List<HostPort> alike) {
        LinkRate usual = usual(alike.stream().map(host -> host.adapter().rate()));
        for (HostPort host : alike) {
            Adapter own = host.adapter();
            if (isBelow(own.rate(), usual)
                    && !isBestOf(own.rate(), own.leaf().adapters.stream().map(Adapter::rate))) {
                addSlow(own.leaf(), own.leafPort(), host.name(), host, own.rate(), usual);
            }
        }
    }

    private void addSlow(
            Switch at,
            int port,
            String peer,
            @Nullable HostPort host,
            LinkRate rate,
            LinkRate usual) {
        flaws.add(
                new Flaw(
                        Defect.TRAINED_LOW,
                        at.name,
                        host,
                        "%s port %d, to %s, trained %s: %s, where its like have %s."
                                .formatted(
                                        at.name,
                                        port,
                                        peer,
                                        rate.lanes() < usual.lanes() ? "narrow" : "slow",
                                        rate,
                                        usual),
                        usual.gigabitsPerSecond() / rate.gigabitsPerSecond()));
    }

    private void addMissingUplinks(List<Switch> level) {
        int usual = commonest(level.stream().map(each -> each.uplinks().size()), Integer::compare);
        long usualDown = commonest(level.stream().map(Switch::downlinks), naturalOrder());
        Map<Integer, Long> uplinksOnPort =
                level.stream()
                        .flatMap(each -> each.uplinks().stream())
                        .collect(groupingBy(Cable::fromPort, TreeMap::new, counting()));
        for (Switch each : level) {
            int own = each.uplinks().size();
            // A switch with far fewer ports in use, and as many uplinks for each, was built so.
            boolean smaller =
                    4 * each.downlinks() <= 3 * usualDown
                            && own * usualDown >= usual * each.downlinks();
            if (own < usual && !smaller && each.downlinks() > 0 && own > 0) {
                var free = new ArrayList<Integer>();
                uplinksOnPort.forEach(
                        (port, uses) -> {
                            if (2 * uses >= level.size() && isFree(each, port)) {
                                free.add(port);
                            }
                        });
                flaws.add(
                        new Flaw(
                                Defect.FEWER_UPLINKS,
                                each.name,
                                null,
                                "%s has %s, where its like have %d.%s"
                                        .formatted(
                                                each.name,
                                                Text.count(own, "uplink"),
                                                usual,
                                                freePorts(free)),
                                (double) usual / own));
            }
        }
    }

    private static boolean isFree(Switch at, int port) {
        return at.cables.stream().noneMatch(cable -> cable.fromPort() == port)
                && at.adapters.stream().noneMatch(adapter -> adapter.leafPort() == port);
    }

    private static String freePorts(List<Integer> ports) {
        return ports.isEmpty()
                ? ""
                : " It has no link on %s %s, where they have one."
                        .formatted(
                                ports.size() == 1 ? "port" : "ports",
                                ports.stream().map(String::valueOf).collect(joining(", ")));
    }

    /** Only where the fabric has a leaf for each rail, and only for nodes that have most rails. */
    private void addWrongRails(List<HostPort> all) {
        Collection<List<HostPort>> nodes = group(all, HostPort::node);
        int usual =
                nodes.isEmpty() ? 0 : commonest(nodes.stream().map(List::size), Integer::compare);
        List<List<HostPort>> full = nodes.stream().filter(own -> own.size() == usual).toList();
        long spread =
                full.stream()
                        .filter(
                                own ->
                                        own.stream()
                                                        .map(host -> host.adapter().leaf())
                                                        .distinct()
                                                        .count()
                                                == usual)
                        .count();
        if (usual < 2 || 2 * spread <= full.size()) {
            return;
        }
        List<HostPort> hosts = full.stream().flatMap(List::stream).toList();
        for (List<HostPort> onLeaf : group(hosts, host -> host.adapter().leaf())) {
            int rail = commonest(onLeaf.stream().map(HostPort::rail), naturalOrder());
            List<HostPort> others = onLeaf.stream().filter(host -> host.rail() != rail).toList();
            for (HostPort host :
                    3 * others.size() <= onLeaf.size() ? others : List.<HostPort>of()) {
                Adapter own = host.adapter();
                flaws.add(
                        new Flaw(
                                Defect.WRONG_RAIL,
                                own.leaf().name,
                                host,
                                "%s port %d has %s, of rail %d, where %d of its %d nodes are on rail %d."
                                        .formatted(
                                                own.leaf().name,
                                                own.leafPort(),
                                                host.name(),
                                                host.rail(),
                                                onLeaf.size() - others.size(),
                                                onLeaf.size(),
                                                rail),
                                1));
            }
        }
    }
}
