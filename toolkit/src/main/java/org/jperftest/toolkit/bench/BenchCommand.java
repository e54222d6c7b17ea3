package org.jperftest.toolkit.bench;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jperftest.cli.ChildJvm;
import org.jperftest.cli.Guide;
import org.jperftest.cli.Interrupt;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Devices;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code jperftest bench}. */
@Command(
        name = "bench",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        description =
                "Run the JMH suite, which takes about three minutes, and keep the result for"
                        + " `jperftest compare` and `trend`.")
@Guide(
        examples = {
            "{} -l # list the suites",
            "{} --tag v1.2 # run them here",
            "{} -d mlx5_0 --host SERVER --filter Bandwidth"
        },
        common = "-l --filter -d --out --tag",
        groups = {"Against a server: --host -p --rping-port"})
public final class BenchCommand implements Callable<Integer> {
    /** Stands for the server's name in what is kept, since results get published. */
    static final String REMOTE = "remote";

    private static final String PACKAGE = "org.jperftest.benchmarks.";
    private static final String JAR = "benchmarks/target/benchmarks.jar";

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    @Option(
            names = {"-d", "--ib-dev", "--device"},
            paramLabel = "DEVICE",
            description = "The device (default: the one that a tool would choose).")
    private @Nullable String device;

    @Option(
            names = "--host",
            paramLabel = "HOST",
            description = "A host that runs `jperftest serve` (default: both ends here).")
    private @Nullable String host;

    @Option(
            names = {"-p", "--port"},
            paramLabel = "PORT",
            description = "That server's port (default 18515).")
    private @Nullable Integer port;

    @Option(
            names = "--rping-port",
            paramLabel = "PORT",
            description = "The port of `rping -s -P` on that host. Without it, rping is left out.")
    private @Nullable Integer rpingPort;

    @Option(
            names = "--filter",
            paramLabel = "REGEX",
            description =
                    "Only the benchmarks whose names hold a match (default: all but Scatter,"
                            + " Compare and GpuCopy).")
    private @Nullable String filter;

    @Option(
            names = {"-l", "--list"},
            description =
                    "List the benchmarks, or with --filter those that it selects, and run none.")
    private boolean list;

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "A new or empty folder (default: results/TIME-DEVICE).")
    private @Nullable Path out;

    @Option(
            names = "--tag",
            paramLabel = "TEXT",
            description = "Kept with the result, such as a commit. trend names it beside a change.")
    private @Nullable String tag;

    @Parameters(
            paramLabel = "JMH_OPTION",
            description = "After --, options for JMH, such as -- -f 10 -p mtu=1024.")
    private List<String> jmhOptions = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        if (host == null && (port != null || rpingPort != null)) {
            throw Failure.usage(
                    "--port and --rping-port belong to a server.", "name it with --host.");
        }
        if (device != null) {
            Devices.requireExists(device);
        }
        Path jar = jar();
        if (list) {
            return list(jar);
        }
        Instant started = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        try (var folder = new ResultFolder(out)) {
            int exit = runJmh(jar, folder);
            if (exit != 0) {
                throw new Failure(
                        Arrays.stream(ExitStatus.values())
                                .filter(status -> status.code() == exit)
                                .findAny()
                                .orElse(ExitStatus.BROKEN),
                        "The suite did not finish, so nothing was kept.",
                        "see the reason above.");
            }
            JsonNode results = folder.readDraft();
            Path kept =
                    folder.keep(
                            results,
                            new Note(results, command(), started, tag, new Ends(folder.hosts())));
            spec.commandLine().getOut().println(kept);
            return ExitStatus.PASSED.code();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path jar() {
        Path jar = Path.of(System.getProperty("jperftest.home", "."), JAR);
        if (!Files.isRegularFile(jar)) {
            throw Failure.broken(
                    "There is no " + jar + ".",
                    "start this as `./jperftest bench`, or give java -Djperftest.home=DIR, where"
                            + " DIR is the built checkout or the unpacked archive.");
        }
        return jar;
    }

    private int list(Path jar) {
        List<String> command = jmh(jar);
        command.addAll(List.of(requireNonNullElse(filter, "."), "-l"));
        CommandLine terminal = spec.commandLine();
        Consumer<String> shown =
                line -> {
                    if (line.startsWith(PACKAGE)) {
                        terminal.getOut().println(line.substring(PACKAGE.length()));
                    } else if (!line.startsWith("Benchmarks:")) {
                        terminal.getErr().println(line);
                    }
                };
        try (var jmh = new ChildJvm(new ProcessBuilder(command).redirectErrorStream(true), shown)) {
            return jmh.await(Interrupt.watch()) ? jmh.stop() : ExitStatus.BROKEN.code();
        }
    }

    private static List<String> jmh(Path jar) {
        return new ArrayList<>(
                List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--sun-misc-unsafe-memory-access=allow",
                        "-jar",
                        jar.toString()));
    }

    /** JMH's output is progress, and so goes to stderr. */
    private int runJmh(Path jar, ResultFolder folder) {
        BooleanSupplier interrupted = Interrupt.watch();
        var builder = new ProcessBuilder(jmhCommand(jar, folder.draft())).redirectErrorStream(true);
        builder.environment().put(Ends.FILE_VARIABLE, folder.hosts().toAbsolutePath().toString());
        try (var jmh = new ChildJvm(builder, spec.commandLine().getErr()::println)) {
            if (!jmh.await(interrupted)) {
                throw Failure.broken(
                        "Interrupted, so nothing was kept.",
                        "let the suite finish, or shorten it with --filter.");
            }
            return jmh.stop();
        }
    }

    private List<String> jmhCommand(Path jar, Path result) {
        List<String> command = jmh(jar);
        // First, because JMH would take it for one more value of a list option.
        command.addAll(
                filter == null
                        ? List.of("-e", "\\.(Scatter|GpuCopy|Compare)\\.")
                        : List.of(filter));
        if (host != null && rpingPort == null) {
            command.addAll(List.of("-e", "\\.Rping\\."));
        }
        add(command, "-p", "device=", device);
        add(command, "-p", "host=", host);
        add(command, "-p", "port=", port);
        add(command, "-p", "rpingPort=", rpingPort);
        command.addAll(List.of("-rf", "json", "-rff", result.toString()));
        command.addAll(jmhOptions);
        return command;
    }

    /** The words that repeat this run, without the names of this site. */
    private List<String> command() {
        var words = new ArrayList<>(List.of("jperftest", "bench"));
        add(words, "-d", "", device);
        add(words, "--host", "", host == null ? null : REMOTE);
        add(words, "-p", "", port);
        add(words, "--rping-port", "", rpingPort);
        add(words, "--filter", "", filter);
        add(words, "--tag", "", tag);
        if (!jmhOptions.isEmpty()) {
            words.add("--");
            words.addAll(jmhOptions);
        }
        return words;
    }

    private static void add(
            List<String> words, String option, String prefix, @Nullable Object value) {
        if (value != null) {
            words.addAll(List.of(option, prefix + value));
        }
    }
}
