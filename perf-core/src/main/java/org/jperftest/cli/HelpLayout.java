package org.jperftest.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static picocli.CommandLine.Model.UsageMessageSpec.SECTION_KEY_OPTION_LIST;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Lays out a command's --help by its {@link Guide}: the examples, the common options, and the rest
 * in groups.
 */
public final class HelpLayout {
    private static final String COMMON = "Most often needed";
    private static final String REST = "Other options";
    private static final int NAME_COLUMN = 28;

    private HelpLayout() {}

    static void install(CommandSpec command) {
        if (guide(command) != null) {
            command.usageMessage()
                    .abbreviateSynopsis(true)
                    .longOptionsMaxWidth(NAME_COLUMN)
                    .sectionMap()
                    .put(SECTION_KEY_OPTION_LIST, HelpLayout::render);
        }
    }

    private static @Nullable Guide guide(CommandSpec command) {
        Object user = command.userObject();
        return user == null ? null : user.getClass().getAnnotation(Guide.class);
    }

    /** The command's examples, with their comments in one column. */
    public static List<String> examples(CommandSpec command) {
        Guide guide = guide(command);
        List<String[]> lines =
                Stream.of(guide == null ? new String[0] : guide.examples())
                        .map(line -> line.replace("{}", command.qualifiedName()).split(" # ", 2))
                        .toList();
        int width =
                lines.stream()
                        .filter(parts -> parts.length > 1)
                        .mapToInt(parts -> parts[0].length())
                        .max()
                        .orElse(1);
        return lines.stream()
                .map(
                        parts ->
                                parts.length == 1
                                        ? parts[0]
                                        : parts[0]
                                                + " ".repeat(width - parts[0].length())
                                                + "  # "
                                                + parts[1])
                .toList();
    }

    private static String render(Help help) {
        CommandSpec command = help.commandSpec();
        var text = new StringBuilder("\nExamples:\n");
        examples(command).forEach(line -> text.append("  ").append(line).append('\n'));
        byHeading(command)
                .forEach(
                        (heading, options) -> {
                            Help.Layout layout = help.createDefaultLayout();
                            layout.addOptions(options, help.parameterLabelRenderer());
                            text.append('\n').append(heading).append(":\n").append(layout);
                        });
        return text.toString();
    }

    /** Each option that is shown, once. */
    private static Map<String, List<OptionSpec>> byHeading(CommandSpec command) {
        Guide guide = requireNonNull(guide(command));
        var left = new ArrayList<>(command.options());
        left.removeIf(OptionSpec::hidden);
        var headings = new LinkedHashMap<String, List<OptionSpec>>();
        for (String group :
                Stream.concat(Stream.of(COMMON + ": " + guide.common()), Stream.of(guide.groups()))
                        .toList()) {
            String[] parts = group.split(": ", 2);
            for (String name : parts[1].split(" ", -1)) {
                move(requireNonNull(command.findOption(name), name), parts[0], left, headings);
            }
        }
        String topic = REST;
        for (Flag<?> flag : guide.toolFlags() ? Flags.all() : List.<Flag<?>>of()) {
            topic = requireNonNullElse(flag.topic(), topic);
            move(command.findOption(flag.toString()), topic, left, headings);
        }
        List.copyOf(left).forEach(option -> move(option, REST, left, headings));
        return headings;
    }

    private static void move(
            OptionSpec option,
            String heading,
            List<OptionSpec> left,
            Map<String, List<OptionSpec>> headings) {
        if (left.remove(option)) {
            headings.computeIfAbsent(heading, _ -> new ArrayList<>()).add(option);
        }
    }
}
