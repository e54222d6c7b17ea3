package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jperftest.cluster.SimulatedFabric;
import org.jperftest.cluster.report.ClusterFile;
import org.jperftest.cluster.result.TestSummary;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.lab.harness.Subprocess;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks as processes: under mpirun, by hand and with --local, and what signals do to them. */
@Tag("simnic")
class ClusterProcessesTest {
    private static final String BRIEF = "-n 16 --warmup 0 --tolerance 50 --test write-bw";

    @TempDir Path folder;
    private final int port = Ports.free();

    /** The command that starts jperftest, in a JVM that spends little of the host on compiling. */
    static List<Object> jperftest() {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "@" + Lab.home().resolve("launcher/jvm.options"),
                Program.aotCache(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                Lab.home().resolve("toolkit/target/jperftest.jar"),
                "org.jperftest.toolkit.Jperftest");
    }

    static List<String> suspects(Path folder) {
        return SimulatedFabric.named(ClusterFile.read(folder));
    }

    private Program cluster(String flags) {
        return Program.of(
                        jperftest(),
                        "cluster",
                        "--out",
                        folder,
                        "--bind",
                        "127.0.0.1",
                        flags.split(" "))
                .env("SIMNIC_GBPS", 0.1);
    }

    private Program rank(int rank, int ranks, String flags) {
        return cluster(flags + " --name n" + rank)
                .env("RANK", rank)
                .env("WORLD_SIZE", ranks)
                .env("MASTER_ADDR", "127.0.0.1")
                .env("MASTER_PORT", port);
    }

    @Test
    void aStuckCounterIsNotedWithItsNode(@TempDir Path sysfs) throws IOException {
        Path counters = sysfs.resolve("class/infiniband/simnic0/ports/1/counters");
        Files.writeString(Files.createDirectories(counters).resolve("link_downed"), "255\n");
        String flags = "--test write-bw -n 20";
        try (var other = rank(1, 2, flags).env("SYSFS_PATH", sysfs).start()) {
            assertThat(rank(0, 2, flags).run().expect(0).out())
                    .contains("stuck at their maximum", "counters/link_downed of simnic0 on n1");
            other.await().expect(0);
        }
        assertThat(ClusterFile.read(folder).notices()).anyMatch(text -> text.contains("stuck"));
    }

    /** mpirun ends every rank once one exits with a failure, so the files must be there by then. */
    @Test
    void underMpirunASuspectReachesTheFiles() {
        assumeTrue(Files.exists(Path.of("/usr/bin/mpirun.openmpi")), "needs Debian's openmpi-bin");
        Program.of(
                        "mpirun.openmpi",
                        "--allow-run-as-root",
                        "--oversubscribe",
                        "--bind-to",
                        "none",
                        "--mca",
                        "oob_tcp_if_include",
                        "lo",
                        "-n",
                        3)
                .args(
                        "bash",
                        "-c",
                        "export SIMNIC_GBPS=0.1; [ $OMPI_COMM_WORLD_RANK = 1 ] &&"
                                + " SIMNIC_GBPS=0.025; exec \"$@\"",
                        "-")
                .args(
                        Lab.home().resolve("lab/simnic/with-simnic"),
                        jperftest(),
                        "cluster",
                        "--coordinator",
                        "127.0.0.1:" + port)
                .args("--bind", "127.0.0.1", "--name", "n", "--out", folder, BRIEF.split(" "))
                .withoutSimnic()
                .run()
                .expect(4);
        assertThat(suspects(folder)).containsExactly("node n-1 slow sending");
        assertThat(folder.resolve("report.html")).exists();
    }

    @Test
    void localNodesTestEachRailByItself() {
        Outcome run =
                cluster("--local 2 -d simnic0,simnic1 " + BRIEF)
                        .env("SIMNIC_DEVICES", 2)
                        .env("SIMNIC_GBPS", "0.1,0.02")
                        .run();
        assertThat(run.expect(0).out()).contains("write-bw on rail 1 (simnic1) median 0.0");
        List<TestSummary> rails = ClusterFile.read(folder).tests();
        assertThat(rails.getFirst().median()).isGreaterThan(0.021);
        assertThat(rails.getLast().median()).isLessThan(0.021);
    }

    @Test
    void aTimeLimitsTermLeavesAPartialResultAndBlamesNobody() {
        String flags = "-D 2 --warmup 0 --test write-bw -t 8";
        try (var zero = rank(0, 3, flags).start();
                var one = rank(1, 3, flags).start();
                var two = rank(2, 3, flags).withoutSimnic().start()) {
            zero.awaitOutput("Inventory of");
            Program.of("kill", "-TERM", one.pid(), two.pid(), zero.pid()).run().expect(0);
            assertThat(zero.await().expect(1).out()).contains("The run was interrupted");
            one.await().expect(1);
            two.await().expect(1);
        }
        assertThat(ClusterFile.read(folder).partial()).isTrue();
        // Without simnic it has only shm0, which reaches no other node.
        assertThat(suspects(folder)).containsExactly("node n2 unreachable null");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--test write-bw",
                "--test read-lat -s 4K",
                "--pattern incast --target n1",
                "--pattern all-to-all",
                "-b --test send-bw"
            })
    void damageOnOneLinkIsFoundInEveryPatternAndTest(String flags) {
        var ranks = new ArrayList<Subprocess>();
        for (int rank = 0; rank < 4; rank++) {
            Program program =
                    rank(rank, 4, "-n 100 --warmup 0 --tolerance 90 " + flags)
                            .env("SIMNIC_NODE", "n" + rank)
                            .env("SIMNIC_GBPS", 1);
            ranks.add(
                    (rank == 3 ? program.env("SIMNIC_PEER_FAULT", "n1:corrupt:25") : program)
                            .start());
        }
        ranks.forEach(rank -> rank.await().expect(3));
        assertThat(suspects(folder))
                .singleElement()
                .asString()
                .matches("link (n3,n1|n1,n3) damage .*");
    }

    @Test
    void nobodyIsBlamedForTimeInWhichRankZeroWasFrozen() {
        String flags = "-D 1 --warmup 0 --test write-bw --timeout 3 -t 8";
        try (var zero = rank(0, 3, flags).start();
                var one = rank(1, 3, flags).start();
                var two = rank(2, 3, flags).start()) {
            zero.awaitOutput("Round 1 of 3").signal("STOP");
            one.await().expect(1);
            two.await().expect(1);
            zero.signal("CONT");
            assertThat(zero.await().expect(1).out())
                    .contains("Rank 0, on n0, was frozen", "No suspect so far.");
        }
        assertThat(ClusterFile.read(folder).partial()).isTrue();
    }

    @Test
    void aShortFreezeOfRankZeroOnlyRepeatsAStep() {
        String flags = "-D 1 --warmup 0 --test write-bw --timeout 30 --tolerance 30";
        try (var zero = rank(0, 2, flags).start();
                var one = rank(1, 2, flags).start()) {
            zero.awaitOutput("Inventory of").signal("STOP");
            Program.of("sleep", 2).run();
            zero.signal("CONT");
            assertThat(zero.await().expect(0).out()).contains("was frozen", "Healthy: n[0-1]");
            one.await().expect(0);
        }
    }

    @Test
    void withoutAnAddressForRdmaCmTheTestsRunWithoutItAndSaySo() {
        assertThat(cluster("--local 2 -R " + BRIEF).run().expect(0).out())
                .contains("rdma_cm (no port has an IP address");
    }

    /** The stand-in for ethtool counts up, as a port in a pause storm does. */
    @Test
    void hardwareIsHeldToItsPortAndHasItsPauseFramesRead(@TempDir Path files) throws IOException {
        Path sysfs = files.resolve("sys");
        Files.createDirectories(sysfs.resolve("devices/pci0000:00/0000:10:00.0/net/ens1np0"));
        Path ethtool =
                Files.writeString(
                        files.resolve("ethtool"),
                        """
                        #!/bin/sh
                        [ $2 = ens1np0 ] && echo "     rx_prio3_pause: $(date +%s%3N)"
                        """);
        assertThat(ethtool.toFile().setExecutable(true)).isTrue();
        Outcome run =
                cluster("--local 2 " + BRIEF)
                        .env("SIMNIC_PROFILE", "connectx-roce")
                        .env("SIMNIC_SYSFS", sysfs)
                        .env("PATH", files + ":" + System.getenv("PATH"))
                        .run();
        // A profile poses as hardware, so its 0.1 Gb/s are held against its port's rate.
        assertThat(run.expect(4).out())
                .contains(
                        "Ethernet ports (simnic0, 100 Gb/s)",
                        "ethtool/rx_prio3_pause +",
                        "is far below what the port allows",
                        "Healthy: none")
                .doesNotContain("pause frames (");
    }

    @Test
    void whenRankZeroDiesTheOthersEnd() {
        String flags = "-D 600 --warmup 0 --test write-bw";
        try (var zero = rank(0, 2, flags).start();
                var one = rank(1, 2, flags).start()) {
            zero.awaitOutput("Inventory of").signal("KILL");
            assertThat(one.await().expect(1).err())
                    .contains("n1 ends, because rank 0 closed its connection");
        }
    }
}
