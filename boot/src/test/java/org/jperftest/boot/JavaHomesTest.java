package org.jperftest.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JavaHomesTest {
    @TempDir Path directory;

    @ParameterizedTest
    @CsvSource({
        "1.8,false",
        "1.8.0_452,false",
        "24.0.2,false",
        "'',false",
        "25,true",
        "25.0.3,true",
        "26-ea,true"
    })
    void judgesVersions(String version, boolean recent) {
        assertThat(JavaHomes.isRecent(version)).isEqualTo(recent);
    }

    @Test
    void takesTheFirstRecentJavaThatCanRun() throws IOException {
        File notJava = directory.toFile();
        File broken = home("25.0.1");
        Files.delete(broken.toPath().resolve("bin/java"));
        File wanted = home("26");
        assertThat(
                        JavaHomes.recentJava(
                                List.of(notJava, home("17.0.15"), broken, wanted, home("25"))))
                .contains(new File(wanted, "bin/java"));
    }

    @Test
    void saysInOneLineWhatIsMissing() throws Exception {
        var err = new ByteArrayOutputStream();
        int exit =
                Relaunch.run(
                        List.of(home("21")),
                        new File("send-bw.jar"),
                        new String[0],
                        new PrintStream(err, true, UTF_8));
        assertThat(exit).isEqualTo(1);
        assertThat(err.toString(UTF_8))
                .hasLineCount(1)
                .contains("send-bw.jar needs Java 25", "JAVA_HOME");
    }

    private File home(String version) throws IOException {
        Path bin = Files.createDirectories(directory.resolve(version + "/bin"));
        assertThat(Files.createFile(bin.resolve("java")).toFile().setExecutable(true)).isTrue();
        Files.writeString(bin.resolveSibling("release"), "JAVA_VERSION=\"" + version + "\"\n");
        return bin.getParent().toFile();
    }
}
