package org.jperftest.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.jperftest.cluster.report.ClusterFile;
import org.jperftest.cluster.report.ClusterPage;
import org.jperftest.cluster.result.ClusterResult;
import org.junit.jupiter.api.Test;

/** The real rounds and diagnosis on a simulated fabric with 2% noise. */
class ScaleTest {
    /** A few keep the build quick. {@code -Dcluster.seeds=100} is the full check. */
    private static final int SEEDS = Integer.getInteger("cluster.seeds", 3);

    @Test
    void findsUpToTenNodesOf1024ThatAreFifteenPercentSlow() {
        for (int seed = 0; seed < SEEDS; seed++) {
            var random = new Random(seed);
            var fabric = new SimulatedFabric(1024, seed);
            var expected = new ArrayList<String>();
            for (int node : random.ints(0, 1024).distinct().limit(10 - seed % 10).toArray()) {
                String direction = List.of("sending", "receiving", "both").get(random.nextInt(3));
                fabric.slow(
                        flow ->
                                (flow.from() == node && !direction.equals("receiving"))
                                        || (flow.to() == node && !direction.equals("sending")),
                        0.85);
                expected.add("node node" + node + " slow " + direction);
            }
            assertThat(SimulatedFabric.named(fabric.run("--test", "write-bw")))
                    .as("seed " + seed)
                    .containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @Test
    void atMostOneInAHundredHealthyClustersOf1024GetsASuspect() {
        assertThat(
                        IntStream.range(0, SEEDS)
                                .filter(
                                        seed ->
                                                !new SimulatedFabric(1024, 1000 + seed)
                                                        .run()
                                                        .passed())
                                .count())
                .isLessThanOrEqualTo(SEEDS / 100);
    }

    /** Bytes allocated stand for time and memory, since they do not depend on the host's load. */
    @Test
    void workAndFilesGrowWithNodesTimesRoundsAndNoFaster() {
        long[] small = cost(1024, 1, 4);
        long[] moreNodes = cost(4096, 1, 4);
        long[] moreRounds = cost(1024, 1, 16);
        for (int i = 0; i < small.length; i++) {
            assertThat(moreNodes[i]).isLessThan(Math.round(4.5 * small[i]));
            assertThat(moreRounds[i]).isLessThan(Math.round(4.5 * small[i]));
        }
    }

    /** Prints the figures at full size, for docs/cluster.md. */
    public static void main(String[] args) {
        int clusters = args.length > 0 ? Integer.parseInt(args[0]) : 100;
        int failed = 0;
        var steps = new IntSummaryStatistics();
        for (int seed = 0; seed < clusters; seed++) {
            var fabric = new SimulatedFabric(1024, 8, seed);
            failed += fabric.run().passed() ? 0 : 1;
            steps.accept(fabric.steps.size());
        }
        System.out.printf(
                "1024 nodes of 8 ports: %d of %d sound clusters had a suspect; %d to %d steps of 1"
                        + " s%n",
                failed, clusters, steps.getMin(), steps.getMax());
        for (int[] size : new int[][] {{1024, 1}, {1024, 8}, {4096, 1}}) {
            long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            long[] cost = cost(size[0], size[1], 32);
            System.out.printf(
                    "%d nodes of %d: %.1f s of CPU, %d MB allocated, cluster.json %.1f MB,"
                            + " report.html %.1f MB%n",
                    size[0],
                    size[1],
                    (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e9,
                    cost[0] / 1_000_000,
                    cost[1] / 1e6,
                    cost[2] / 1e6);
        }
    }

    private static long[] cost(int nodes, int rails, int rounds) {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        ClusterResult result =
                new SimulatedFabric(nodes, rails, 1)
                        .slow(SimulatedFabric.touches(17), 0.85)
                        .run("--rounds", "" + rounds);
        assertThat(SimulatedFabric.named(result)).containsExactly("node node17 slow both");
        long json = ClusterFile.json(result).length();
        long page = ClusterPage.of(result).html().length();
        return new long[] {threads.getCurrentThreadAllocatedBytes() - before, json, page};
    }
}
