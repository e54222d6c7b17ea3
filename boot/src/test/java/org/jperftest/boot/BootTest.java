package org.jperftest.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BootTest {
    private static final File THIS_JAVA = new File(System.getProperty("java.home"));
    private static final List<Class<?>> CLASSES =
            List.of(
                    Boot.class,
                    JavaHomes.class,
                    Relaunch.class,
                    Relaunched.class,
                    Tuning.class,
                    Exec.class,
                    Probe.class);

    @TempDir static Path directory;
    private static Path jar;
    private final List<ProcessHandle> started = new ArrayList<>();

    @BeforeAll
    static void buildJar() throws IOException {
        String manifest =
                "Manifest-Version: 1.0\nMain-Class: %s\nJperftest-Main: %s\nEnable-Native-Access: ALL-UNNAMED\n"
                        .formatted(Boot.class.getName(), Probe.class.getName());
        jar = directory.resolve("with space.jar");
        try (var out =
                new JarOutputStream(
                        Files.newOutputStream(jar),
                        new Manifest(new ByteArrayInputStream(manifest.getBytes(UTF_8))))) {
            for (Class<?> type : CLASSES) {
                out.putNextEntry(new JarEntry(type.getName().replace('.', '/') + ".class"));
                out.write(bytecode(type));
            }
            out.putNextEntry(new JarEntry("org/jperftest/boot/jvm.options"));
            try (var options = Boot.class.getResourceAsStream("jvm.options")) {
                options.transferTo(out);
            }
        }
    }

    @AfterEach
    void killWhatIsLeft() {
        started.forEach(ProcessHandle::destroyForcibly);
    }

    @Test
    void java8CanLoadIt() throws IOException {
        assertThat(bytecode(Boot.class)[7]).as("class file version").isEqualTo((byte) 52);
    }

    @ParameterizedTest
    @CsvSource({"INT,130", "TERM,143"})
    void aRecentJavaKeepsItsPidAndItsSignals(String signal, int exit) throws Exception {
        Process java = start(THIS_JAVA, "wait");
        assertThat(probe(java).pid()).isEqualTo(java.pid());
        new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + java.pid()).start().waitFor();
        assertThat(java.waitFor()).isEqualTo(exit);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void passesOnOptionsArgumentsStreamsAndExitCode(boolean older) throws Exception {
        Process java = start(older ? olderJava() : THIS_JAVA, "echo", "two words", "", "@file");
        try (var stdin = java.outputWriter()) {
            stdin.write("typed\n");
        }
        assertThat(java.inputReader().readAllLines())
                .containsExactly(
                        "" + Runtime.version().feature(), "[echo, two words, , @file]a btyped");
        assertThat(java.errorReader().readAllLines()).endsWith("on stderr");
        assertThat(java.waitFor()).isEqualTo(Probe.VERDICT);
    }

    @ParameterizedTest
    @CsvSource({"INT,wind-down,3", "TERM,wind-down,3", "INT,wait,130", "TERM,wait,143"})
    void aSignalEndsBothWithTheCodeOfADirectRun(String signal, String mode, int exit)
            throws Exception {
        Process java = start(olderJava(), mode);
        ProcessHandle child = probe(java);
        new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + java.pid()).start().waitFor();
        assertThat(java.waitFor()).isEqualTo(exit);
        assertThat(child.isAlive()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void getsTheLaunchersOptionsAndThenTheUsers(boolean older) throws IOException {
        // The java command itself reads the launcher's file here, as it does for the launcher.
        List<String> launchers =
                options(THIS_JAVA, "@../launcher/jvm.options -Djperftest.tune=done");
        assertThat(launchers).hasSizeGreaterThan(5);
        assertThat(options(older ? olderJava() : THIS_JAVA, "-XX:+UsePerfData"))
                .containsAll(launchers)
                .containsSubsequence("-XX:-UsePerfData", "-XX:+UsePerfData");
    }

    @Test
    void theUsersCollectorAndHeapReplaceOurs() throws IOException {
        assertThat(options(THIS_JAVA, "-XX:+UseParallelGC -Xmx20m"))
                .contains("-Djperftest.tune=done", "-Xmx20m")
                .doesNotContain("-XX:+UseSerialGC");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-Djperftest.tune=false", "-Dcom.sun.management.none=x"})
    void staysAsItIsOnRequestOrWithAnAgent(String option) throws IOException {
        assertThat(options(THIS_JAVA, option)).contains(option).doesNotContain("-XX:+UseSerialGC");
    }

    /** The options of the JVM that runs the real main, when the user's are in the environment. */
    private static List<String> options(File javaHome, String userOptions) throws IOException {
        var builder = new ProcessBuilder(javaHome + "/bin/java", "-jar", jar.toString(), "options");
        builder.environment().put("JAVA_HOME", THIS_JAVA.toString());
        builder.environment()
                .put(
                        userOptions.startsWith("@") ? "JDK_JAVA_OPTIONS" : "JAVA_TOOL_OPTIONS",
                        userOptions);
        return builder.start().inputReader().readAllLines();
    }

    @Test
    void aKilledParentLeavesNoOrphan() throws Exception {
        Process java = start(olderJava(), "wait");
        ProcessHandle child = probe(java);
        assertThat(child.pid()).isNotEqualTo(java.pid());
        java.destroyForcibly();
        // A zombie counts as alive, but has no command.
        while (child.info().command().isPresent()) {
            Thread.sleep(20);
        }
    }

    private Process start(File javaHome, String... args) throws IOException {
        // A background job inherits SIGINT as ignored.
        var builder = new ProcessBuilder("env", "--default-signal=INT", javaHome + "/bin/java");
        builder.command().addAll(List.of("-Doption=a b", "-jar", jar.toString()));
        builder.command().addAll(List.of(args));
        builder.environment().put("JAVA_HOME", THIS_JAVA.toString());
        Process process = builder.start();
        started.add(process.toHandle());
        return process;
    }

    /** Waits until the real main runs, and returns its process. */
    private ProcessHandle probe(Process java) throws IOException {
        var probe = ProcessHandle.of(Long.parseLong(java.inputReader().readLine())).orElseThrow();
        started.add(probe);
        return probe;
    }

    private static File olderJava() {
        return JavaHomes.candidates().stream()
                .filter(home -> new File(home, "bin/java").canExecute())
                .filter(home -> JavaHomes.versionOf(home).matches("(1\\.8|9|1\\d|2[0-4])\\b.*"))
                .findFirst()
                .orElseGet(() -> abort("No Java between 8 and 24 is installed"));
    }

    private static byte[] bytecode(Class<?> type) throws IOException {
        try (var in = type.getResourceAsStream(type.getSimpleName() + ".class")) {
            return in.readAllBytes();
        }
    }
}
