package org.jperftest.boot;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Runs the jar in a child JVM, and stands in for it towards the caller. */
final class Relaunch {
    private static final int BROKEN = 1;
    private static final int ENDED_BY_SIGTERM = 128 + 15;

    private Relaunch() {}

    /** Returns the exit code. */
    static int run(List<File> javaHomes, File jar, String[] args, PrintStream err)
            throws InterruptedException {
        Optional<File> java = JavaHomes.recentJava(javaHomes);
        if (!java.isPresent()) {
            err.printf(
                    "Error: %s needs Java %s or later, and this is Java %s. Install a newer one, or"
                            + " set JAVA_HOME to it.%n",
                    jar.getName(), JavaHomes.REQUIRED, System.getProperty("java.version"));
            return BROKEN;
        }
        try {
            ProcessBuilder builder = new ProcessBuilder(command(java.get(), jar, args));
            builder.environment().keySet().removeAll(Tuning.OPTION_VARIABLES);
            Process child = builder.inheritIO().start();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(child)));
            return child.waitFor();
        } catch (IOException e) {
            err.println("Error: " + e.getMessage() + ". Set JAVA_HOME to a Java that works.");
            return BROKEN;
        }
    }

    private static List<String> command(File java, File jar, String[] args) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(java.getPath());
        List<String> userOptions = ManagementFactory.getRuntimeMXBean().getInputArguments();
        command.addAll(Tuning.before(userOptions));
        command.addAll(userOptions);
        command.add("--enable-native-access=ALL-UNNAMED");
        command.addAll(Arrays.asList("-cp", jar.getPath(), Relaunched.class.getName()));
        command.add(new File("/proc/self").getCanonicalFile().getName());
        command.addAll(Arrays.asList(args));
        return command;
    }

    /** Passes a signal on as SIGTERM, which our commands treat like Ctrl-C. */
    private static void stop(Process child) {
        child.destroy();
        try {
            int verdict = child.waitFor();
            // With no verdict from the child, this JVM exits with the code of the original signal.
            if (verdict != ENDED_BY_SIGTERM) {
                Runtime.getRuntime().halt(verdict);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
