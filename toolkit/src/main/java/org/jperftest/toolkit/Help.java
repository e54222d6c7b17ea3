package org.jperftest.toolkit;

import java.util.concurrent.Callable;
import org.jperftest.cli.Cli;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "help",
        mixinStandardHelpOptions = true,
        description = "Shows the options of a command, or lists the commands.")
@SuppressWarnings("NullAway.Init") // picocli injects the spec.
final class Help implements Callable<Integer> {
    @Spec private CommandSpec spec;

    @Parameters(arity = "0..1", paramLabel = "COMMAND", description = "The command to explain.")
    private @Nullable String name;

    @Override
    public Integer call() {
        Object command = name == null ? new Overview() : Jperftest.command(name);
        return Cli.run(command, spec.commandLine().getOut(), spec.commandLine().getErr(), "--help");
    }
}
