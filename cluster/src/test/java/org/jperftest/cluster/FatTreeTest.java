package org.jperftest.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One lost uplink of eight, on simulated fat trees with 2% noise. */
class FatTreeTest {
    /** Nodes, nodes on a leaf, and leaves in a pod. Every leaf has eight uplinks. */
    private static final int[][] SHAPES = {{64, 8, 0}, {256, 16, 0}, {1024, 8, 8}, {4096, 32, 8}};

    private static SimulatedTree tree(int[] shape) {
        return new SimulatedTree(shape[1], shape[2]).uplinks(8).podUplinks(8.0 * shape[2]);
    }

    private static boolean findsOnlyTheLeaf(int[] shape, int seed, String... flags) {
        String leaf = "leaf" + new Random(seed).nextInt(shape[0] / shape[1]);
        List<String> named =
                SimulatedFabric.named(
                        new SimulatedFabric(shape[0], seed)
                                .tree(tree(shape).uplinks(leaf, 7))
                                .run(flags));
        return named.size() == 1 && named.getFirst().startsWith("switch " + leaf + " slow");
    }

    private static boolean hasSuspect(int[] shape, int seed, String... flags) {
        return !new SimulatedFabric(shape[0], 1000 + seed).tree(tree(shape)).run(flags).passed();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void oneLostUplinkOfEightIsFoundAndASoundTreePasses(int shape) {
        assertThat(findsOnlyTheLeaf(SHAPES[shape], 1, "--test", "write-bw")).isTrue();
        assertThat(hasSuspect(SHAPES[shape], 1, "--test", "write-bw")).isFalse();
    }

    /**
     * Prints the counts of docs/topology.md. The arguments are the number of runs, and then flags
     * of cluster.
     */
    public static void main(String[] args) {
        int runs = Integer.parseInt(args[0]);
        String[] flags = Arrays.copyOfRange(args, 1, args.length);
        for (int[] shape : SHAPES) {
            System.out.printf(
                    "%d nodes, %d on a leaf, %d levels: the leaf and nothing else in %d of %d; a"
                            + " suspect in %d of %d sound ones%n",
                    shape[0],
                    shape[1],
                    shape[2] == 0 ? 2 : 3,
                    IntStream.range(0, runs)
                            .filter(seed -> findsOnlyTheLeaf(shape, seed, flags))
                            .count(),
                    runs,
                    IntStream.range(0, runs).filter(seed -> hasSuspect(shape, seed, flags)).count(),
                    runs);
        }
    }
}
