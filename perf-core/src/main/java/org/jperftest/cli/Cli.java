package org.jperftest.cli;

import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jperftest.result.Failure;
import org.jperftest.session.Verdict;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Runs a picocli command with the conventions of every jperftest command. */
public final class Cli {
    private Cli() {}

    /** Runs the command as the whole process. */
    public static void main(Object command, String[] args) {
        Interrupt.install();
        var out = new PrintWriter(System.out, true, System.out.charset());
        var err = new PrintWriter(System.err, true, System.err.charset());
        Interrupt.exit(run(command, out, err, args));
    }

    /** Runs the command and returns its exit code. It prints only through its command line. */
    public static int run(Object command, PrintWriter out, PrintWriter err, String... args) {
        // Scripts parse our numbers, so they have ASCII digits and a decimal point everywhere.
        Locale.setDefault(Locale.Category.FORMAT, Locale.ROOT);
        var commandLine =
                new CommandLine(command)
                        .setOut(out)
                        .setErr(err)
                        .setAbbreviatedOptionsAllowed(true)
                        .setOverwrittenOptionsAllowed(true)
                        .setCaseInsensitiveEnumValuesAllowed(true)
                        .setExpandAtFiles(false)
                        .setUsageHelpWidth(100)
                        .setParameterExceptionHandler((e, _) -> print(badUsage(e, args), err))
                        .setExecutionExceptionHandler((e, _, _) -> print(Failure.of(e), err));
        HelpLayout.install(commandLine.getCommandSpec());
        commandLine.getCommandSpec().version("jperftest " + version());
        try {
            return commandLine.execute(args);
        } catch (OutOfMemoryError | LinkageError | InternalError e) {
            return print(Failure.of(e), err);
        } finally {
            commandLine.getOut().flush();
            commandLine.getErr().flush();
        }
    }

    /** The release, or {@code development} outside a built jar. */
    public static String version() {
        return Verdict.VERSION;
    }

    /** Prints the cause and remedy, and returns the exit code. */
    public static int print(Failure failure, PrintWriter err) {
        err.println("Error: " + Failure.printable(failure.text()));
        if (failure.getCause() != null && System.getenv("JPERFTEST_TRACE") != null) {
            failure.getCause().printStackTrace(err);
        }
        return failure.status().code();
    }

    private static Failure badUsage(ParameterException e, String[] args) {
        if (e.getCause() instanceof Failure diagnosed) {
            return diagnosed;
        }
        // picocli trips over one while it looks for abbreviations.
        if (List.of(args).contains("")) {
            return Failure.usage("An argument is empty.", "check for a variable that is not set.");
        }
        return Failure.usage(
                String.valueOf(e.getMessage()),
                suggestion(e)
                        + "see `"
                        + e.getCommandLine().getCommandSpec().qualifiedName()
                        + " --help`.");
    }

    /**
     * Such as {@code "try --size, or "} for a mistyped option that the command takes; otherwise
     * empty.
     */
    public static String suggestion(ParameterException e) {
        if (!(e instanceof CommandLine.UnmatchedArgumentException unmatched)) {
            return "";
        }
        List<String> taken =
                e.getCommandLine().getCommandSpec().options().stream()
                        .filter(option -> !option.hidden())
                        .flatMap(option -> Stream.of(option.names()))
                        .toList();
        return unmatched.getUnmatched().stream()
                .filter(word -> word.startsWith("-"))
                .findFirst()
                .flatMap(word -> Spelling.nearest(word.split("=", 2)[0], taken))
                .map(name -> "try " + name + ", or ")
                .orElse("");
    }
}
