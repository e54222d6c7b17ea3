package org.jperftest.cluster;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.launch.Launch;
import org.jperftest.result.Failure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaunchTest {
    private static final Launch.Given NOTHING =
            new Launch.Given(null, null, null, null, null, null);
    private static final String SRUN =
            "SLURM_PROCID=2 SLURM_NTASKS=3 SLURM_JOB_ID=77 SLURM_STEP_ID=1"
                    + " SLURM_STEP_NODELIST=gpu[09-10],big SLURMD_NODENAME=big"
                    + " SLURM_STEP_NUM_TASKS=3 SLURM_STEP_TASKS_PER_NODE=1(x3) SLURM_LOCALID=0";

    private static Launch launch(Launch.Given given, String variables) {
        return Launch.of(
                given,
                Stream.of(variables.split(" "))
                        .map(pair -> pair.split("=", -1))
                        .collect(toMap(pair -> pair[0], pair -> pair[1], (_, last) -> last)),
                "host.example");
    }

    private static Launch.Given at(String coordinator) {
        return new Launch.Given(null, null, coordinator, null, null, null);
    }

    @Test
    void slurmGivesEverything() {
        var expected =
                new Launch(2, 3, "77.1", "gpu09", 18500, "big", List.of("gpu09", "gpu10", "big"));
        assertThat(launch(NOTHING, SRUN)).isEqualTo(expected);
        assertThat(launch(NOTHING, SRUN + " PMI_RANK=2 PMI_SIZE=3 MASTER_ADDR=other MASTER_PORT=1"))
                .isEqualTo(expected);
    }

    @Test
    void aLauncherInsideSlurmCountsBeforeSlurm() {
        assertThat(
                        launch(
                                at("head:7"),
                                SRUN
                                        + " OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=8"
                                        + " PMIX_NAMESPACE=n"))
                .isEqualTo(new Launch(5, 8, "77.n", "head", 7, "big", List.of()));
        assertThat(
                        launch(
                                NOTHING,
                                SRUN
                                        + " RANK=1 WORLD_SIZE=6 MASTER_ADDR=head MASTER_PORT=29500"
                                        + " TORCHELASTIC_USE_AGENT_STORE=True"
                                        + " TORCHELASTIC_RUN_ID=r"))
                .isEqualTo(new Launch(1, 6, "77.r", "head", 29501, "big", List.of()));
    }

    @ParameterizedTest
    @CsvSource({
        // Slurm's task 0 is on the last host.
        "0, big, 0, 1(x3), , 2",
        "2, gpu09, 0, 1(x3), , 0",
        "0, big, 0, 1(x3), big, 0",
        "1, big, 0, 1(x3), big.example:7, 0",
        "2, gpu09, 0, 1(x3), big, 1",
        // An address says nothing of the list, so it is where task 0 is.
        "0, big, 0, 1(x3), 192.0.2.1, 0",
        "2, gpu09, 0, 1(x3), 192.0.2.1, 2",
        // Five tasks, dealt out in turn.
        "3, gpu09, 1, '2(x2),1', , 1",
        "1, gpu10, 0, '2(x2),1', , 2",
        "2, big, 0, '2(x2),1', , 4",
        "4, gpu10, 1, '2(x2),1', gpu10, 1",
        "0, gpu09, 0, '2(x2),1', gpu10, 3"
    })
    void underSrunRankZeroIsWhereTheOthersLookForIt(
            int task, String node, int localId, String tasks, String coordinator, int rank) {
        int count = tasks.equals("1(x3)") ? 3 : 5;
        String step =
                " SLURM_PROCID=%d SLURMD_NODENAME=%s SLURM_LOCALID=%d SLURM_STEP_TASKS_PER_NODE=%s"
                                .formatted(task, node, localId, tasks)
                        + " SLURM_NTASKS=%d SLURM_STEP_NUM_TASKS=%d".formatted(count, count);
        Launch launch = launch(at(coordinator), SRUN + step);
        assertThat(launch.rank()).isEqualTo(rank);
        assertThat(launch.name()).isEqualTo(node);
        assertThat(launch.expectedNames()).hasSize(count);
    }

    @Test
    void ranksThatNeverJoinedGetTheHostsThatAreLeft() {
        var launch = new Launch(0, 4, "", "b", 1, "b", List.of("a", "a", "b", "c"));
        assertThat(launch.names(Map.of(0, "b", 2, "a"))).containsExactly("b", "a", "a", "c");
        assertThat(launch.names(Map.of(0, "renamed", 2, "a")))
                .containsExactly("renamed", "rank1", "a", "rank3");
    }

    @Test
    void aStrayRankDoesNotOverrideTheLauncher() {
        for (String launcher :
                List.of(
                        SRUN,
                        "PMI_RANK=1 PMI_SIZE=2",
                        "OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2")) {
            assertThat(launch(at("head:7"), launcher + " RANK=0 WORLD_SIZE=8"))
                    .isEqualTo(launch(at("head:7"), launcher));
        }
    }

    /** A batch script and the shell of salloc have Slurm's variables too. */
    @Test
    void ranksStartedByHandInsideAJobKeepTheirNumbers() {
        for (String shell :
                List.of("SLURM_PROCID=0 SLURM_NTASKS=8", SRUN + " SLURM_STEP_NUM_TASKS=1")) {
            assertThat(launch(at("head"), shell + " RANK=5 WORLD_SIZE=6").rank()).isEqualTo(5);
        }
    }

    @Test
    void underHydrasSshLauncherANodeDoesNotTakeTheFirstNodesName() {
        String copied =
                "SLURM_JOB_ID=77 SLURM_PROCID=0 SLURM_NTASKS=2 SLURMD_NODENAME=first PMI_RANK=1"
                        + " PMI_SIZE=2 SLURM_JOB_NODELIST=";
        assertThat(launch(at("first"), copied + "first,host").name()).isEqualTo("host");
        assertThat(launch(at("first"), copied + "first.example,host.example").name())
                .isEqualTo("host.example");
    }

    @Test
    void mpichKubernetesAndFlagsWork() {
        assertThat(launch(at("[::1]:9"), "PMI_RANK=1 PMI_SIZE=2"))
                .isEqualTo(new Launch(1, 2, "", "::1", 9, "host.example", List.of()));
        assertThat(launch(at("fe80::1"), "PMI_RANK=1 PMI_SIZE=2").host()).isEqualTo("fe80::1");
        assertThat(launch(NOTHING, "RANK=0 WORLD_SIZE=4 MASTER_ADDR=job-0.job MASTER_PORT=9"))
                .isEqualTo(new Launch(0, 4, "", "job-0.job", 9, "host.example", List.of()));
        assertThat(launch(new Launch.Given(3, 4, "head", 5, "j", "n"), SRUN))
                .isEqualTo(new Launch(3, 4, "j", "head", 5, "n", List.of()));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "A=b | --local 4",
                "RANK= WORLD_SIZE= | --local 4",
                "SLURM_PROCID=0 SLURM_NTASKS=8 | srun did not start",
                "RANK=4 WORLD_SIZE=4 | RANK is '4'",
                "RANK=x WORLD_SIZE=4 | RANK is 'x'",
                "RANK=0 WORLD_SIZE=1 | at least two",
                "RANK=0 WORLD_SIZE=99999999999 | from 2 to 16384",
                "PMI_RANK=0 PMI_SIZE=2 | --coordinator",
                "RANK=0 WORLD_SIZE=2 MASTER_ADDR=a MASTER_PORT=70000 | MASTER_PORT"
            })
    void whatIsMissingOrWrongIsNamed(String variables, String words) {
        assertThatThrownBy(() -> launch(NOTHING, variables))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(words);
    }

    @Test
    void hostListsExpandAsSlurmsDo() {
        assertThat(HostList.expand("a[08-10,3],login,r[1-2]n[1,5]-ib"))
                .containsExactly(
                        "a08", "a09", "a10", "a3", "login", "r1n1-ib", "r1n5-ib", "r2n1-ib",
                        "r2n5-ib");
        for (String bad :
                List.of(
                        "",
                        "a[",
                        "a]",
                        "a[]",
                        "a[2-1]",
                        "a[x]",
                        "a,,b",
                        "a[[1]]",
                        "a[0-999999999]")) {
            assertThatThrownBy(() -> HostList.expand(bad)).as(bad).isInstanceOf(Failure.class);
        }
    }

    @Test
    void aCompressedListExpandsToTheSameHosts() {
        assertThat(HostList.compress(List.of("n01", "n02", "n03", "n05", "m9", "m10", "k1")))
                .isEqualTo("n[01-03,05],m[9-10],k1");
        var random = new Random(1);
        for (int trial = 0; trial < 200; trial++) {
            Set<String> hosts =
                    random.ints(40, 0, 120)
                            .mapToObj(
                                    n ->
                                            List.of("a%d", "a%02d", "a%03d", "b-%d", "c%dx")
                                                    .get(random.nextInt(5))
                                                    .formatted(n))
                            .collect(toSet());
            assertThat(HostList.expand(HostList.compress(hosts)))
                    .containsExactlyInAnyOrderElementsOf(hosts);
        }
    }
}
