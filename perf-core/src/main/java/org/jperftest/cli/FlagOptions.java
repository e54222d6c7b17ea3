package org.jperftest.cli;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flag.Trait;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** Makes picocli options of the rows of {@link Flags}, and reads back what was given. */
public final class FlagOptions {
    private FlagOptions() {}

    /** An option whose value stays text, for {@link Settings#parse}. */
    public static OptionSpec.Builder of(Flag<?> flag, String help) {
        var option =
                OptionSpec.builder(flag.names().toArray(String[]::new))
                        .description(help.replace("%", "%%"));
        return flag.label().isEmpty()
                ? option.type(boolean.class).arity("0")
                : option.type(flag.is(Trait.REPEATABLE) ? String[].class : String.class)
                        .arity("1")
                        .paramLabel(flag.label());
    }

    /** The tools' flags among the options that were given, by long name. */
    public static Map<String, String> given(ParseResult parsed) {
        var given = new LinkedHashMap<String, String>();
        for (OptionSpec option : parsed.matchedOptions()) {
            String name = option.names()[0].replaceFirst("^--", "");
            Object value = option.getValue();
            if (Flags.named(name) != null) {
                given.put(
                        name,
                        value instanceof String[] repeated
                                ? String.join(",", repeated)
                                : String.valueOf(value));
            }
        }
        return given;
    }
}
