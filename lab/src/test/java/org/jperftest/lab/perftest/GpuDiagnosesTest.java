package org.jperftest.lab.perftest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.lab.perftest.GpuTest.GPU;

import java.nio.file.Path;
import java.util.List;
import org.jperftest.result.Memory;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Each way in which GPU memory fails, on the client alone. Both ends must name it. */
@Tag("simgpu")
class GpuDiagnosesTest {
    private final Overlap cases = new Overlap(3);

    @TempDir private static Path trees;

    @TestFactory
    List<DynamicTest> bothEndsGiveTheCauseAndItsRemedy() {
        fails(
                "closed-module,no-peermem",
                GPU,
                "nvidia-peermem is not loaded",
                "modprobe nvidia-peermem");
        fails("geforce", GPU, "nvidia-peermem is loaded", "GeForce");
        fails("old-kernel", GPU + "--use_cuda_dmabuf", "Protocol not supported", "Linux 5.12");
        fails("old-provider", GPU + "--use_cuda_dmabuf", "Operation not supported", "rdma-core 34");
        fails(
                "closed-module",
                GPU + "--use_cuda_dmabuf",
                "exports no dma-buf",
                "open kernel module");
        fails(
                "no-pcie-mapping",
                GPU + "--use_cuda_dmabuf --use_cuda_pcie_mapping",
                "CUDA_ERROR_NOT_SUPPORTED",
                "--use_cuda_pcie_mapping out");
        fails("acs", GPU, "status 4 (IBV_WC_LOC_PROT_ERR, vendor error 0x51)", "turn ACS off");
        fails("hang", GPU + "--timeout 2", "No message has got through", "IOMMU", "ATS");
        fails("stub", GPU, "the toolkit's stub", "LD_LIBRARY_PATH");
        fails("hidden", GPU, "offers this process no GPU", "CUDA_VISIBLE_DEVICES");
        fails("", "--use_cuda=2", "There is no GPU 2.", "0 (0000:50:00.0), 1 (0000:51:00.0)");
        fails("", "--use_cuda_bus_id=5d:00.0", "There is no GPU at 0000:5d:00.0.");
        fails(
                "no driver",
                client("", GPU).with(program -> program.withoutEnv("LD_LIBRARY_PATH")),
                "Cannot load libcuda.so.1",
                "install the driver");
        fails(
                "a full GPU",
                client("", GPU).env("SIMNIC_GPU_MIB", 4),
                "The GPU is full",
                "nvidia-smi");
        fails(
                "a small BAR1",
                client("", GPU).env("SIMNIC_GPU_BAR1_MIB", 4),
                "BAR1",
                "Lower --pool-memory");
        for (String tool : List.of("write-bw", "send-bw")) {
            cases.add(
                    "acs at the target of " + tool,
                    () ->
                            Pair.run(
                                            End.process(tool, GPU).env("SIMNIC_GPU_FAULT", "acs"),
                                            End.ours(tool, "-n 1000"))
                                    .expect(1)
                                    .explains("turn ACS off"));
        }
        return cases.tests();
    }

    @TestFactory
    List<DynamicTest> anotherWayToRegisterIsFoundAndRecorded() {
        for (String fault :
                List.of("closed-module", "old-kernel", "old-driver", "no-peermem", "integrated")) {
            String expected =
                    fault.equals("no-peermem")
                            ? "dmabuf"
                            : fault.equals("integrated") ? "pinned" : "peermem";
            cases.add(
                    fault,
                    () -> {
                        Ended both = client(fault, GPU).loopback().expect(0);
                        assertThat(Memory.of(both.result().local()).registration())
                                .isEqualTo(expected);
                        assertThat(Counts.of(both.measurement().validation()))
                                .isEqualTo(new Counts(1000, 0, 0, 0, 0));
                    });
        }
        return cases.tests();
    }

    @Test
    void aFarGpuAndASlowRunAreNamedOnBothEnds() {
        Pair pair =
                Pair.run(
                                End.ours("write-bw", ""),
                                client("", "--use_cuda=1").env("SIMNIC_GBPS", 10))
                        .expect(0);
        assertThat(pair.both())
                .allSatisfy(
                        end ->
                                assertThat(end.err())
                                        .contains(
                                                "the client's GPU 1 is on another socket",
                                                "GPU 0 is nearer",
                                                "% of the port's rate",
                                                "turn ACS off"));
    }

    @Test
    void whatCannotWorkIsRefused() {
        End.ours("write-lat", GPU).loopback().expect(2).explains("--write_with_imm");
        End.ours("send-bw", GPU + "-d shm0")
                .loopback()
                .expect(1)
                .explains("shm0 cannot reach GPU memory");
    }

    private void fails(String fault, String flags, String... words) {
        fails(fault + " " + flags, client(fault, flags), words);
    }

    private void fails(String name, End client, String... words) {
        cases.add(name, () -> Pair.run(End.ours("write-bw", ""), client).expect(1).explains(words));
    }

    /** A fault may change sysfs, which other processes must not see. */
    private static End client(String fault, String flags) {
        return End.process("write-bw", flags + " -n 1000")
                .env("SIMNIC_GPU_FAULT", fault)
                .env("SIMNIC_SYSFS", trees.resolve("with-" + fault));
    }
}
