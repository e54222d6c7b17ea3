package org.jperftest.toolkit;

import java.util.List;
import java.util.stream.Stream;
import org.jperftest.cli.Cli;
import org.jperftest.cli.HelpLayout;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.Spec;

/**
 * All commands as picocli subcommands, which its generators of bash completion and man pages need.
 */
@Command(
        name = "jperftest",
        mixinStandardHelpOptions = true,
        description = "Measure RDMA bandwidth and latency, and check every message.")
public final class CommandTree {
    @Spec
    void addCommandsTo(CommandSpec root) {
        root.version("jperftest " + Cli.version());
        for (Jperftest.Entry entry : Jperftest.COMMANDS) {
            CommandSpec command = Jperftest.command(entry.name());
            List<String> examples = HelpLayout.examples(command);
            UsageMessageSpec usage =
                    command.usageMessage().customSynopsis(new String[0]).abbreviateSynopsis(true);
            if (!examples.isEmpty()) {
                // An indented line is a literal block in the AsciiDoc from which the man pages are
                // made.
                usage.footerHeading("Examples")
                        .footer(
                                Stream.concat(
                                                examples.stream().map(line -> " " + line),
                                                Stream.of(usage.footer()))
                                        .toArray(String[]::new));
            }
            root.addSubcommand(entry.name(), command.version(root.version()));
        }
    }
}
