package org.jperftest.toolkit;

import java.util.concurrent.Callable;
import org.jperftest.cli.Guide;
import org.jperftest.result.ExitStatus;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "completion",
        mixinStandardHelpOptions = true,
        description = "Print a script with which bash completes commands and options.")
@Guide(
        examples = {
            "source <({}) # in this shell",
            "{} >~/.local/share/bash-completion/completions/jperftest"
        },
        common = "--help")
@SuppressWarnings("NullAway.Init") // picocli injects the spec.
final class CompletionCommand implements Callable<Integer> {
    @Spec private CommandSpec spec;

    @Override
    public Integer call() {
        spec.commandLine()
                .getOut()
                .print(AutoComplete.bash("jperftest", new CommandLine(new CommandTree())));
        return ExitStatus.PASSED.code();
    }
}
