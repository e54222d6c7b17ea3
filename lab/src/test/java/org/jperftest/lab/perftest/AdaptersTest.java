package org.jperftest.lab.perftest;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is particular to one kind of adapter, each on simnic's profile of it. */
@Tag("simnic")
class AdaptersTest {
    private static End on(String profile, String tool, String flags) {
        return End.process(tool, flags).env("SIMNIC_PROFILE", profile).env("SIMNIC_TRACE", 1);
    }

    private static List<String> traced(Ended end, String call) {
        // The smallest queue pair is the one that asks whether the device has the transport.
        return end.err()
                .lines()
                .filter(
                        line ->
                                line.startsWith("simnic: " + call)
                                        && !line.contains(" send_wr=1 recv_wr=1 "))
                .toList();
    }

    @Test
    void aDeepSendQueueDeclaresItsOpcodesOnMlx5() {
        Ended run =
                on("connectx-ib", "write-bw", "-t 15000 -r 16000 -n 20000 -s 64")
                        .loopback()
                        .expect(0);
        assertThat(traced(run, "create_qp"))
                .anyMatch(line -> line.matches(".*send_wr=15004 .*declared=1.*"));
    }

    @Test
    void eachThreadHasItsOwnThreadDomainOrDoesWithout() {
        Ended with =
                on("connectx-ib", "write-bw", "-q 4 --threads 2 -n 50 -s 64").loopback().expect(0);
        assertThat(
                        traced(with, "create_qp").stream()
                                .collect(
                                        groupingBy(
                                                line -> line.replaceAll(".*thread_domain=", ""),
                                                counting())))
                .isEqualTo(Map.of("1", 2L, "2", 2L, "3", 2L, "4", 2L));
        Ended without =
                on("broadcom", "write-bw", "-q 4 --threads 2 -n 50 -s 64").loopback().expect(0);
        assertThat(traced(without, "create_qp"))
                .hasSize(8)
                .allMatch(line -> line.endsWith("thread_domain=0"));
    }

    @Test
    void stockIsNeverOfferedMoreReadsThanItsAdapterAllows() {
        End ours = on("broadcom", "read-bw", "-n 300 -s 64 -b");
        End stock = End.stock("read-bw", "-n 300 -s 64 -b").env("SIMNIC_PROFILE", "connectx-roce");
        for (Ended end :
                List.of(
                        Pair.run(stock, ours).expect(0).client(),
                        Pair.run(ours, stock).expect(0).server())) {
            assertThat(end.result().settings()).containsEntry("outs", 16);
        }
    }

    @Test
    void andStillGetsAllThatBothAllow() {
        End ours = on("broadcom", "read-bw", "-n 300 -s 64");
        End stock =
                End.stock("read-bw", "-n 300 -s 64")
                        .env("SIMNIC_PROFILE", "broadcom")
                        .env("SIMNIC_TRACE", 1);
        for (Pair pair : List.of(Pair.run(stock, ours), Pair.run(ours, stock))) {
            assertThat(traced(pair.expect(0).client(), "ready"))
                    .singleElement()
                    .asString()
                    .contains(" max_rd_atomic=126 ");
        }
    }

    @ParameterizedTest
    @CsvSource({"connectx-ib, -c RC, 236", "broadcom, -c RC, 96", "efa, -c UD, 32"})
    void theInlineDefaultIsStocksForTheAdapter(String profile, String flags, int bytes) {
        Ended run = on(profile, "send-lat", flags + " -n 5").loopback().expect(0);
        assertThat(run.result().settings()).containsEntry("inline_size", bytes);
    }

    @Test
    void aHardwareRateLimitIsReadBack() {
        String limit = "-n 50 --rate_limit_type HW --rate_limit ";
        Ended taken = on("connectx-ib", "write-bw", limit + "2.5").loopback().expect(0);
        assertThat(taken.measurement().gigabitsPerSecond()).isLessThan(2.6);
        on("connectx-ib", "write-bw", limit + "60")
                .loopback()
                .expect(1)
                .explains("limit of 60 Gb/s: it applied 40 Gb/s");
        on("broadcom", "write-bw", limit + "10").loopback().expect(1).explains("it applied none");
    }

    @Test
    void efaTakesADeepReceiveQueueAndSaysThatItSignalsEverySend() {
        Ended run = on("efa", "send-bw", "-c UD -s 64 -r 8192 -n 9000 -Q 50").loopback().expect(0);
        assertThat(traced(run, "create_qp")).anyMatch(line -> line.contains(" recv_wr=8192 "));
        assertThat(run.err()).contains("takes only signalled sends").doesNotContain("too short");
        assertThat(run.result().local().adapter().linkLayer()).isEqualTo("Unspecified");
    }

    @Test
    void aMissingTransportIsNamed() {
        on("broadcom", "write-bw", "-c UC")
                .loopback()
                .expect(1)
                .explains("simnic0 has no UC queue pairs");
    }

    @Test
    void aPortThatGoesDownIsNamedAsTheCause() {
        Pair.run(
                        on("connectx-roce", "write-bw", ""),
                        on("connectx-roce", "write-bw", "").env("SIMNIC_PORT_DOWN", 500))
                .expect(1)
                .client()
                .explains(
                        "Port 1 of simnic0 went down (IBV_EVENT_PORT_ERR)",
                        "RETRY_EXC_ERR",
                        "check the cable");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "connectx-xdr | ACTIVE, InfiniBand, 800 Gb/s | would use -d simnic0 -i 1$",
                "connectx-vf | PCIe link  16.0 GT/s x16 | would use -d simnic0 -i 1 -x 0$",
                "efa | ACTIVE, Unspecified, 100 Gb/s | would use -d simnic0 -i 1 -x 0$"
            })
    void devicesDescribesThePort(String profile, String fact, String choice) {
        String out =
                Program.jperftest("devices").env("SIMNIC_PROFILE", profile).run().expect(0).out();
        assertThat(out).contains(fact).containsPattern(choice);
    }

    @Test
    void anRdmaCoreWithoutTheExtendedGidCallChoosesTheSameGid() {
        String out =
                Program.of(
                                Lab.home().resolve("lab/simnic/with-simnic"),
                                Path.of(System.getProperty("java.home"), "bin", "java"))
                        .args(
                                "-jar",
                                Lab.home().resolve("toolkit/target/jperftest.jar"),
                                "write-bw",
                                "--loopback",
                                "--warmup",
                                0,
                                "-n",
                                5)
                        .withoutSimnic()
                        .env("SIMNIC_RDMA_CORE", 28)
                        .env("SIMNIC_PROFILE", "connectx-roce")
                        .run()
                        .expect(0)
                        .out();
        assertThat(out).containsPattern("GID index\\s*: 3\\b");
    }

    @Test
    void onePeerCanBeHarmedAndTheCountsAreInAFile(@TempDir Path directory) {
        Path counts = directory.resolve("counts");
        End client =
                End.process("write-bw", "-n 100 --validate full")
                        .env("SIMNIC_PEER_FAULT", "a:drop:3,b:corrupt:10")
                        .env("SIMNIC_STATS_FILE", counts);
        Pair pair =
                Pair.run(
                                End.process("write-bw", "")
                                        .env("SIMNIC_NODE", "b")
                                        .env("SIMNIC_RX_GBPS", 1),
                                client)
                        .expect(3);
        assertThat(pair.validations().getFirst().corrupt()).isEqualTo(10);
        assertThat(pair.client().measurement().gigabitsPerSecond()).isLessThan(1.02);
        assertThat(Program.of(Lab.home().resolve("lab/simnic/stats"), counts).run().expect(0).out())
                .endsWith(" faults=10\n");
    }
}
