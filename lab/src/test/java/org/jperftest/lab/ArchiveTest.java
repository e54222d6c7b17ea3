package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jperftest.cli.Cli;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The archive, unpacked read-only under a path with spaces, and run by an ordinary user. */
@Tag("simnic")
class ArchiveTest {
    private static final String VERSION_LINE = "jperftest " + Cli.version() + "\n";
    private static final String LOG_CLASSES = "-Xlog:class+load:stderr";
    private static final String FROM_CACHE = " source: shared objects file";

    @TempDir static Path directory;
    private static Path home;
    private static Path cache;

    @BeforeAll
    static void unpack() throws IOException {
        String name = "jperftest-" + Cli.version();
        Path parent = Files.createDirectory(directory.resolve("with two spaces"));
        Path archive = Lab.home().resolve("dist/target/" + name + ".tar.gz");
        Program.of("tar", "-xzf", archive, "-C", parent).run().expect(0);
        home = parent.resolve(name);
        cache = Files.createDirectory(directory.resolve("the cache"));
        Program.of("chmod", "-R", "a+rX,a-w", parent).run().expect(0);
        Program.of("chmod", "777", directory, cache).run().expect(0);
        var first = asUser(home.resolve("jperftest"), "--version").run().expect(0);
        assertThat(first.out()).isEqualTo(VERSION_LINE);
    }

    @AfterAll
    static void remove() {
        // JUnit would warn of each link that leads out of the directory.
        Program.of("chmod", "-R", "u+w", directory).run().expect(0);
        Program.of("rm", "-r", cache).run().expect(0);
    }

    @Test
    void holdsTheJarsAndTheManualButNoBuild() {
        assertThat(home.resolve("toolkit/target/jperftest.jar")).isNotEmptyFile();
        assertThat(home.resolve("send-bw/target/send-bw.jar")).isNotEmptyFile();
        assertThat(home.resolve("benchmarks/target/benchmarks.jar")).isNotEmptyFile();
        assertThat(home.resolve("docs/install.md")).isNotEmptyFile();
        assertThat(home.resolve("pom.xml")).doesNotExist();
    }

    @Test
    void noLinkIsDead() throws IOException {
        Links.assertNoneIsDead(home);
    }

    @Test
    void runsThroughALinkAndSaysNothingElse() throws IOException {
        Path link = Files.createSymbolicLink(directory.resolve("link"), home.resolve("jperftest"));
        var run = asUser(link, "--version").run().expect(0);
        assertThat(run.out()).isEqualTo(VERSION_LINE);
        assertThat(run.err()).isEmpty();
    }

    @Test
    void binPutsJperftestOnThePath() {
        String path = home.resolve("bin") + ":" + System.getenv("PATH");
        var run = asUser("sh", "-c", "jperftest --version").env("PATH", path).run();
        assertThat(run.expect(0).out()).isEqualTo(VERSION_LINE);
    }

    @Test
    void startsFromTheAotCacheUnlessToldNotTo() {
        assertThat(version(LOG_CLASSES).run().expect(0).err())
                .contains("toolkit.Jperftest" + FROM_CACHE, "picocli.CommandLine" + FROM_CACHE);
        assertThat(version(LOG_CLASSES).env("JPERFTEST_AOT", "off").run().expect(0).err())
                .contains("toolkit.Jperftest source: file:");
    }

    @Test
    void aDamagedCacheGoesUnnoticed() throws IOException {
        Path file;
        try (var files = Files.find(cache, 99, (path, _) -> path.endsWith("classes.aot"))) {
            file = files.findFirst().orElseThrow();
        }
        Program.of("chmod", "u+w", file).run().expect(0);
        byte[] whole = Files.readAllBytes(file);
        try {
            for (int length : new int[] {0, 100, whole.length / 2}) {
                Files.write(file, Arrays.copyOf(whole, length));
                var run = version("").run().expect(0);
                assertThat(run.out() + run.err()).isEqualTo(VERSION_LINE);
            }
        } finally {
            Files.write(file, whole);
        }
    }

    @Test
    void runsWithNowhereToWrite() {
        var run = version("").env("XDG_CACHE_HOME", home).run().expect(0);
        assertThat(run.out() + run.err()).isEqualTo(VERSION_LINE);
    }

    @Test
    void takesTheUsersCollectorAndKeepsTheJvmOffStdout() {
        var run = version("-XX:+UseParallelGC -Xmx32m -Xmn64m -XX:+PrintCommandLineFlags").run();
        assertThat(run.expect(0).out()).isEqualTo(VERSION_LINE);
        assertThat(run.err()).contains("[warning]", "+UseParallelGC");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ib_send_bw",
                "ib_write_bw",
                "ib_read_bw",
                "ib_atomic_bw",
                "ib_send_lat",
                "ib_write_lat",
                "ib_read_lat",
                "ib_atomic_lat",
                "rping"
            })
    void aDropInRunsItsCommand(String name) {
        var help =
                asUser(home.resolve("bin/" + name), "--help")
                        .env("JPERFTEST_JAVA_OPTS", "-XshowSettings:properties")
                        .run();
        assertThat(help.out() + help.err())
                .contains(
                        "Jperftest " + name.replace("ib_", "").replace('_', '-') + " --help",
                        "jperftest.dropIn = true",
                        "jperftest.home = " + home);
    }

    @Test
    void aDropInBecomesAJvmUnderItsOwnName() throws IOException {
        Path pause = directory.resolve("pause");
        var dropIn =
                asUser(home.resolve("bin/ib_write_bw"))
                        .env(
                                "JPERFTEST_JAVA_OPTS",
                                "-XX:+PauseAtStartup -XX:PauseAtStartupFile=" + pause);
        try (var jvm = dropIn.start().awaitThat("the JVM", () -> Files.exists(pause))) {
            assertThat(Files.readString(Path.of("/proc/" + jvm.pid() + "/comm")))
                    .isEqualTo("ib_write_bw\n");
            assertThat(Files.readString(Path.of("/proc/" + jvm.pid() + "/cmdline")))
                    .contains("toolkit.Jperftest");
        }
    }

    private static Program version(String javaOptions) {
        return asUser(home.resolve("jperftest"), "--version")
                .env("JPERFTEST_JAVA_OPTS", javaOptions);
    }

    private static Program asUser(Object... command) {
        var program = Program.of(command).withoutSimnic().env("XDG_CACHE_HOME", cache);
        // No permission holds root back.
        return System.getProperty("user.name").equals("root") ? program.unprivileged() : program;
    }
}
