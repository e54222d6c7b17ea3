package org.jperftest.cli;

import static picocli.CommandLine.Model.UsageMessageSpec.SECTION_KEY_OPTION_LIST;
import static picocli.CommandLine.Model.UsageMessageSpec.SECTION_KEY_PARAMETER_LIST;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Lays out a perftest tool's --help: how to start it, its flags by topic, and its exit codes. */
final class PerftestHelp {

    private PerftestHelp() {}

    static void describe(UsageMessageSpec usage, String summary) {
        usage.description(
                        summary + ".",
                        "",
                        "Start it on the server, and then on the client with the server's name or"
                                + " address as HOST. Either end may be stock perftest, given the"
                                + " same flags. --loopback runs both ends here.")
                .footer(
                        "",
                        "Exit codes: 0 passed, 1 could not run or finish, 2 bad usage, 3 damage or"
                                + " loss on RC, 4 a limit missed.")
                .abbreviateSynopsis(true)
                .longOptionsMaxWidth(28);
        usage.sectionMap().remove(SECTION_KEY_PARAMETER_LIST);
        usage.sectionMap().put(SECTION_KEY_OPTION_LIST, PerftestHelp::flagsByTopic);
    }

    private static String flagsByTopic(Help help) {
        var topics = new LinkedHashMap<String, List<OptionSpec>>();
        for (OptionSpec option : help.commandSpec().options()) {
            Flag<?> flag = Flags.named(option.names()[0].replaceFirst("^--", ""));
            if (flag != null && flag.topic() != null) {
                topics.put(flag.topic(), new ArrayList<>());
            }
            topics.lastEntry().getValue().add(option);
        }
        var text = new StringBuilder();
        topics.forEach(
                (heading, options) -> {
                    Help.Layout layout = help.createDefaultLayout();
                    layout.addOptions(options, help.parameterLabelRenderer());
                    text.append("\n").append(heading).append(":\n").append(layout);
                });
        return text.toString();
    }
}
