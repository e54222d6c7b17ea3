package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jperftest.cluster.report.ClusterFile;
import org.jperftest.cluster.result.Quantiles;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Eight nodes of four adapters under real srun, with default flags. Each fault is named, and
 * nothing else. lab/bench-acceptance runs them without one.
 */
@Tag("simnic")
class ClusterAcceptanceTest {
    @TempDir Path folder;

    @BeforeAll
    static void needsRootAndSlurm() {
        ClusterSlurmTest.needsRootAndSlurm();
    }

    /**
     * @param faults the branches of a shell's {@code case} on the node's name
     */
    private Outcome srun(String faults) {
        try (var job =
                Program.of(
                                Lab.home().resolve("lab/srun-simnic"),
                                8,
                                faults,
                                Lab.home().resolve("jperftest"),
                                "cluster",
                                "--out",
                                folder)
                        .withoutSimnic()
                        .start()) {
            return job.await(Duration.ofMinutes(8));
        }
    }

    /** Each suspect, with the devices that show it. */
    private List<String> suspects() {
        return ClusterFile.read(folder).suspects().stream()
                .map(
                        suspect ->
                                String.join(",", suspect.nodes())
                                        + " "
                                        + suspect.symptom()
                                        + " "
                                        + String.join(",", suspect.devices()))
                .map(String::strip)
                .toList();
    }

    @Test
    void portsThatAreDownMissingNarrowSlowOrDamagingAreNamed() {
        String faults =
                """
                node2) SIMNIC_PORTS=up,down,up,up,ethernet;;
                node3) SIMNIC_PORTS=up,up,absent,up,ethernet;;
                node4) SIMNIC_PORTS=up,up,up,1xNDR,ethernet;;
                node5) SIMNIC_GBPS=0.25,0.5;;
                node6) SIMNIC_PORTS=absent,absent,absent,absent,ethernet;;
                node7) SIMNIC_ERRORS=0,0,50,0;;
                node8) SIMNIC_PEER_FAULT=node1:corrupt:25;;
                """;
        assertThat(srun(faults).expect(3).out())
                .contains(
                        "It has no InfiniBand port, only simnic4 (Ethernet)",
                        "symbol_error rose by",
                        "Healthy: none",
                        "Suspect: node[1-8]")
                .containsPattern(
                        "node5 simnic0 \\(GUID 0x\\p{XDigit}{16}, PCI 0000:10:00.0\\) is slow when"
                                + " sending");
        assertThat(suspects())
                .containsExactlyInAnyOrder(
                        "node8,node1 damage simnic0,simnic1,simnic2,simnic3",
                        "node3 missing simnic2",
                        "node2 unreachable simnic1",
                        "node6 unreachable",
                        "node4 slow simnic3",
                        "node5 slow simnic0",
                        "node7 errors simnic2");
    }

    @Test
    void aBusyHostAndAStallingNodeAreNamedAndNeitherAnOlderModelNorTheManagementPort() {
        String faults =
                """
                node[12]) SIMNIC_PART_ID=4123 SIMNIC_GBPS=0.4 SIMNIC_RX_GBPS=0.4;;
                node4) SIMNIC_HOST_GBPS=1;;
                node7) SIMNIC_SPIKE=9000:400000000;;
                """;
        assertThat(srun(faults).expect(4).out())
                .contains(
                        "8 nodes, 32 of 32 InfiniBand ports (simnic[0-3], 400 Gb/s), 224 of 224"
                                + " directed pairs, bytes compared on each",
                        "Not tested: simnic4 (Ethernet)",
                        "software devices are exempt",
                        "is slow only with all ports busy",
                        "is slow at times",
                        "Healthy: node[1-3,5-6,8]");
        assertThat(suspects())
                .satisfiesExactly(
                        busy -> assertThat(busy).startsWith("node4 slow"),
                        stalling -> assertThat(stalling).startsWith("node7 intermittent"));
        Set<String> sound = Set.of("node3", "node5", "node6", "node8");
        assertThat(
                        Quantiles.median(
                                ClusterFile.read(folder).pairs().stream()
                                        .filter(
                                                pair ->
                                                        sound.containsAll(
                                                                List.of(pair.from(), pair.to())))
                                        .mapToDouble(
                                                pair ->
                                                        pair.test().equals("write-bw")
                                                                ? pair.value(false)
                                                                : Double.NaN)))
                .isBetween(0.48, 0.501);
    }
}
