package org.jperftest.benchmarks;

import java.io.IOException;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jperftest.boot.Tuning;
import org.jperftest.cli.ChildJvm;
import org.jperftest.cli.Cli;
import org.jperftest.cli.NewJvm;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.verbs.VerbsException;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.runner.NoBenchmarksException;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/**
 * JMH's command line, with four differences: the device is chosen and recorded, the forks are tuned
 * like the tools, allocation is always reported, and a failure gives jperftest's exit code.
 */
public final class Benchmarks {
    private static final String ALLOW_UNSAFE = "--sun-misc-unsafe-memory-access=allow";
    private static final List<String> JVM_OPTIONS =
            List.of("--enable-native-access=ALL-UNNAMED", ALLOW_UNSAFE);

    private Benchmarks() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (ManagementFactory.getRuntimeMXBean().getInputArguments().contains(ALLOW_UNSAFE)) {
            System.exit(run(new PrintWriter(System.err, true, System.err.charset()), args));
        }
        // JMH uses Unsafe, and no manifest entry can stop the JVM's warning about that.
        var builder = NewJvm.of(Benchmarks.class, List.of(ALLOW_UNSAFE), List.of(args));
        var jvm = new ChildJvm(builder.inheritIO(), _ -> {});
        Runtime.getRuntime().addShutdownHook(new Thread(jvm::close));
        System.exit(jvm.process().waitFor());
    }

    /** Runs JMH from this JVM, and returns the exit code. */
    public static int run(PrintWriter err, String... args) throws IOException {
        try {
            var given = new CommandLineOptions(args);
            if (onlyAsks(given)) {
                org.openjdk.jmh.Main.main(args);
            } else {
                new Runner(complete(given, err)).run();
            }
            return ExitStatus.PASSED.code();
        } catch (CommandLineOptionException e) {
            return Cli.print(Failure.usage(String.valueOf(e.getMessage()), "see -h."), err);
        } catch (NoBenchmarksException e) {
            return Cli.print(
                    Failure.usage("No benchmark that can run matches.", "-l lists them all."), err);
        } catch (PatternSyntaxException e) {
            return Cli.print(
                    Failure.usage(
                            "'"
                                    + e.getPattern()
                                    + "' is no regular expression: "
                                    + e.getDescription()
                                    + ".",
                            "-l lists the names to match."),
                    err);
        } catch (RunnerException e) {
            return Cli.print(reasonFor(e), err);
        } catch (Failure | VerbsException e) {
            return Cli.print(Failure.of(e), err);
        }
    }

    private static boolean onlyAsks(CommandLineOptions given) {
        return given.shouldHelp()
                || given.shouldList()
                || given.shouldListWithParams()
                || given.shouldListProfilers()
                || given.shouldListResultFormats();
    }

    private static Options complete(CommandLineOptions given, PrintWriter err) {
        if (!given.shouldFailOnError().orElse(true)) {
            throw Failure.usage(
                    "With -foe false, JMH would exit 0 after damaged data.", "leave it out.");
        }
        ChainedOptionsBuilder options = new OptionsBuilder().parent(given).shouldFailOnError(true);
        var selection = new Selection(given);
        options.param("device", selection.devices().toArray(String[]::new));
        selection
                .impossible()
                .forEach(
                        (name, reason) -> {
                            err.println("Left out: " + name + ". " + reason);
                            options.exclude(Pattern.quote(name));
                        });
        var gc = List.of("gc", GCProfiler.class.getName());
        if (given.getProfilers().stream().noneMatch(profiler -> gc.contains(profiler.getKlass()))) {
            options.addProfiler(GCProfiler.class);
        }
        options.addProfiler(OwnFigures.class);
        tuneForks(given, options);
        return options.build();
    }

    /** The forks get the tools' JVM options, and after them the user's, which therefore win. */
    private static void tuneForks(CommandLineOptions given, ChainedOptionsBuilder options) {
        var inherited = new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        inherited.removeAll(Tuning.before(inherited));
        inherited.removeAll(JVM_OPTIONS);
        var own = new ArrayList<>(JVM_OPTIONS);
        own.addAll(given.getJvmArgs().orElse(inherited));
        options.jvmArgs(own.toArray(String[]::new));

        Collection<String> first = given.getJvmArgsPrepend().orElse(List.of());
        own.addAll(first);
        own.addAll(given.getJvmArgsAppend().orElse(List.of()));
        options.jvmArgsPrepend(
                Stream.concat(Tuning.before(own).stream(), first.stream()).toArray(String[]::new));
    }

    /** JMH hands a fork's exceptions over as suppressed ones. */
    private static Failure reasonFor(RunnerException thrown) {
        Throwable cause = thrown.getCause();
        for (Throwable ofFork : cause == null ? new Throwable[0] : cause.getSuppressed()) {
            if (ofFork instanceof Failure failure) {
                return failure;
            }
        }
        return Failure.broken("JMH stopped: " + thrown.getMessage(), "see its output above.");
    }
}
