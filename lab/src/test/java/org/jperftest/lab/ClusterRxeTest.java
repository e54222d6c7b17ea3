package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.jperftest.cluster.report.ClusterFile;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.UplinkLoad;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.SecondRxe;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three ranks on Soft-RoCE, as threads of the guest's one JVM. */
class ClusterRxeTest {
    @TempDir Path folder;

    private Outcome run(String flags) {
        return run(flags, "");
    }

    private Outcome run(String flags, String ofRankTwo) {
        String common =
                "--ranks 3 --coordinator %s:%d --name n --timeout 100 --join-timeout 200 --rank "
                        .formatted(Lab.address(), Ports.free());
        var others =
                Stream.of("2 " + ofRankTwo, "1")
                        .map(rank -> Lab.inBackground("cluster", (common + rank).split(" ")))
                        .toList();
        Outcome zero =
                Lab.run(
                        "cluster",
                        (common + "0 --warmup 0 -s 4K -t 8 -r 8 --out " + folder + " " + flags)
                                .split(" "));
        others.forEach(other -> other.join().expect(zero.exit()));
        return zero;
    }

    @Test
    @Tag("rxe")
    void everyPairIsMeasuredAndChecked() {
        assertThat(run("-n 50 --test write-bw").expect(0).out())
                .contains(
                        "6 of 6 directed pairs", "not held against each other", "Healthy: n-[0-2]");
        ClusterResult result = ClusterFile.read(folder);
        assertThat(result.pairs()).hasSize(6).allMatch(pair -> pair.validation().checked() == 50);
        assertThat(result.nodes())
                .allMatch(node -> node.inventory().adapters().getFirst().device().equals("rxe0"));
    }

    @Test
    @Tag("rxe")
    void pathsAreVariedByQueuePairsAndSwitchesComeFromTheFlag() {
        assertThat(
                        run(
                                        "-n 20 --test write-bw --paths 2 --rounds 1 --switch leaf1",
                                        "--switch leaf2")
                                .expect(0)
                                .out())
                .contains(
                        "Topology from the nodes: 2 leaves",
                        "Not in it, and tested all the same: n-1",
                        "Soft-RoCE hashes the queue pair's number",
                        "Healthy: n-[0-2]");
        ClusterResult result = ClusterFile.read(folder);
        assertThat(result.pairs()).hasSize(8).allMatch(pair -> pair.flowLabel() == null);
        assertThat(result.bisection())
                .extracting(UplinkLoad::name)
                .containsExactly("leaf1", "leaf2");
    }

    @Test
    @Tag("rxe")
    void flagsThatPeopleGiveFromHabitWork() {
        assertThat(run("-n 20 --test write-bw -R -b").expect(0).out())
                .contains("6 of 6 directed pairs", "Healthy: n-[0-2]")
                .doesNotContain("rdma_cm");
    }

    @Test
    @Tag("siw")
    void anIncastConnectsWithRdmaCm() {
        assertThat(run("-n 20 -R --pattern incast").expect(0).out())
                .contains("from 2 senders", "Healthy: n-[0-2]")
                .doesNotContain("rdma_cm");
    }

    @Test
    @Tag("rxe")
    void anIncastHasItsCountersAndItsProbe() {
        run("--pattern incast --target n-1 -D 0.5 --probe read-lat --rate 20 --validate full"
                        + " --tolerance 99")
                .expect(0);
        ClusterResult result = ClusterFile.read(folder);
        assertThat(result.loads().getFirst().senders()).hasSize(2);
        assertThat(result.loads().getFirst().counters().get("n-1").get("hw_counters/rcvd_pkts"))
                .isPositive();
        assertThat(result.probes().getFirst().loadedNanos().samples()).isPositive();
    }

    @Test
    @Tag("rxe")
    void anAllToAllLoadsTwoRailsAtOnce() {
        try (var _ = SecondRxe.withAddress()) {
            run("--pattern all-to-all --together -n 20 --validate full").expect(0);
        }
        ClusterResult result = ClusterFile.read(folder);
        assertThat(result.pairs()).hasSize(12).allMatch(pair -> pair.validation().checked() == 20);
        assertThat(result.loads())
                .hasSize(2)
                .allSatisfy(
                        rail -> {
                            assertThat(rail.senders()).hasSize(3);
                            assertThat(rail.counters().get("n-0").get("hw_counters/rcvd_pkts"))
                                    .isPositive();
                        });
    }

    /** Its GID is IPv6 and the others' are IPv4, so only the tests can show what is wrong. */
    @Test
    @Tag("rxe")
    void aNodeThatReachesNoOtherIsTheOneSuspect() {
        assertThat(run("-n 20 --test write-bw --validate full", "-x 2").expect(1).out())
                .contains("GIDs are of different families", "Healthy: n-[0-1]");
        assertThat(ClusterProcessesTest.suspects(folder))
                .containsExactly("node n-2 unreachable both");
    }
}
