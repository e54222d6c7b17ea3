package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.cli.Cli;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The bundle on a bare node: read-only, outside the checkout, with no Java and an empty
 * environment.
 */
@Tag("bundle")
class BundleTest {
    /**
     * In a mount namespace of its own: hides each Java and the checkout, and makes the bundle
     * read-only even for root.
     */
    private static final String BARE_NODE =
            """
            set -e
            bundle=$1
            for hidden in /usr/lib/jvm /usr/lib64/jvm /usr/java /opt "$2" "$3"; do
              [ ! -d "$hidden" ] || mount -t tmpfs hidden "$hidden"
            done
            mount --bind -o ro "$bundle" "$bundle"
            shift 3
            if env -i sh -c 'java -version' 2>/dev/null; then echo 'A Java is still there.' >&2; exit 99; fi
            exec env -i "$@"
            """;

    @TempDir static Path directory;
    @TempDir private Path work;
    private static Path archive;
    private static Path home;

    @BeforeAll
    static void unpack() {
        assumeTrue(System.getProperty("user.name").equals("root"), "hiding Java takes root");
        String name = "jperftest-" + Cli.version() + "-linux-" + Program.shell("uname -m").strip();
        archive = Lab.home().resolve("dist/target/" + name + ".tar.gz");
        Program.of("tar", "-xzf", archive, "-C", directory).run().expect(0);
        // A plain copy has new times, which must not cost it the start-up cache.
        home = directory.resolve("shared tools");
        Program.of("cp", "-r", directory.resolve(name), home).run().expect(0);
    }

    @Test
    void isSmallAndHasNoDeadLink() throws IOException {
        assertThat(Files.size(archive)).isLessThan(60_000_000);
        Links.assertNoneIsDead(home);
    }

    @Test
    void runsATestAClusterAndAReport() {
        assertThat(
                        bare(tool("jperftest"), "send-bw", "--loopback", "--json", "run.json")
                                .run()
                                .expect(0)
                                .err())
                .contains("Validation passed")
                .doesNotContain("Preparing");
        assertThat(
                        bare(tool("jperftest"), "cluster", "--local", 3, "--out", "fabric")
                                .run()
                                .expect(0)
                                .out())
                .contains("3 nodes", "Healthy");
        bare(tool("jperftest"), "report", "run.json", "--out", "run.html", "--junit", "run.xml")
                .run()
                .expect(0);
        assertThat(work.resolve("run.html")).content().contains("send-bw");
        assertThat(work.resolve("run.xml")).content().contains("<testsuite");
        assertThat(work.resolve("fabric/report.html")).isNotEmptyFile();
    }

    @Test
    void stocksNamesReachLibibverbs() {
        assertThat(
                        bare(
                                        "LD_PRELOAD=" + System.getenv("LD_PRELOAD"),
                                        tool("ib_write_bw"),
                                        "--loopback",
                                        "-n",
                                        100,
                                        "--warmup",
                                        0)
                                .run()
                                .expect(0)
                                .out())
                .contains("simnic0");
    }

    @Test
    void runsAndListsTheBenchmarks() {
        assertThat(bare(tool("jperftest"), "bench", "-l").run().expect(0).out().lines())
                .contains("WriteBandwidth.write", "GpuCopy.fetch");
        bare(
                        tool("jperftest"),
                        "bench",
                        "--filter",
                        "Stamp",
                        "--out",
                        "stamp",
                        "--",
                        "-f",
                        1,
                        "-wi",
                        0,
                        "-i",
                        1)
                .run()
                .expect(0);
        assertThat(work.resolve("stamp/jmh.json")).content().contains("stampAndCheck");
    }

    @Test
    void sixtyFourFirstStartsAllUseItsCacheAndWriteNothing() {
        String starts =
                "for i in $(seq 64); do \"$0\" --version 2>&1 | grep 'toolkit.Jperftest"
                        + " source\\|^jperftest\\|Preparing' & done; wait";
        List<String> lines =
                bare(
                                "HOME=" + work,
                                "JPERFTEST_JAVA_OPTS=-Xlog:class+load:stderr",
                                "bash",
                                "-c",
                                starts,
                                tool("jperftest"))
                        .run()
                        .expect(0)
                        .out()
                        .lines()
                        .toList();
        assertThat(lines)
                .filteredOn(line -> line.endsWith("source: shared objects file"))
                .hasSize(64);
        assertThat(lines)
                .filteredOn(line -> !line.contains("source"))
                .hasSize(64)
                .containsOnly("jperftest " + Cli.version());
        assertThat(work).isEmptyDirectory();
    }

    @Test
    void hasManPagesAndCompletion() {
        assertThat(home.resolve("share/man/man1/jperftest-cluster.1"))
                .content()
                .contains(".TH", "EXAMPLES", "tolerance");
        String complete =
                "source \"$0\"; COMP_WORDS=(jperftest cluster --tol) COMP_CWORD=2"
                    + " COMP_LINE='jperftest cluster --tol'; _complete_jperftest 2>/dev/null; echo"
                    + " \"${COMPREPLY[@]}\"";
        assertThat(
                        bare(
                                        "bash",
                                        "-c",
                                        complete,
                                        home.resolve("share/bash-completion/completions/jperftest"))
                                .run()
                                .expect(0)
                                .out())
                .isEqualTo("--tolerance\n");
    }

    @Test
    void theSlurmScriptTestsItsNodes() {
        Program.of(
                        Lab.home().resolve("lab/with-slurm"),
                        2,
                        "sbatch",
                        "--wait",
                        "-N",
                        2,
                        "-o",
                        "job.log",
                        home.resolve("deploy/cluster.sbatch"),
                        "-D",
                        0.2,
                        "--warmup",
                        0,
                        "--test",
                        "write-bw")
                .env("PATH", home.resolve("bin") + ":" + System.getenv("PATH"))
                .env("SIMNIC_GBPS", 1)
                .in(work)
                .run()
                .expect(0);
        assertThat(work.resolve("job.log")).content().contains("Healthy: node[1-2]");
        assertThat(work.resolve("cluster-1/cluster.json")).isNotEmptyFile();
    }

    @Test
    void inAContainerTheRemediesAreAContainers() {
        assumeTrue(!Files.exists(Path.of("/dev/infiniband")), "this host has an adapter");
        assertThat(bare("container=podman", tool("ib_send_bw")).run().expect(1).err())
                .contains("--device /dev/infiniband");
        assertThat(
                        Program.of(tool("jperftest"), "devices")
                                .env("container", "podman")
                                .run()
                                .expect(0)
                                .err())
                .doesNotContain("/dev/infiniband");
    }

    private static Path tool(String name) {
        return home.resolve("bin").resolve(name);
    }

    private Program bare(Object... command) {
        return Program.of(
                        "unshare",
                        "--mount",
                        "sh",
                        "-c",
                        BARE_NODE,
                        "-",
                        home,
                        System.getProperty("java.home"),
                        Lab.home(),
                        command)
                .withoutSimnic()
                .in(work);
    }
}
