package org.jperftest.lab.perftest;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.result.BandwidthDetail;
import org.jperftest.result.Host;
import org.jperftest.result.Measurement;
import org.jperftest.result.WarmupOutcome;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tools' features between our own ends, through libibverbs. */
class FeaturesTest {
    /** The pools are shallow, so that each slot is used several times. */
    @ParameterizedTest(name = "{0} {1}")
    @Tag("simnic")
    @Tag("rxe")
    @CsvSource({
        "send-bw, -s 5000 --validate full -t 8 -r 8 -b -q 2 --mr_per_qp, 160",
        "write-bw, -s 5000 --validate full -t 8 -r 8 -b -q 2, 160",
        "read-bw, -s 5000 --validate full -t 8 -b -o 2, 80",
        "atomic-bw, -t 8 -q 2 -A CMP_AND_SWAP, 80",
        "send-lat, -s 5000 --validate full -r 4, 80",
        "write-lat, -s 5000 --validate full, 80",
        "read-lat, -s 5000 --validate full --reversed, 40",
        "atomic-lat, --perform_warm_up, 40",
        "send-bw, -s 1 -c UC -I 64 -l 4 --reversed, 40",
        "write-bw, -s 64 -c UC -t 8 -r 8 -Q 2 --perform_warm_up, 40",
        "write-lat, -c UC, 80",
        "send-lat, -c UD, 80",
        "write-bw, '-s 64 --threads 2 -q 4 --cpus 0,1', 160"
    })
    void everyMessageIsChecked(String tool, String flags, long checked) {
        Pair.run(tool, "-n 40 " + flags).checked(checked);
    }

    @ParameterizedTest(name = "{0} {1} {2}")
    @Tag("rxe")
    @CsvSource({
        "send-bw, -R, -e --use-srq -q 2 -r 16 -s 512, 80",
        "write-bw, -R, -e -b -r 8 -s 512, 80",
        "read-lat, -R, -e --reversed, 40",
        "send-lat, -R, -c UD --use-srq, 80",
        "send-bw, -R, -c UD -b -q 2, 160",
        "send-lat, -z, -c UC -e, 80"
    })
    void rdmaCmEventsAndSharedReceivesWork(String tool, String link, String flags, long checked) {
        Pair.run(End.ours(tool, link), End.ours(tool, link + " -n 40 " + flags)).checked(checked);
    }

    @Test
    @Tag("simnic")
    @Tag("rxe")
    void datagramsTakeEverySizeUpToTheMtu() {
        Pair pair = Pair.run("send-bw", "-c UD -a -n 5").checked(5);
        assertThat(pair.client().rows()).hasSize(12).last().returns(4096L, Row::bytes);
    }

    @ParameterizedTest
    @Tag("simnic")
    @ValueSource(strings = {"send-bw", "write-bw", "read-lat"})
    void everySizeFitsThePools(String tool) {
        Pair pair = Pair.run(tool, "-a -n 20 --pool-memory 32M --validate full").checked(20);
        assertThat(pair.client().rows()).hasSize(23).last().returns(8L << 20, Row::bytes);
    }

    @Test
    @Tag("simnic")
    void aMessageLargerThanThePoolGetsOneSlot() {
        Measurement row = Pair.run("send-bw", "-s 1G -n 2").checked(2).client().measurement();
        assertThat(row.messageBytes()).isEqualTo(1 << 30);
        assertThat(requireNonNull(row.depths()).rxDepth()).isEqualTo(1);
    }

    @ParameterizedTest
    @Tag("simnic")
    @Tag("rxe")
    @ValueSource(strings = {"send-bw", "write-bw"})
    void aSlowReceiverHoldsTheSenderBack(String tool) {
        Pair pair = Pair.run(tool, "-s 512 -n 100 -r 8 --recv-delay 2000000").checked(100);
        assertThat(pair.client().measurement().seconds()).isGreaterThan((100 - 8 - 1) * 0.002);
        assertThat(bandwidth(pair).receiverStalls()).isPositive();
    }

    @TestFactory
    @Tag("simnic")
    @Tag("rxe")
    List<DynamicTest> aRunMayOutlastTheTimeout() {
        var cases = new Overlap(Lab.inGuest() ? 1 : 3);
        for (String tool : List.of("send-bw", "write-bw", "read-lat")) {
            End server = End.ours(tool, "--timeout 2");
            End client = End.ours(tool, "-D 5 --timeout 2 -s 512");
            cases.add(
                    tool,
                    () -> {
                        Pair pair = Pair.run(server, client).expect(0);
                        assertThat(pair.validations().getFirst().checked()).isPositive();
                        assertThat(pair.client().measurement().seconds()).isGreaterThan(2);
                    });
        }
        return cases.tests();
    }

    @ParameterizedTest
    @Tag("simnic")
    @Tag("rxe")
    @ValueSource(strings = {"send-bw", "write-bw"})
    void aScatterListMayBeLongerThanTheDeviceAllows(String tool) {
        String flags = "-s 4000 -n 40 -t 8 --validate full --sge ";
        End client =
                Lab.inGuest()
                        ? End.ours(tool, flags + 40)
                        : End.process(tool, flags + 18).env("SIMNIC_MAX_SGE", 2);
        Pair pair = Pair.run(End.ours(tool, ""), client).checked(40);
        assertThat(bandwidth(pair).bouncedBytes() > 0)
                .as("a send is bounced, a write split")
                .isEqualTo(tool.equals("send-bw"));
    }

    @Test
    @Tag("rxe")
    void aRateLimitHolds() {
        Pair pair = Pair.run("write-bw", "-s 64 -n 20 --rate_limit 40 --rate_units p").checked(20);
        assertThat(pair.client().measurement().messagesPerSecond()).isLessThanOrEqualTo(40);
    }

    @Test
    @Tag("rxe")
    void hugePagesAreUsedIfTheyAreReserved() {
        End server = End.ours("send-bw", "--use_hugepages");
        End client = End.ours("send-bw", "--use_hugepages -s 4096 -n 20");
        Pair.run(server, client).expect(1).explains("huge");
        try {
            reserveHugePages(4);
            Pair.run(server, client).checked(20);
        } finally {
            reserveHugePages(0);
        }
    }

    @ParameterizedTest
    @Tag("rxe")
    @ValueSource(strings = {"", "-R"})
    void anIpv6AddressChoosesItsGid(String link) {
        End end = End.ours("write-bw", link + " -s 512 -n 20");
        for (Ended ended : Pair.run(end, end, "2001:db8::1").checked(20).both()) {
            assertThat(requireNonNull(ended.result().local()).adapter().gid())
                    .startsWith("2001:db8:");
        }
    }

    @Test
    @Tag("rxe")
    void theClientChoosesTheServersGid() {
        Pair pair = Pair.run("read-lat", "-n 20 -x 2 --remote-gid-index 2").checked(20);
        assertThat(requireNonNull(pair.client().result().remote()).adapter().gidIndex())
                .isEqualTo(2);
    }

    @ParameterizedTest(name = "{0} {1}")
    @Tag("rxe")
    @CsvSource({"write-bw, -R", "send-bw, -c UD", "send-lat, -c RC"})
    void bothEndsWarmUpOnAPrivatePair(String tool, String flags) {
        End end = End.ours(tool, flags + " -s 64 -n 20 --warmup 2");
        for (Ended ended : Pair.run(end, end).expect(0).both()) {
            assertThat(ended.result().warmup())
                    .returns(null, WarmupOutcome::problem)
                    .returns(true, WarmupOutcome::settled);
        }
    }

    @Test
    @Tag("rxe")
    void theResultHasTheCountersOfBothEnds() {
        String counter = "hw_counters/rdma_recvs";
        Pair pair = Pair.run("send-bw", "-s 64 -n 20 -W " + counter).checked(20);
        assertThat(pair.client().outcome().out()).contains("\t" + counter + "=20\n");
        for (Ended end : pair.both()) {
            for (Host host : new Host[] {end.result().local(), end.result().remote()}) {
                assertThat(host.counters()).containsEntry(counter, 20L);
            }
        }
    }

    private static BandwidthDetail bandwidth(Pair pair) {
        return requireNonNull(pair.client().measurement().bandwidth());
    }

    private static void reserveHugePages(int count) {
        Program.shell("echo " + count + " >/proc/sys/vm/nr_hugepages");
    }
}
