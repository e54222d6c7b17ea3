package org.jperftest.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.result.Failure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputFileTest {
    @TempDir Path folder;

    /** Writes to each path in both ways, between two lines of its own. */
    static final class Writer {
        public static void main(String[] paths) throws IOException {
            System.out.println("first");
            for (String path : paths) {
                var file = OutputFile.checked(Path.of(path));
                try {
                    OutputFile.requireDistinct(file, null);
                } catch (Failure refused) {
                    System.out.println(refused.text().lines().findFirst().orElseThrow());
                    continue;
                }
                file.write(path + " whole\n");
                try (var out = file.open()) {
                    out.write((path + " streamed\n").getBytes(UTF_8));
                }
            }
            System.out.println("last");
        }
    }

    @Test
    void addsToTheLogsThatTheProcessWasGiven() throws Exception {
        String script =
                "echo old | tee err >three; { echo old; \"$@\" /dev/stdout /dev/stderr /dev/fd/3"
                        + " out err; } >out 2>>err 3>>three";
        Process shell =
                new ProcessBuilder(
                                "sh",
                                "-c",
                                script,
                                "sh",
                                System.getProperty("java.home") + "/bin/java",
                                "-cp",
                                System.getProperty("java.class.path"),
                                Writer.class.getName())
                        .directory(folder.toFile())
                        .start();
        assertThat(shell.waitFor()).isZero();
        assertThat(Files.readAllLines(folder.resolve("out")))
                .containsExactly(
                        "old",
                        "first",
                        "/dev/stdout whole",
                        "/dev/stdout streamed",
                        "Cannot write out: stdout is redirected to it.",
                        "Cannot write err: stderr is redirected to it.",
                        "last");
        assertThat(Files.readAllLines(folder.resolve("err")))
                .containsSubsequence("old", "/dev/stderr whole", "/dev/stderr streamed");
        assertThat(Files.readAllLines(folder.resolve("three")))
                .containsExactly("old", "/dev/fd/3 whole", "/dev/fd/3 streamed");
    }

    @Test
    void replacesAnOrdinaryFileAndKeepsALinkToIt() throws IOException {
        Path file = Files.writeString(folder.resolve("file"), "a long old text");
        OutputFile.checked(Files.createSymbolicLink(folder.resolve("link"), file)).write("new");
        assertThat(file).hasContent("new");
        OutputFile.checked(file).open().close();
        assertThat(file).isEmptyFile();
    }

    @Test
    void refusesTwoNamesOfOneFile() throws IOException {
        Path old = Files.createFile(folder.resolve("old"));
        Path absent = folder.resolve("absent");
        Path alias = Files.createSymbolicLink(folder.resolve("alias"), folder);
        for (List<Path> pair :
                List.of(
                        List.of(absent, absent),
                        List.of(absent, alias.resolve("./absent")),
                        List.of(absent, Files.createSymbolicLink(folder.resolve("soft"), absent)),
                        List.of(old, Files.createLink(folder.resolve("hard"), old)))) {
            assertThatThrownBy(() -> OutputFile.requireDistinct(pair, List.of()))
                    .hasMessageContaining("it is also the output " + pair.getFirst());
            assertThatThrownBy(
                            () ->
                                    OutputFile.requireDistinct(
                                            pair.subList(1, 2), pair.subList(0, 1)))
                    .hasMessageContaining("it is also the input " + pair.getFirst());
        }
        Path nowhere = Path.of("/dev/null");
        assertThatCode(
                        () ->
                                OutputFile.requireDistinct(
                                        List.of(nowhere, nowhere, absent), List.of(old, old)))
                .doesNotThrowAnyException();
    }
}
