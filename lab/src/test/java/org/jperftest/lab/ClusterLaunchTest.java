package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Where real srun puts the ranks, and whether Slurm takes the lists that come back. */
@Tag("simnic")
class ClusterLaunchTest {
    @BeforeAll
    static void needsRootAndSlurm() {
        ClusterSlurmTest.needsRootAndSlurm();
    }

    /** The script gets the command of one rank as its arguments. */
    private static Outcome onThreeNodes(String script) {
        return Program.of(
                        Lab.home().resolve("lab/with-slurm"),
                        3,
                        "bash",
                        "-c",
                        "printf 'node3\\nnode1\\nnode2\\n' >/run/order\n" + script,
                        "-",
                        Lab.home().resolve("lab/simnic/with-simnic"),
                        ClusterProcessesTest.jperftest(),
                        "cluster --test write-bw -n 16 --warmup 0 --tolerance 50".split(" "))
                .env("SIMNIC_GBPS", 0.1)
                .withoutSimnic()
                .run();
    }

    /** Each node listens on its own address only, as separate hosts do. */
    @Test
    void taskZeroNeedNotBeOnTheFirstHostAndAStrayRankIsIgnored() {
        Outcome run =
                onThreeNodes(
                        """
                        RANK=0 WORLD_SIZE=8 SLURM_HOSTFILE=/run/order srun -n 3 -m arbitrary \
                          bash -c 'exec "$@" --bind 127.0.0.1${SLURMD_NODENAME#node}' - "$@"
                        """);
        assertThat(run.expect(0).out()).contains("6 of 6 directed pairs", "Healthy: node[1-3]");
    }

    @Test
    void aNodeThatNeverStartsIsMissingUnderItsOwnName() {
        Outcome run =
                onThreeNodes(
                        """
                        SLURM_HOSTFILE=/run/order srun -n 3 -m arbitrary \
                          bash -c '[ $(hostname) = node1 ] || exec "$@"' - "$@" --coordinator node3 --join-timeout 8
                        """);
        assertThat(run.expect(1).out())
                .contains("node1 is missing", "Healthy: node[2-3]", "Suspect: node1");
    }

    @Test
    void twoRanksOnEachNodeShareItsPortsAndSlurmTakesTheLists() {
        Outcome run =
                onThreeNodes(
                        """
                        SIMNIC_DEVICES=2 srun -N 3 --ntasks-per-node 2 -m cyclic \
                          bash -c '[ $(hostname) != node3 ] || export SIMNIC_PORTS=up,down; exec "$@"' - "$@" | tee /run/verdict
                        sbatch --test-only --nodelist="$(sed -n 's/^Healthy: //p' /run/verdict)" --wrap true &&
                          scontrol update NodeName="$(sed -n 's/^Suspect: //p' /run/verdict)" State=DRAIN Reason=test &&
                          sinfo --noheader --states drain --format 'Drained: %N'
                        """);
        assertThat(run.expect(0).out())
                .contains("3 nodes, 5 of 6", "Healthy: node[1-2]", "Drained: node3");
    }
}
