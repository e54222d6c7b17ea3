package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.topology.Branch;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.cluster.topology.Topology.Uplink;

/**
 * What one direction of a branch's uplinks carried in one step, in Gb/s.
 *
 * @param offered what the ports of its tests can do
 * @param demand the same, less what lower uplinks and the file's rates hold back
 * @param partners the siblings at the other ends
 */
record UplinkTraffic(
        double carried,
        double offered,
        double demand,
        List<PairTest> samples,
        Set<Branch> partners) {

    /** Adds up the tests of a step on the rail of these siblings. */
    record Meter(
            Topology topology,
            UplinkLimits lower,
            PortRates rates,
            Set<Branch> branches,
            int rail) {
        Map<Uplink, UplinkTraffic> read(List<PairTest> step) {
            lower.note(step);
            // Rails may share a switch, and then its uplinks too.
            var crowd = new HashMap<Uplink, Integer>();
            step.forEach(
                    sample ->
                            lower.route(sample.flow())
                                    .forEach(on -> crowd.merge(anyRail(on), 1, Integer::sum)));
            var samples = new LinkedHashMap<Uplink, List<PairTest>>();
            for (PairTest sample : step) {
                if (sample.flow().rail() == rail && sample.value() > 0) {
                    own(sample)
                            .forEach(
                                    on ->
                                            samples.computeIfAbsent(on, _ -> new ArrayList<>())
                                                    .add(sample));
                }
            }
            var traffic = new LinkedHashMap<Uplink, UplinkTraffic>();
            samples.forEach(
                    (uplink, own) ->
                            traffic.put(
                                    uplink,
                                    new UplinkTraffic(
                                            own.stream().mapToDouble(PairTest::value).sum(),
                                            own.stream()
                                                    .mapToDouble(sample -> rates.of(sample.flow()))
                                                    .sum(),
                                            own.stream()
                                                    .mapToDouble(
                                                            sample -> demand(sample.flow(), crowd))
                                                    .sum(),
                                            own,
                                            own.stream()
                                                    .flatMap(this::own)
                                                    .map(Uplink::branch)
                                                    .collect(toSet()))));
            return traffic;
        }

        private Stream<Uplink> own(PairTest sample) {
            return lower.route(sample.flow()).stream().filter(on -> branches.contains(on.branch()));
        }

        private static Uplink anyRail(Uplink uplink) {
            return new Uplink(uplink.branch(), 0, uplink.out());
        }

        /** A link carries the same share of its nominal rate as the ports do of theirs. */
        private double demand(Flow flow, Map<Uplink, Integer> crowd) {
            double demand = Math.min(rates.of(flow), lower.share(flow));
            for (Uplink uplink : lower.route(flow)) {
                double nominal =
                        uplink.branch().uplinkGigabits()
                                / topology.portGigabits(rail)
                                / crowd.getOrDefault(anyRail(uplink), 1);
                demand =
                        Double.isFinite(nominal) ? Math.min(demand, nominal * rates.usual) : demand;
            }
            return demand;
        }
    }

    double share() {
        return carried / demand;
    }

    /**
     * The middle one, and of two the better: a slow partner lowers a step, and nothing raises it.
     */
    static UplinkTraffic typical(List<UplinkTraffic> steps) {
        return steps.stream()
                .sorted(comparingDouble(UplinkTraffic::share))
                .toList()
                .get(steps.size() / 2);
    }
}
