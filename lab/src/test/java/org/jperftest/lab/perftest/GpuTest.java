package org.jperftest.lab.perftest;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
import org.jperftest.result.Memory;
import org.jperftest.result.Memory.Distance;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * The eight tools with their pools on simulated GPUs, which fault if the processor touches them.
 */
@Tag("simgpu")
class GpuTest {
    static final String GPU = "--use_cuda=0 ";

    private final Overlap cases = new Overlap(3);

    /** A GPU's write-lat must have immediate data. */
    static String flagsOf(String tool) {
        return tool.equals("write-lat") ? "--write_with_imm " : "";
    }

    private static String size(String tool, int bytes) {
        return tool.startsWith("atomic") ? "" : " -s " + bytes;
    }

    @TestFactory
    List<DynamicTest> everyToolChecksEveryMessageAtEveryLevel() {
        for (String tool : Pair.TOOLS) {
            int messages = tool.endsWith("bw") ? 3000 : 40;
            int checked = tool.matches("(send|write)-lat") ? 2 * messages : messages;
            for (String level : List.of("auto", "sequence", "full")) {
                String flags =
                        flagsOf(tool)
                                + "-n "
                                + messages
                                + size(tool, 5000)
                                + " --validate "
                                + level;
                cases.add(
                        tool + " " + level,
                        () -> run(tool, GPU + flagsOf(tool), GPU + flags).checked(checked));
            }
            String off = flagsOf(tool) + GPU + "-n 40 --validate off";
            cases.add(
                    tool + " off",
                    () ->
                            assertThat(
                                            run(tool, flagsOf(tool) + GPU, off)
                                                    .expect(0)
                                                    .client()
                                                    .measurement()
                                                    .messages())
                                    .isEqualTo(40));
            String plain = flagsOf(tool) + "-n " + messages + size(tool, 16);
            cases.add(
                    tool + " with only the server's GPU",
                    () -> run(tool, flagsOf(tool) + GPU, plain).checked(checked));
            cases.add(
                    tool + " with only the client's GPU",
                    () -> run(tool, "", GPU + plain).checked(checked));
        }
        return cases.tests();
    }

    @TestFactory
    List<DynamicTest> theQueuesFlagsHold() {
        for (String tool : List.of("send-bw", "write-bw", "read-bw")) {
            for (String flags :
                    List.of(
                            "-s 1,9,129,70000",
                            "-s 2000 -t 3 -r 5",
                            "-s 2000 -l 16 -Q 32",
                            "-s 2000 --pool-memory 64K",
                            "-s 2000 --reversed")) {
                cases.add(
                        tool + " " + flags,
                        () -> run(tool, GPU, GPU + "-n 1500 " + flags).checked(1500));
            }
            cases.add(
                    tool + " on threads, both ways",
                    () ->
                            run(tool, GPU, GPU + "-n 1500 -s 2000 -b -q 3 --threads 2 --mr_per_qp")
                                    .checked(9000));
        }
        return cases.tests();
    }

    @Test
    void aDefaultRunPrintsStocksLinesAndRecordsEachEndsMemory() {
        Pair pair =
                run(
                                "write-bw",
                                "-d simnic1 --use_cuda_bus_id 00000000:51:00.0 --use_cuda_dmabuf"
                                        + " --use_cuda_pcie_mapping",
                                "--use_cuda auto --warmup 2")
                        .expect(0);
        assertThat(pair.client().outcome().out())
                .startsWith(
                        """
                        initializing CUDA
                        Listing all CUDA devices in system:
                        CUDA device 0: PCIe address is 50:00
                        CUDA device 1: PCIe address is 51:00

                        Picking device No. 0
                        """)
                .contains("dev = 0] device name = [Simulated GPU]\n", "allocated GPU buffer of a ")
                .endsWith("destroying current CUDA Ctx\n");
        assertThat(Memory.of(pair.client().result().local()))
                .isEqualTo(
                        new Memory(
                                "cuda",
                                0,
                                "Simulated GPU",
                                "0000:50:00.0",
                                Distance.PIX,
                                "dmabuf",
                                null));
        assertThat(Memory.of(pair.client().result().remote()))
                .isEqualTo(
                        new Memory(
                                "cuda",
                                1,
                                "Simulated GPU",
                                "0000:51:00.0",
                                Distance.PIX,
                                "dmabuf",
                                null));
        assertThat(requireNonNull(pair.client().result().warmup()).problem()).isNull();
        assertThat(pair.client().err())
                .contains("Validation passed")
                .doesNotContain("Warning", "visible");
    }

    @Test
    void aStockPeerNeedsNoGpu() {
        for (String tool : List.of("send-bw", "write-bw", "read-lat")) {
            Pair pair =
                    Pair.run(End.stock(tool, "-n 100"), End.ours(tool, GPU + "-n 100")).expect(0);
            assertThat(pair.both())
                    .allMatch(
                            end ->
                                    end.rows().size()
                                            == (end.equals(pair.server()) && tool.equals("read-lat")
                                                    ? 0
                                                    : 1));
        }
    }

    @Test
    void aStreamTakesFewDriverCallsAndFreesItsMemory() {
        Ended both =
                End.process("send-bw", GPU + "-n 20000")
                        .env("SIMNIC_STATS", 1)
                        .env("SIMNIC_GBPS", 25)
                        .loopback()
                        .expect(0);
        var calls = Pattern.compile("driver_calls=(\\d+) gpu_bytes_left=0\n").matcher(both.err());
        assertThat(calls.find()).as(both.err()).isTrue();
        assertThat(Long.parseLong(calls.group(1))).as("of both ends").isLessThan(2 * 20_000 / 10);
    }

    /**
     * Every hundredth of a thousand messages is harmed. One process has both ends, and only one
     * posts.
     */
    @TestFactory
    List<DynamicTest> faultsAreCountedExactly() {
        var corrupt = new Counts(1000, 0, 0, 0, 10);
        for (String tool : List.of("send-bw", "write-bw")) {
            String each = tool.equals("write-bw") ? "--announce 1" : "";
            count(tool, each, "drop:100", new Counts(990, 10, 0, 0, 0));
            count(tool, each, "duplicate:100", new Counts(1010, 0, 10, 0, 0));
            count(tool, each + " -r 64", "stale:100", corrupt);
            count(tool, each + " -r 1000", "corrupt:100", corrupt);
            count(tool, each + " -r 64 --validate full", "corrupt:100", corrupt);
        }
        for (String tool : List.of("read-bw", "read-lat")) {
            count(tool, "", "drop:100", corrupt);
            count(tool, "", "stale:100", corrupt);
            count(tool, "--validate full", "corrupt:100", corrupt);
        }
        count("atomic-bw", "", "stale:100:8", corrupt);
        count("atomic-lat", "", "corrupt:100:8", corrupt);
        // In a ping-pong both ends post, and so twice as many are harmed.
        for (String tool : List.of("send-lat", "write-lat")) {
            count(tool, flagsOf(tool), "duplicate:100", new Counts(2020, 0, 20, 0, 0));
            count(tool, flagsOf(tool), "stale:100", new Counts(2000, 0, 0, 0, 20));
            count(tool, flagsOf(tool), "corrupt:100", new Counts(2000, 0, 0, 0, 20));
        }
        return cases.tests();
    }

    private void count(String tool, String flags, String fault, Counts expected) {
        cases.add(
                String.join(" ", tool, flags, fault),
                () -> {
                    Ended both =
                            End.process(tool, GPU + "-n 1000 " + flags + size(tool, 1024))
                                    .env("SIMNIC_FAULT", fault)
                                    .loopback()
                                    .expect(3);
                    assertThat(Counts.of(both.measurement().validation())).isEqualTo(expected);
                    assertThat(both.measurement().validation().late()).isNull();
                });
    }

    @TestFactory
    List<DynamicTest> lateWritesAreNoDamage() {
        for (String tool : List.of("send-bw", "write-bw", "read-bw", "atomic-bw")) {
            End end = End.process(tool, GPU + "-n 1000 --pool-memory 1M" + size(tool, 1024));
            cases.add(
                    tool + " is flushed",
                    () ->
                            assertThat(
                                            end.env("SIMNIC_GPU_LATE_NS", 1L << 40)
                                                    .loopback()
                                                    .expect(0)
                                                    .measurement()
                                                    .validation()
                                                    .late())
                                    .isNull());
            cases.add(
                    tool + " has no flush",
                    () -> {
                        Ended both =
                                end.env("SIMNIC_GPU_LATE_NS", 50_000)
                                        .env("SIMNIC_GPU_FAULT", "no-flush")
                                        .loopback()
                                        .expect(0);
                        assertThat(Counts.of(both.measurement().validation()))
                                .isEqualTo(new Counts(1000, 0, 0, 0, 0));
                        assertThat(both.measurement().validation().late()).isBetween(1L, 1000L);
                        assertThat(both.err())
                                .contains(
                                        "became visible in GPU memory only after their completion");
                    });
        }
        return cases.tests();
    }

    private static Pair run(String tool, String server, String client) {
        return Pair.run(End.ours(tool, server), End.ours(tool, client));
    }
}
