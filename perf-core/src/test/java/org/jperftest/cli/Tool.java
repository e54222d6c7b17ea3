package org.jperftest.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jperftest.report.Json;
import org.jperftest.result.TestResult;
import org.jperftest.spec.TestKind;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;

/** Runs a perftest tool on shm0 in this JVM. Flags are separated by spaces. */
final class Tool {
    /** A later flag overrides these. */
    static final String QUICK = "-d shm0 --warmup 0 --timeout 60 ";

    private Tool() {}

    /** What both ends printed. */
    record Ends(Outcome client, Outcome server) {
        List<Outcome> both() {
            return List.of(client, server);
        }

        Ends expect(int code) {
            both().forEach(end -> end.expect(code));
            return this;
        }
    }

    /** Any of the eight in a process of its own; the first argument is its {@link TestKind}. */
    public static void main(String[] args) {
        Cli.main(
                PerftestCommand.of(TestKind.valueOf(args[0])),
                Arrays.copyOfRange(args, 1, args.length));
    }

    static Outcome run(TestKind kind, String flags) {
        return Outcome.of(PerftestCommand.of(kind), words(QUICK + flags));
    }

    static CompletableFuture<Outcome> start(TestKind kind, String flags) {
        return Outcome.inBackground(PerftestCommand.of(kind), words(QUICK + flags));
    }

    static Outcome loopback(TestKind kind, String flags) {
        return run(kind, "--loopback " + flags);
    }

    static Ends pair(TestKind kind, String serverFlags, String clientFlags) {
        String port = "-p " + Ports.free() + " ";
        var server = start(kind, port + "--bind 127.0.0.1 " + serverFlags);
        return new Ends(run(kind, port + "127.0.0.1 " + clientFlags), server.join());
    }

    /** The result of a loopback run that must pass. */
    static TestResult result(Path folder, TestKind kind, String flags) throws IOException {
        Path file = folder.resolve("result.json");
        loopback(kind, flags + " --json " + file).expect(0);
        return read(file);
    }

    static TestResult read(Path file) throws IOException {
        return Json.mapper().readValue(file.toFile(), TestResult.class);
    }

    /** The columns of each row of the table. */
    static List<List<Double>> rows(Outcome outcome) {
        return outcome.out()
                .lines()
                .filter(line -> line.matches(" \\d.*"))
                .map(line -> Arrays.stream(line.trim().split("\\s+")).map(Double::valueOf).toList())
                .toList();
    }

    private static String[] words(String flags) {
        return flags.trim().split(" +", -1);
    }
}
