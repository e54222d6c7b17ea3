package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.cluster.SimulatedFabric.named;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jperftest.cluster.report.ClusterFile;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three leaves of two nodes under real srun with topology/tree, at the default tolerance. Each
 * fault is named, and nothing else. lab/bench-topology runs the same fabric without one.
 */
@Tag("simnic")
class ClusterTopologyTest {
    @TempDir Path folder;

    @BeforeAll
    static void needsRootAndSlurm() {
        ClusterSlurmTest.needsRootAndSlurm();
    }

    /**
     * @param faults the branches of a shell's {@code case} on the node's name
     */
    private Program srun(String faults, Object... flags) {
        return Program.of(
                        Lab.home().resolve("lab/srun-simnic"),
                        6,
                        faults,
                        Lab.home().resolve("jperftest"),
                        "cluster",
                        "--out",
                        folder)
                .args(flags)
                .withoutSimnic()
                .env("NODES_PER_LEAF", "2")
                .env("SIMNIC_DEVICES", "1")
                .env("SIMNIC_GBPS", "1")
                .env("SIMNIC_UPLINK_GBPS", "2");
    }

    private static Outcome finish(Program program) {
        try (var job = program.start()) {
            return job.await(Duration.ofMinutes(6));
        }
    }

    private ClusterResult result() {
        return ClusterFile.read(folder);
    }

    @Test
    void aLeafWithHalfItsUplinkRateIsNamedWithDefaultFlags() {
        assertThat(finish(srun("node[34]) SIMNIC_UPLINK_GBPS=1;;")).expect(4).out())
                .contains(
                        "Topology from the nodes: 3 leaves, 6 of 6 directed pairs of leaves",
                        "SUSPECT the switch leaf2 has slow uplinks",
                        "Healthy: node[1-2,5-6]",
                        "Behind a suspect switch or path: node[3-4]")
                .doesNotContain("Suspect:");
        assertThat(named(result())).containsExactly("switch leaf2 slow both");
    }

    @Test
    void aSlowLeafIsNamedAndSoIsASlowerNodeInsideIt() {
        finish(
                        srun(
                                "node5) SIMNIC_GBPS=0.4;; node6) SIMNIC_GBPS=0.7;;",
                                "--test",
                                "write-bw",
                                "-D",
                                "0.5"))
                .expect(4);
        assertThat(named(result()))
                .containsExactlyInAnyOrder("switch leaf3 slow sending", "node node5 slow sending");
        assertThat(result().suspectNodes()).isEqualTo("node5");
    }

    @Test
    void aBisectionHoldsEachLeafToTheFileOfIbnetdiscover() throws IOException {
        Outcome discovered =
                Program.of(
                                Lab.home().resolve("lab/discover-fabric"),
                                Files.writeString(folder.resolve("net"), net()))
                        .withoutSimnic()
                        .run();
        Path file = Files.writeString(folder.resolve("fabric.txt"), discovered.expect(0).out());
        assertThat(
                        finish(
                                        srun(
                                                "node[34]) SIMNIC_UPLINK_GBPS=0.7;;",
                                                "--pattern",
                                                "bisection",
                                                "--topology",
                                                file))
                                .expect(4)
                                .out())
                .contains("Topology from " + file, "should carry");
        assertThat(named(result())).containsExactly("switch ib2 slow both");
        assertThat(result().suspects().getFirst().ports())
                .extracting(port -> port.node() + " " + port.switchPort())
                .containsExactly("node3 1", "node4 2");
        assertThat(result().bisection())
                .extracting(load -> load.out().gigabitsPerSecond() / load.out().rated())
                .satisfiesExactly(
                        share -> assertThat(share).isBetween(0.9, 1.1),
                        share -> assertThat(share).isBetween(0.3, 0.4),
                        share -> assertThat(share).isBetween(0.9, 1.1));
    }

    /**
     * The same fabric for ibsim, under other names than Slurm's. A GUID is made of the node's name,
     * as in simnic.
     */
    private static String net() {
        var net = new StringBuilder();
        var spine = new StringBuilder("Switch 6 \"top\"\n");
        for (int leaf = 1; leaf <= 3; leaf++) {
            var own = new StringBuilder("Switch 4 \"ib%d\"\n".formatted(leaf));
            for (int port = 1; port <= 2; port++) {
                int node = 2 * leaf - 2 + port;
                long guid =
                        0x0200000000000001L
                                + (Integer.toUnsignedLong(("node" + node).hashCode()) << 16);
                net.append(
                        "caguid=0x%x\nHca 1 \"hca%d\"\n[1] \"ib%d\"[%d]\n\n"
                                .formatted(guid, node, leaf, port));
                own.append(
                        "[%d] \"hca%d\"[1]\n[%d] \"top\"[%d]\n"
                                .formatted(port, node, port + 2, node));
                spine.append("[%d] \"ib%d\"[%d]\n".formatted(node, leaf, port + 2));
            }
            net.append(own).append('\n');
        }
        return net.append(spine).toString();
    }

    @Test
    void oneBadPathOfFourIsNamedWithItsLabel() {
        finish(
                        srun(
                                        "node[34]) SIMNIC_BAD_PATH=4:0.6;;",
                                        "--paths",
                                        4,
                                        "--test",
                                        "write-bw",
                                        "-D",
                                        "0.5")
                                .env("SIMNIC_PORTS", "ethernet"))
                .expect(4);
        assertThat(named(result())).containsExactly("path leaf2 slow null");
        Suspect path = result().suspects().getFirst();
        assertThat(path.headline()).isEqualTo("a path out of leaf2 is slow");
        assertThat(path.evidence()).contains("8 of 32 paths tested (25%)", "with flow label 2");
        assertThat(path.repeat().getLast().command()).contains("--flow_label 2 ");
    }

    @Test
    void aFaultInOnePassOfFiveIsInTheFilesOfABurnInThatIsKilled() throws IOException {
        Path slow = folder.resolve("slow");
        try (var job =
                srun(
                                "node4) SIMNIC_SLOW_WHILE=0.6:" + slow + ";;",
                                "--burn-in",
                                "1h",
                                "--test",
                                "write-bw",
                                "-D",
                                "0.5")
                        .start()) {
            job.awaitOutput("Pass 2 done");
            Files.createFile(slow);
            job.awaitOutput("Pass 3 done");
            Files.delete(slow);
            job.awaitOutput("Pass 5 done");
        }
        ClusterResult result = result();
        assertThat(result.partial()).isTrue();
        assertThat(named(result)).containsExactly("node node4 intermittent sending");
        assertThat(result.suspects().getFirst().evidence())
                .contains("It showed in 1 of 5 passes: ");
        assertThat(result.suspects().getFirst().times()).hasSize(1);
        assertThat(folder.resolve("report.html"))
                .content()
                .contains("now and then")
                .endsWith("</html>\n");
    }
}
