package org.jperftest.lab.perftest;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jspecify.annotations.Nullable;

/**
 * How to start one end of a test. Ours are patient and write a result file.
 *
 * @param launcher makes its process from the arguments; null to run in this JVM
 */
record End(
        String tool,
        String flags,
        boolean stock,
        @Nullable Function<List<String>, Program> launcher) {

    /** Ours, in this JVM, with no warm-up unless the flags ask for one. */
    static End ours(String tool, String flags) {
        return new End(tool, unlessGiven(flags, "--warmup", 0), false, null);
    }

    /** The same in a JVM of its own. */
    static End process(String tool, String flags) {
        return new End(tool, ours(tool, flags).flags, false, args -> Program.jperftest(tool, args));
    }

    /** The tool's own jar, with its default warm-up. */
    static End jar(String tool, String flags) {
        return new End(
                tool, flags, false, args -> Program.jar(tool + "/target/" + tool + ".jar", args));
    }

    static End stock(String tool, String flags) {
        return new End(
                tool, flags, true, args -> Program.perftest("ib_" + tool.replace('-', '_'), args));
    }

    /** Changes the process of an end that has one. */
    End with(UnaryOperator<Program> change) {
        if (launcher == null) {
            throw new IllegalStateException("This end has no process of its own");
        }
        return new End(tool, flags, stock, launcher.andThen(change));
    }

    End env(String name, Object value) {
        return with(program -> program.env(name, value));
    }

    /** Starts it as a server, which a client can reach once this returns. */
    Running serve(int port) {
        Running server = start("-p " + port);
        // Our clients try again until a stock server listens.
        return stock ? server : server.awaitOutput("Waiting for client");
    }

    Running connect(int port) {
        return connect(port, Lab.address());
    }

    Running connect(int port, String host) {
        return start("-p " + port + " " + host);
    }

    /** Runs both ends in one command. */
    Ended loopback() {
        try (Running both = start("--loopback")) {
            return both.await();
        }
    }

    private Running start(String place) {
        String line = place + " " + (stock ? flags : unlessGiven(flags, "--timeout", 60));
        var args = new ArrayList<>(List.of(line.strip().split(" +", -1)));
        Path result = stock ? null : Running.newResultFile();
        if (result != null) {
            args.addAll(List.of("--json", result.toString()));
        }
        return launcher == null
                ? Running.here(tool, args, result)
                : Running.of(launcher.apply(args).start(), result);
    }

    private static String unlessGiven(String flags, String flag, int value) {
        return flags.contains(flag) ? flags : flags + " " + flag + " " + value;
    }
}
