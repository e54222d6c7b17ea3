package org.jperftest.analysis.conclusion;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jperftest.cli.Cli;
import org.jperftest.report.OutputFile;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The files and the exit code in which a command shows its {@link Assessment}. */
public final class Outputs {
    private final long started = System.nanoTime();

    @Option(
            names = "--junit",
            paramLabel = "FILE",
            description = "Also write the verdict as JUnit XML.")
    private @Nullable Path junit;

    /** Refuses, before any work, a file that cannot be written or that would replace an input. */
    public void check(List<Path> inputs, @Nullable Path page) {
        List<Path> files =
                Stream.concat(Stream.ofNullable(junit), Stream.ofNullable(page)).toList();
        files.forEach(OutputFile::checked);
        OutputFile.requireDistinct(files, inputs);
    }

    /** Writes the files and returns the exit code. A full disk does not hide damaged data. */
    public int finish(CommandSpec command, Assessment conclusion, Runnable writePage) {
        try {
            if (junit != null) {
                Duration took = Duration.ofNanos(System.nanoTime() - started);
                OutputFile.checked(junit).write(conclusion.junit(command.name(), took));
            }
            writePage.run();
        } catch (Failure unwritten) {
            if (conclusion.status() != ExitStatus.DAMAGED) {
                throw unwritten;
            }
            Cli.print(unwritten, command.commandLine().getErr());
        }
        return conclusion.status().code();
    }
}
