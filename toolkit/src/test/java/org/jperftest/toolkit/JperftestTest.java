package org.jperftest.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.Stream;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine.Model.CommandSpec;

class JperftestTest {
    static Stream<String> names() {
        return Jperftest.COMMANDS.stream().map(Jperftest.Entry::name);
    }

    @Test
    void helpListsEveryCommand() {
        var help = Outcome.of(new Overview(), "--help").expect(0);
        for (var entry : Jperftest.COMMANDS) {
            assertThat(help.out()).contains("  " + entry.name() + " ", entry.summary());
        }
        assertThat(Outcome.of(Jperftest.command("help"))).isEqualTo(help);
    }

    @Test
    void noCommandIsBadUsageAndListsThemOnStderr() {
        var bare = Outcome.of(new Overview()).expect(2);
        assertThat(bare.out()).isEmpty();
        assertThat(bare.err()).contains("Usage: jperftest COMMAND", "Commands:");
    }

    @ParameterizedTest
    @MethodSource("names")
    void everyCommandExplainsItselfUnderItsName(String name) {
        assertThat(Outcome.of(Jperftest.command("help"), name).expect(0).out())
                .contains("Usage: jperftest " + name);
    }

    @ParameterizedTest
    @MethodSource("names")
    void aBadFlagPointsToTheCommandsHelp(String name) {
        assertThat(Outcome.of(Jperftest.command(name), "--no-such-flag").expect(2).err())
                .contains("jperftest " + name + " --help");
    }

    @Test
    void loadsNoCommandButTheChosenOne() throws IOException {
        String java = System.getProperty("java.home") + "/bin/java";
        String classPath = System.getProperty("java.class.path");
        var jvm =
                new ProcessBuilder(
                        java,
                        "-verbose:class",
                        "-cp",
                        classPath,
                        Jperftest.class.getName(),
                        "help",
                        "--version");
        var loaded = jvm.start().inputReader().readAllLines();
        for (var entry : Jperftest.COMMANDS) {
            Object command = CommandSpec.forAnnotatedObject(entry.factory().get()).userObject();
            String line = " " + command.getClass().getName() + " source:";
            assertThat(loaded.stream().anyMatch(text -> text.contains(line)))
                    .as("%s is loaded", entry.name())
                    .isEqualTo(entry.name().equals("help"));
        }
    }

    @Test
    void printsItsVersion() {
        assertThat(Outcome.of(new Overview(), "--version").expect(0).out())
                .startsWith("jperftest ");
    }

    @Test
    void anUnknownCommandGetsASuggestion() {
        var typo = Outcome.of(new Overview(), "helo", "-s", "64").expect(2);
        assertThat(typo.out()).isEmpty();
        assertThat(typo.err()).contains("Unknown command 'helo'", "try help");
        assertThat(Outcome.of(Jperftest.command("help"), "xyz").expect(2).err())
                .contains("Unknown command 'xyz'")
                .doesNotContain("try");
    }

    @Test
    void askingAnUnknownCommandForHelpIsStillBadUsage() {
        assertThat(Outcome.of(new Overview(), "xyz", "--help").expect(2).err())
                .contains("Unknown command 'xyz'");
    }

    @Test
    void anOptionBeforeTheCommandIsExplained() {
        assertThat(Outcome.of(new Overview(), "--loopback", "help").expect(2).err())
                .contains("name the command first");
    }
}
