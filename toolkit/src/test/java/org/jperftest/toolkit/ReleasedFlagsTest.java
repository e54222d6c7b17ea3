package org.jperftest.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Every name and prefix of a released flag keeps its meaning. Where a new flag makes a prefix
 * ambiguous, give that prefix a hidden option that does the same, as rping does for --per.
 */
class ReleasedFlagsTest {
    @TestFactory
    Stream<DynamicTest> everyReleasedSpellingMeansTheSameFlag() throws IOException {
        String file = Files.readString(Path.of("src/test/resources/released/flags.txt"));
        var tests = new ArrayList<DynamicTest>();
        for (String section : Arrays.stream(file.split("\n\\[", -1)).skip(1).toList()) {
            String[] commandsAndFlags = section.strip().split("]\n", 2);
            for (String command : commandsAndFlags[0].split(" ", -1)) {
                List<String> flags = commandsAndFlags[1].lines().toList();
                tests.add(
                        DynamicTest.dynamicTest(
                                command, () -> flags.forEach(flag -> check(command, flag))));
            }
        }
        assertThat(tests).hasSize(17);
        return tests.stream();
    }

    private static void check(String command, String line) {
        List<String> words = List.of(line.split(" ", -1));
        List<String> nameAndValue = List.of(words.getFirst().split("=", 2));
        var arguments = new ArrayList<>(nameAndValue);
        for (String spelling : words.subList(1, words.size())) {
            arguments.add(spelling);
            arguments.addAll(nameAndValue.subList(1, nameAndValue.size()));
        }
        arguments.add("--version"); // So that the command only parses.

        var spec = (CommandSpec) Jperftest.command(command);
        Outcome outcome = Outcome.of(spec, arguments.toArray(String[]::new));

        assertThat(outcome.exit()).as("%s %s%n%s", command, arguments, outcome.err()).isZero();
        List<OptionSpec> matched = spec.commandLine().getParseResult().matchedOptions();
        assertThat(matched).as("%s %s", command, arguments).hasSize(words.size() + 1);
        for (int i = 0; i < words.size(); i++) {
            List<String> names = List.of(matched.get(i).names());
            String flag = nameAndValue.getFirst();
            boolean alias = matched.get(i).hidden() && names.stream().allMatch(flag::startsWith);
            assertThat(alias || names.contains(flag))
                    .as("%s %s means %s, not %s", command, words.get(i), flag, names)
                    .isTrue();
        }
    }
}
