package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.security.auth.module.UnixSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.cluster.report.ClusterFile;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Load;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Eight nodes under real srun, each with a link of its own. The links are so slow that a test's
 * messages are all posted at once, and its figure then hardly depends on the host's load.
 */
@Tag("simnic")
class ClusterSlurmTest {
    private static final String BRIEF = "-n 16 --warmup 0 --tolerance 50";
    private static final String BANDWIDTH = BRIEF + " --test write-bw";

    @TempDir Path folder;

    @BeforeAll
    static void needsRootAndSlurm() {
        assumeTrue(
                new UnixSystem().getUid() == 0 && Files.exists(Path.of("/usr/sbin/slurmd")),
                "lab/with-slurm needs root and Debian's slurmd, slurmctld, slurm-client and munge");
    }

    /**
     * @param perNode the branches of a shell's {@code case} on the node's name
     */
    private Outcome srun(String perNode, String flags) {
        String wrapper =
                """
                export SIMNIC_NODE=$(hostname) SIMNIC_GBPS=0.1 SIMNIC_LATENCY_NS=100000
                after_round() { until grep -qs "Round $1 " progress; do sleep 0.05; done; }
                case $SIMNIC_NODE in %s esac
                [ $SLURM_PROCID = 0 ] && exec 2>progress
                exec "$@"
                """
                        .formatted(perNode);
        return Program.of(
                        Lab.home().resolve("lab/with-slurm"),
                        8,
                        "srun",
                        "-N",
                        8,
                        "bash",
                        "-c",
                        wrapper,
                        "-")
                .args(
                        Lab.home().resolve("lab/simnic/with-simnic"),
                        ClusterProcessesTest.jperftest())
                .args("cluster", "--out", folder, flags.split(" "))
                .withoutSimnic()
                .in(folder)
                .run();
    }

    private List<String> suspects() {
        return ClusterProcessesTest.suspects(folder);
    }

    @Test
    void theSlowNodesAreNamedAlsoAsTheMajority() {
        assertThat(srun("node[3-8]) SIMNIC_GBPS=0.025;;", BANDWIDTH).expect(4).out())
                .contains("Healthy: node[1-2]", "Suspect: node[3-8]");
    }

    @Test
    void aNodeThatMissesALimitOrLosesDatagramsIsNotHealthy() {
        String faults = "node2) SIMNIC_GBPS=0.06;; node6) export SIMNIC_FAULT=drop:7;;";
        srun(faults, BRIEF + " --test send-bw -c UC --rounds 4 --min bandwidth=0.07").expect(4);
        assertThat(suspects())
                .containsExactly("node node6 loss sending", "node node2 slow sending");
    }

    @Test
    void aSlowSenderASlowReceiverASlowLinkAndHighLatencyAreToldApart() {
        String faults =
                """
                node5) SIMNIC_GBPS=0.025;;
                node3) export SIMNIC_RX_GBPS=0.025;;
                node2) export SIMNIC_PEER_GBPS=node7:0.025;;
                node7) export SIMNIC_PEER_GBPS=node2:0.025;;
                node8) SIMNIC_LATENCY_NS=300000;;
                """;
        assertThat(srun(faults, BRIEF).expect(4).out()).contains("Healthy: node[1,4,6]");
        assertThat(suspects())
                .containsExactlyInAnyOrder(
                        "link node2,node7 slow both",
                        "node node3 slow receiving",
                        "node node5 slow sending",
                        "node node8 latency sending");
    }

    @Test
    void aGroupBehindASlowUplinkIsOneSuspect() {
        String faults =
                """
                node[1-5]) export SIMNIC_PEER_GBPS=$(printf 'node%s:0.025,' 6 7)node8:0.025;;
                *) export SIMNIC_PEER_GBPS=$(printf 'node%s:0.025,' 1 2 3 4)node5:0.025;;
                """;
        srun(faults, BANDWIDTH).expect(4);
        assertThat(suspects()).containsExactly("group node6,node7,node8 slow both");
    }

    /** The bit flips between the counters, where only a comparison of the body sees it. */
    @Test
    void aNodeThatCorruptsIsNamed() {
        srun("node4) export SIMNIC_FAULT=corrupt:5;;", BANDWIDTH + " --rounds 2").expect(3);
        assertThat(suspects()).containsExactly("node node4 damage sending");
    }

    @Test
    void aKilledAndAFrozenNodeAreNamedAndTheRestFinish() {
        String faults =
                """
                node3) (after_round 1; kill -KILL $$) & ;;
                node6) (after_round 3; kill -STOP $$; until [ -e report.html ]; do sleep 0.1; done; kill -CONT $$) & ;;
                """;
        assertThat(srun(faults, BANDWIDTH + " --timeout 8").out())
                .contains(
                        "node3 is missing: it closed its connection",
                        "node6 is missing: it fell silent for 8.0 s",
                        "Healthy: node[1-2,4-5,7-8]");
        assertThat(suspects())
                .containsExactly("node node3 missing null", "node node6 missing null");
        ClusterResult result = ClusterFile.read(folder);
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(
                        result.pairs().stream()
                                .filter(pair -> !(pair.from() + pair.to()).matches(".*[36].*")))
                .hasSize(30)
                .allMatch(PairResult::completed);
    }

    /** The queues last half a second, which outlasts a busy host's stalls. */
    @Test
    void sevenSendersFillAReceiverOfOneGigabit() {
        // On two cores the senders start up to 0.1 s apart, which must be small beside the run.
        Outcome run =
                srun(
                        "node8) export SIMNIC_RX_GBPS=1;; *) SIMNIC_GBPS=1;;",
                        "--pattern incast --target node8 -n 3000 --warmup 0 --tolerance 50"
                                + " --validate sequence");
        assertThat(run.expect(0).out()).contains("write-bw from 7 senders to node8");
        Load incast = ClusterFile.read(folder).loads().getFirst();
        assertThat(incast.gigabitsPerSecond()).isCloseTo(1, withinPercentage(2));
        assertThat(incast.fairness()).isGreaterThan(0.95);
    }
}
