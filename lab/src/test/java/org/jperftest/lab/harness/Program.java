package org.jperftest.lab.harness;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.jperftest.testing.Outcome;
import org.jperftest.toolkit.Jperftest;

/** A program to run as a {@link Subprocess}. Arguments may be of any type, a port number say. */
public final class Program {
    private static final String NOBODY = "65534";
    private static final String AOT_CACHE = "-XX:AOTCache=";

    private final List<String> command = new ArrayList<>();
    private final ProcessBuilder builder = new ProcessBuilder();

    private Program() {}

    public static Program of(Object... command) {
        return new Program().args(command);
    }

    /** Runs a shell script that must succeed, and returns its stdout. */
    public static String shell(String script) {
        return of("sh", "-c", script).run().expect(0).out();
    }

    /** A stock perftest tool, with the flags that it needs on the lab's device. */
    public static Program perftest(String tool, Object... args) {
        var program = of(tool, "-F");
        if (Lab.inGuest() && !Lab.isIwarp()) {
            program.args("-x", 1);
        }
        return program.args(args);
    }

    /** {@code jperftest ARGS} in a JVM of its own, with the launcher's options and cache. */
    public static Program jperftest(Object... args) {
        return java().args(
                        "@" + Lab.home().resolve("launcher/jvm.options"),
                        aotCache(),
                        "-cp",
                        Lab.home().resolve("toolkit/target/jperftest.jar"),
                        Jperftest.class.getName())
                .args(args);
    }

    /** The JVM option that names the launcher's start-up cache. */
    public static String aotCache() {
        return AOT_CACHE + System.getProperty("jperftest.aot");
    }

    /** A runnable jar, named from the top of the checkout, on Java 25. */
    public static Program jar(String jar, Object... args) {
        Program java = java().args("-XX:+UseSerialGC", "-XX:-UsePerfData");
        if (Lab.inGuest()) {
            // Tuning would start the JVM twice, and the host's tests have verified these classes.
            java.args(
                    "-Djperftest.tune=false",
                    "-XX:+UnlockDiagnosticVMOptions",
                    "-XX:-BytecodeVerificationRemote");
        }
        return java.args("-jar", Lab.home().resolve(jar)).args(args);
    }

    private static Program java() {
        var java = of(Path.of(System.getProperty("java.home"), "bin", "java"));
        return Lab.inGuest() ? java.args("-Xint") : java;
    }

    /** Appends arguments. A list or an array among them counts as its elements. */
    public Program args(Object... args) {
        for (Object arg : args) {
            switch (arg) {
                case List<?> list -> args(list.toArray());
                case Object[] array -> args(array);
                default -> command.add(arg.toString());
            }
        }
        return this;
    }

    public Program env(String name, Object value) {
        builder.environment().put(name, value.toString());
        return this;
    }

    public Program withoutEnv(String name) {
        builder.environment().remove(name);
        return this;
    }

    /** With the host's own devices, most likely none, in place of simnic0. */
    public Program withoutSimnic() {
        return withoutEnv("LD_PRELOAD");
    }

    public Program in(Path directory) {
        builder.directory(directory.toFile());
        return this;
    }

    /** As the user {@code nobody} under {@code ulimit -l 8192}. */
    public Program unprivileged() {
        return unprivileged(8192);
    }

    /** As the user {@code nobody} with this memlock limit. It takes root, which the guest has. */
    public Program unprivileged(long memlockKib) {
        command.removeIf(arg -> arg.startsWith(AOT_CACHE));
        command.replaceAll(arg -> arg.endsWith(".jar") ? publicCopy(arg) : arg);
        command.replaceAll(arg -> arg.startsWith("@/") ? "@" + publicCopy(arg.substring(1)) : arg);
        command.addAll(
                0,
                List.of(
                        "prlimit",
                        "--memlock=" + memlockKib * 1024,
                        "setpriv",
                        "--reuid=" + NOBODY,
                        "--regid=" + NOBODY,
                        "--clear-groups"));
        return in(Path.of("/tmp")).env("HOME", "/nonexistent");
    }

    public Subprocess start() {
        // A shell starts background jobs with SIGINT ignored, and their children inherit that.
        var line = new ArrayList<>(List.of("env", "--default-signal=INT,QUIT"));
        line.addAll(command);
        builder.command(line).redirectInput(new File("/dev/null"));
        return Subprocess.start(builder, String.join(" ", command));
    }

    /** Starts the program and waits for its end. */
    public Outcome run() {
        try (var process = start()) {
            return process.await();
        }
    }

    /** The checkout may lie under a directory that only its owner can enter. */
    private static String publicCopy(String file) {
        try {
            Path copy =
                    Files.write(
                            Files.createTempFile("lab", ".jar"), Files.readAllBytes(Path.of(file)));
            copy.toFile().deleteOnExit();
            Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-r--r--"));
            return copy.toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
