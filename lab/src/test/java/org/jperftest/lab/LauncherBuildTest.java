package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When ./jperftest builds, in a small checkout whose Maven is a script. */
@Tag("simnic")
class LauncherBuildTest {
    private static final String MAVEN =
            """
            #!/bin/bash
            echo "$*" >>builds
            echo "Maven speaks"
            case $* in
              *benchmarks*) jar=benchmarks/target/benchmarks.jar ;;
              *) jar=toolkit/target/jperftest.jar ;;
            esac
            head -c 100 "$REAL_JAR" >$jar
            eval "$MIDWAY"
            cp "$REAL_JAR" $jar
            """;

    @TempDir Path directory;
    private Path checkout;
    private Path source;

    @BeforeEach
    void makeCheckout() throws IOException {
        checkout = directory.resolve("a checkout");
        source = Files.createDirectories(checkout.resolve("toolkit/src/main")).resolve("A.java");
        Files.createFile(source);
        Files.createFile(checkout.resolve("pom.xml"));
        Program.of("cp", "-r", "jperftest", "launcher", checkout).in(Lab.home()).run().expect(0);
        Path maven = Files.writeString(directory.resolve("mvn"), MAVEN);
        Program.of("chmod", "+x", maven).run().expect(0);
    }

    @Test
    void buildsOnceAndKeepsMavenOffStdout() throws IOException {
        var first = launcher("--version").run().expect(0);
        assertThat(first.out()).hasLineCount(1).startsWith("jperftest ");
        assertThat(first.err()).contains("Maven speaks");
        assertThat(launcher("--version").run().expect(0).err()).isEmpty();
        assertThat(builds()).singleElement().asString().contains("-Dquick", "-pl toolkit -am");
    }

    @Test
    void buildsAgainAfterAnEditAndAfterADeletion() throws IOException {
        launcher("--version").run().expect(0);
        Files.writeString(source, "edited");
        launcher("--version").run().expect(0);
        Files.delete(source);
        launcher("--version").run().expect(0);
        assertThat(builds()).hasSize(3);
    }

    @Test
    void noticesAnEditMadeDuringTheBuild() throws IOException {
        launcher("--version").env("MIDWAY", "sleep 0.1; touch pom.xml; sleep 0.1").run().expect(0);
        launcher("--version").run().expect(0);
        assertThat(builds()).hasSize(2);
    }

    @Test
    void aSourceDatedInTheFutureStillRuns() throws IOException {
        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(3600)));
        assertThat(launcher("--version").run().expect(0).out()).startsWith("jperftest ");
    }

    @Test
    void neverRunsTheJarOfAFailedBuild() throws IOException {
        var failed = launcher("--version").env("MIDWAY", "exit 1").run().expect(1);
        assertThat(failed.out()).isEmpty();
        assertThat(failed.err()).contains("The build did not finish");
        launcher("--version").run().expect(0);
        assertThat(builds()).hasSize(2);
    }

    @Test
    void aSecondLauncherWaitsForTheFirstOnesBuild() throws IOException {
        String pause = "echo midway; until [ -e go ]; do sleep 0.05; done";
        try (var first = launcher("--version").env("MIDWAY", pause).start().awaitOutput("midway");
                var second = launcher("--version").start().awaitOutput("Waiting")) {
            Files.createFile(checkout.resolve("go"));
            first.await().expect(0);
            second.await().expect(0);
        }
        assertThat(builds()).hasSize(1);
    }

    @Test
    void onlyBenchBuildsTheBenchmarks() throws IOException {
        launcher("--version").run().expect(0);
        launcher("bench", "--help").run();
        assertThat(builds()).hasSize(2).last().asString().contains("-pl benchmarks -am");
    }

    private Program launcher(String... args) {
        return Program.of(checkout.resolve("jperftest"), args)
                .in(Path.of("/"))
                .env("PATH", directory + ":" + System.getenv("PATH"))
                .env("REAL_JAR", Lab.home().resolve("toolkit/target/jperftest.jar"))
                .env("JPERFTEST_AOT", "off");
    }

    private List<String> builds() throws IOException {
        return Files.readAllLines(checkout.resolve("builds"));
    }
}
