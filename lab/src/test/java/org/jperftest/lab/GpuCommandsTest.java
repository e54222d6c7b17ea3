package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.api.Node;
import org.jperftest.api.NodeOptions;
import org.jperftest.api.TestSpec;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.report.Json;
import org.jperftest.result.Memory;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * GPU memory in the commands around the eight tools. simnic0 is beside GPU 0, and simnic1 beside
 * GPU 1.
 */
@Tag("simgpu")
class GpuCommandsTest {
    @TempDir private Path folder;

    @Test
    void devicesListsTheGpusAndEachAdaptersNearest() {
        assertThat(Lab.run("devices").expect(0).out())
                .containsSubsequence(
                        "simnic0",
                        "0 is nearest (PIX, on one PCIe switch)",
                        "simnic1",
                        "1 is nearest (PIX",
                        "GPU 1: Simulated GPU, PCI 0000:51:00.0");
        assertThat(Program.jperftest("devices").withoutEnv("LD_LIBRARY_PATH").run().expect(0).err())
                .contains("Warning: Cannot load libcuda.so.1");
    }

    @Test
    void theLibraryRunsOnTheNearestGpu() {
        try (Node node = Node.open(NodeOptions.defaults().device("simnic1").nearestGpu())) {
            TestSpec test = TestSpec.sendBandwidth().iterations(500);
            assertThat(Memory.of(node.loopback(test).result().remote()).index()).isEqualTo(1);
            var named = node.loopback(test.cuda(0));
            assertThat(named.passed()).isTrue();
            assertThat(Memory.of(named.result().local()).distance()).isEqualTo(Memory.Distance.SYS);
        }
    }

    /** The GPU has room for one test's pools, so a leak would fail the next. */
    @Test
    void aStandingServerFreesItsGpuAfterEveryTest() {
        int port = Ports.free();
        try (var server =
                Program.jperftest(
                                "serve",
                                "--use_cuda",
                                "auto",
                                "--clients",
                                2,
                                "--bind",
                                Lab.address(),
                                "-p",
                                port)
                        .env("SIMNIC_GPU_MIB", 100)
                        .env("SIMNIC_TRACE", 1)
                        .start()
                        .awaitListening(port)) {
            List<String> client = List.of("--warmup", "0", "-p", "" + port, Lab.address());
            try (var killed = Program.jperftest("write-bw", "--run_infinitely", client).start()) {
                killed.awaitOutput("#bytes");
            }
            int tests = 1;
            for (String tool : List.of("write-bw", "send-bw", "read-lat")) {
                int ended = tests++;
                server.awaitThat("the GPU's release", () -> releases(server.err()) == ended);
                assertThat(Program.jperftest(tool, "-n", 2000, client).run().expect(0).err())
                        .contains("host memory here, and GPU 0");
            }
            server.awaitThat("the GPU's release", () -> releases(server.err()) == 4);
        }
        assertThat(Lab.run("serve", "--use_cuda", "7").expect(1).err())
                .contains("There is no GPU 7");
    }

    private static long releases(String trace) {
        return trace.lines()
                .filter(line -> line.endsWith("gpu=0 context_uses=0 gpu_bytes=0"))
                .count();
    }

    @Test
    void sweepCompareAndReportShowTheMemory() throws IOException {
        Path sweep = folder.resolve("sweep");
        Outcome swept =
                Program.jperftest(
                                "sweep",
                                "write-bw",
                                "--loopback",
                                "-n",
                                300,
                                "--warmup",
                                0,
                                "--vary",
                                "use_cuda=0,1",
                                "--repeat",
                                1,
                                "--out",
                                sweep)
                        .run()
                        .expect(0);
        assertThat(swept.out()).contains("use_cuda");
        Path page = folder.resolve("report.html");
        Lab.run("report", "" + sweep, "--out", "" + page).expect(0);
        assertThat(page).content().contains("Simulated GPU", "GPU distance", "PIX", "SYS");

        Path host = folder.resolve("host.json");
        Path log = folder.resolve("gpu.log");
        Path gpu = folder.resolve("gpu.json");
        Lab.run("write-bw", "--loopback", "-n", "300", "--warmup", "0", "--json", "" + host)
                .expect(0);
        Files.writeString(
                log,
                Lab.run(
                                "write-bw",
                                "--loopback",
                                "-n",
                                "300",
                                "--warmup",
                                "0",
                                "--use_cuda",
                                "0",
                                "--json",
                                "" + gpu)
                        .expect(0)
                        .out());
        assertThat(Lab.run("compare", "" + host, "" + gpu).out())
                .containsPattern("memory.*host.*CUDA")
                .contains("Simulated GPU");
        Lab.run("report", "" + log, "--out", "" + page).expect(0);
        assertThat(page).content().contains("CUDA", "Simulated GPU");
    }

    @Test
    void firstRunUsesTheGpu() throws IOException {
        Program.jperftest(
                        "first-run",
                        "--loopback",
                        "--use_cuda",
                        "auto",
                        "--seconds",
                        1,
                        "--tools",
                        "write-lat")
                .in(folder)
                .run()
                .expect(0);
        JsonNode file = Json.mapper().readTree(folder.resolve("first-run.json").toFile());
        assertThat(file.at("/server/host/memory/registration").asText()).isEqualTo("dmabuf");
        assertThat(file.at("/tests/0/jperftest/client/output").asText())
                .contains("Picking device No. 0", "every byte compared");
    }

    @Test
    void clusterGivesEachPortItsNearestGpuOrSaysThatItTestedNone() throws IOException {
        assertThat(cluster("--use_cuda", "auto"))
                .contains("ports (simnic[0-1], 400 Gb/s) on GPU memory")
                .doesNotContain("give --use_cuda");
        JsonNode ports =
                Json.mapper()
                        .readTree(folder.resolve("cluster.json").toFile())
                        .at("/nodes/1/inventory/adapters");
        assertThat(ports.findValuesAsText("index")).containsExactly("0", "1");
        assertThat(cluster())
                .containsPattern("Not tested: .*GPU memory \\(give --use_cuda auto\\)");
    }

    /** Short messages, which are not held to the port's rate. */
    private String cluster(Object... flags) {
        return Program.jperftest(
                        "cluster",
                        "--local",
                        2,
                        "--test",
                        "write-bw",
                        "-s",
                        4096,
                        "-D",
                        0.2,
                        "--warmup",
                        0,
                        "--tolerance",
                        50,
                        "--out",
                        folder,
                        flags)
                .env("SIMNIC_GBPS", 0.5)
                .run()
                .expect(0)
                .out();
    }
}
