package org.jperftest.toolkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jperftest.cli.HelpLayout;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

class HelpTest {
    static Stream<String> commands() {
        return Jperftest.COMMANDS.stream()
                .map(Jperftest.Entry::name)
                .filter(name -> !name.equals("help"));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void opensWithExamplesAndAFewOptionsAndListsEachOptionOnce(String name) {
        String help = Outcome.of(Jperftest.command(name), "--help").expect(0).out();
        String[] sections = help.substring(help.indexOf("\nExamples:\n")).split("\n\n", -1);
        assertThat(sections[0].strip().lines().skip(1)).hasSizeBetween(2, 3);
        assertThat(sections[1]).startsWith("Most often needed:");
        assertThat(sections[1].lines().filter(line -> line.matches(" {2,6}-.*")))
                .hasSizeBetween(1, 9);
        for (OptionSpec option :
                new CommandLine(Jperftest.command(name)).getCommandSpec().options()) {
            var listed =
                    Pattern.compile(
                            "(?m)^ {2,6}(\\S+, )*"
                                    + Pattern.quote(option.longestName())
                                    + "(?![\\w-])");
            assertThat(listed.matcher(help).results())
                    .as(option.longestName())
                    .hasSize(option.hidden() ? 0 : 1);
        }
    }

    @ParameterizedTest
    @MethodSource("commands")
    void takesItsOwnExamples(String name) {
        for (String example :
                HelpLayout.examples(new CommandLine(Jperftest.command(name)).getCommandSpec())) {
            String arguments =
                    example.replaceFirst(".*?jperftest " + name, "")
                            .replaceFirst("[#>)].*", "")
                            .strip();
            String[] words = arguments.isEmpty() ? new String[0] : arguments.split(" +", -1);
            var parser =
                    new CommandLine(Jperftest.command(name))
                            .setCaseInsensitiveEnumValuesAllowed(true);
            assertThatCode(() -> assertThat(parser.parseArgs(words).unmatched()).isEmpty())
                    .as(example)
                    .doesNotThrowAnyException();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "write-bw --duraton 5, --duration",
        "write-bw --szie=4K, --size",
        "write-bw --tx_depth 4, --tx-depth",
        "cluster --tolerence 5, --tolerance",
        "compare a b --treshold 3, --threshold",
        "sweep send-bw --vary szie=4 --out x --loopback, size",
        "write-bw --colour,",
        "write-bw --latency_gpa 3,",
        "cluster --report_gbtis,",
        "devices --sise 4,"
    })
    void aMistypedFlagGetsTheNearestThatItsCommandTakesOrNothing(String line, String meant) {
        List<String> words = List.of(line.split(" ", -1));
        String err =
                Outcome.of(
                                Jperftest.command(words.getFirst()),
                                words.subList(1, words.size()).toArray(String[]::new))
                        .expect(2)
                        .err();
        assertThat(err).contains(meant == null ? "Fix: see" : "Fix: try " + meant + ", or see");
    }

    @ParameterizedTest
    @CsvSource({
        "clsuter, cluster",
        "wirte-bw, write-bw",
        "ib_read_lat, read-lat",
        "write, write-bw or write-lat",
        "repair,",
        "send-file,"
    })
    void aMistypedCommandGetsTheNearestOrNothing(String typed, String meant) {
        assertThat(Outcome.of(new Overview(), typed).expect(2).err())
                .contains(meant == null ? "Fix: see" : "Fix: try " + meant + ", or see");
    }

    @Test
    void completionKnowsEachCommandAndItsOptions() {
        assertThat(Outcome.of(Jperftest.command("completion")).expect(0).out())
                .contains(commands().toList())
                .contains("--use_cuda", "--tolerance");
    }
}
