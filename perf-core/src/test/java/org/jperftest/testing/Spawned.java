package org.jperftest.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jperftest.verbs.Resource;

/** A main class in a JVM of its own, whose output goes to files. */
public final class Spawned implements Resource {
    private static final long PATIENCE_SECONDS = 90;

    private final Process process;
    private final Path out;
    private final Path err;

    /** The arguments are separated by spaces. */
    public Spawned(Path folder, Class<?> main, String arguments) throws IOException {
        out = Files.createTempFile(folder, "out", "");
        err = Files.createTempFile(folder, "err", "");
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
        command.add("--enable-native-access=ALL-UNNAMED");
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(List.of(arguments.split(" +")));
        process =
                new ProcessBuilder(command)
                        .redirectOutput(out.toFile())
                        .redirectError(err.toFile())
                        .start();
    }

    public long pid() {
        return process.pid();
    }

    /** Waits until stdout has this text. */
    public void await(String text) throws IOException, InterruptedException {
        while (!Files.readString(out).contains(text)) {
            if (process.waitFor(20, TimeUnit.MILLISECONDS)) {
                throw new AssertionError("It ended early: " + outcome());
            }
        }
    }

    public void signal(String name) throws IOException, InterruptedException {
        assertThat(
                        new ProcessBuilder("sh", "-c", "kill -s " + name + " " + pid())
                                .start()
                                .waitFor())
                .isZero();
    }

    /** Ctrl-C, or SIGTERM where the build was started with SIGINT ignored, which is inherited. */
    public void interrupt() throws IOException, InterruptedException {
        String status = Files.readString(Path.of("/proc/" + pid() + "/status"));
        signal(
                Pattern.compile("SigIgn:\\s\\w{15}[2367abef]").matcher(status).find()
                        ? "TERM"
                        : "INT");
    }

    /** Waits for its end. */
    public Outcome outcome() throws IOException, InterruptedException {
        assertThat(process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)).as("ended").isTrue();
        return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
    }

    /** As kill -9. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
