package org.jperftest.toolkit;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.jar.JarFile;
import org.jperftest.cli.Cli;
import org.jperftest.verbs.Devices;

/**
 * The run from which the launcher makes Java's AOT cache. What it loads is ready at every later
 * start, and costs every later start a little, so it keeps to the commands that measure. It uses
 * shm0 alone, so that no adapter carries traffic that nobody asked for.
 */
public final class Training {
    private Training() {}

    public static void main(String[] args) throws IOException {
        for (var entry : Jperftest.COMMANDS) {
            if (entry.name().matches(".*-(bw|lat)")) {
                run(
                        entry.name(),
                        "--loopback",
                        "-d",
                        Devices.SHARED_MEMORY,
                        "-n",
                        "5",
                        "--warmup",
                        "0.01",
                        "--json",
                        "/dev/null");
            } else if (entry.name().matches("rping|serve")) {
                run(entry.name(), "--version");
            }
        }
        run(
                "send-bw",
                "--loopback",
                "-d",
                Devices.SHARED_MEMORY,
                "-s",
                "1K",
                "-D",
                "0.01",
                "--validate",
                "full",
                "--warmup",
                "0");
        initializeLibibverbsClasses();
        // Last, and as the whole process, so that the cache has a real start and exit too.
        Jperftest.main(new String[] {"send-bw", "--version"});
    }

    private static void run(String command, String... args) {
        var nowhere = new PrintWriter(Writer.nullWriter());
        Cli.run(Jperftest.command(command), nowhere, nowhere, args);
    }

    private static void initializeLibibverbsClasses() throws IOException {
        try (var jar = new JarFile(System.getProperty("java.class.path"))) {
            jar.stream()
                    .map(entry -> entry.getName().replace('/', '.'))
                    .filter(
                            name ->
                                    name.matches(
                                            "org.jperftest.(verbs.ibverbs.*|bindings.ibv_[^$]*)[.]class"))
                    .forEach(name -> initialize(name.substring(0, name.lastIndexOf('.'))));
        }
    }

    private static void initialize(String className) {
        try {
            Class.forName(className);
        } catch (ClassNotFoundException | LinkageError e) {
            // Without libibverbs some cannot be initialised, and then no run here needs them.
        }
    }
}
