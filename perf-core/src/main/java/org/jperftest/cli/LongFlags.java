package org.jperftest.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import org.jperftest.result.Failure;
import org.jperftest.spec.FirstRelease;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/**
 * Spells out abbreviated long flags. The flags of release 0.1.0 are tried before later ones, and
 * among them perftest's before ours, so that a prefix in an old script, such as {@code --recv},
 * keeps its meaning.
 */
final class LongFlags implements IParameterPreprocessor {
    @Override
    @SuppressWarnings("JdkObsolete") // picocli's choice.
    public boolean preprocess(
            Stack<String> arguments,
            CommandSpec command,
            @Nullable ArgSpec unused,
            Map<String, Object> info) {
        try {
            for (int i = arguments.size() - 1; i >= 0 && !arguments.get(i).equals("--"); i--) {
                String argument = arguments.get(i);
                if (argument.startsWith("--")) {
                    String name = argument.split("=", 2)[0];
                    arguments.set(i, spellOut(name) + argument.substring(name.length()));
                }
            }
        } catch (Failure e) {
            throw new ParameterException(command.commandLine(), e.text(), e);
        }
        return false;
    }

    /** The whole name, or what was given if it starts no name. */
    static String spellOut(String given) {
        RefusedFlags.refuse(given);
        var stock = new ArrayList<String>();
        var own = new ArrayList<String>();
        var later = new ArrayList<String>();
        for (Flag<?> flag : Flags.all()) {
            if (flag.names().contains(given)) {
                return given;
            }
            if (flag.names().stream().anyMatch(name -> name.startsWith(given))) {
                (!FirstRelease.has(flag) ? later : Flags.isStock(flag) ? stock : own)
                        .add(flag.toString());
            }
        }
        for (String name : List.of("--help", "--version")) {
            if (name.startsWith(given)) {
                stock.add(name);
            }
        }
        later.addAll(RefusedFlags.startingWith(given));
        List<String> candidates = !stock.isEmpty() ? stock : !own.isEmpty() ? own : later;
        if (candidates.size() > 1) {
            throw Failure.usage(
                    given + " could mean " + String.join(" or ", candidates) + ".",
                    "give more of the name.");
        }
        String name = candidates.isEmpty() ? given : candidates.getFirst();
        RefusedFlags.refuse(name);
        return name;
    }
}
