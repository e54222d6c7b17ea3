package org.jperftest.analysis.sweep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.analysis.Samples.sendBw;
import static org.jperftest.analysis.Samples.write;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jperftest.analysis.Samples;
import org.jperftest.analysis.compare.CompareCommand;
import org.jperftest.report.Json;
import org.jperftest.result.Problem;
import org.jperftest.result.Problem.Kind;
import org.jperftest.result.Problem.Phase;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sweeps over a scripted tool, in real JVMs. The lab sweeps the real tools. */
class SweepCommandTest {
    @TempDir Path script;
    @TempDir Path out;

    private Outcome sweep(String line) {
        var args =
                new ArrayList<>(
                        List.of("send-bw", "--script", script.toString(), "--out", out.toString()));
        args.addAll(List.of(line.split(" ")));
        return Outcome.of(
                new SweepCommand(ScriptedTool.class, _ -> new ScriptedTool()),
                args.toArray(String[]::new));
    }

    private Outcome compareWithItself() {
        return Outcome.of(new CompareCommand(), out.toString(), out.toString());
    }

    private void play(String mtu, int exit, String stderr, String result) {
        write(script.resolve(mtu), exit + "\n" + stderr + "\n" + result);
    }

    /** Its stderr would mislead anything that went by the wording. */
    private void fails(String mtu, int exit, Kind kind, Phase phase, String cause) {
        String result = Json.write(Map.of("problem", new Problem(kind, null, phase, cause, "")));
        play(mtu, exit, "Error: Cannot connect to a busy server. " + cause, result);
    }

    private void passes(String mtu, double gigabits) {
        play(mtu, 0, "", sendBw(gigabits));
    }

    private List<String> log(String end) throws IOException {
        return Files.readAllLines(script.resolve(end + ".log"));
    }

    private List<String> mtusRun() throws IOException {
        return log("client").stream()
                .map(line -> line.replaceAll(".*--mtu=(\\S+).*", "$1"))
                .toList();
    }

    @Test
    void interleavesSavesRanksAndResumes() throws IOException {
        passes("1024", 20);
        passes("4096", 25);
        assertThat(sweep("--vary mtu=1024,4096 --repeat 2 127.0.0.1").expect(0).out())
                .containsPattern("1 +mtu=4096 +2 +25.00")
                .containsPattern("2 +mtu=1024 +2 +20.00 .* -20.0% .* real")
                .contains("Adjusted  mtu=1024: ran with mtu=4096.");
        assertThat(mtusRun()).containsExactly("1024", "4096", "4096", "1024");
        assertThat(log("client")).allMatch(line -> line.matches(".* --fresh-server .* 127.0.0.1"));

        write(out.resolve("mtu=4096/run-2.json"), "{\"format\": 1,");
        assertThat(sweep("127.0.0.1 --repeat 3 --vary m=1024,4096").expect(0).err())
                .contains("Resuming: 3 of 6 runs", "run-2.json is truncated");
        assertThat(mtusRun()).hasSize(7);
        assertThat(compareWithItself().expect(0).out()).doesNotContain("sweep");
        assertThat(sweep("--vary mtu=1024,4096 -b 127.0.0.1").expect(2).err())
                .contains("holds another sweep");
    }

    @Test
    void onLoopbackTheToolStartsItsServerAndNothingPassesThroughAShell() throws IOException {
        passes("1024", 20);
        sweep(
                        "--vary remote-ib-dev=../$(id) --vary b=false,true --repeat 1 -m1024 -r 64"
                                + " -d a --loopback")
                .expect(0);
        assertThat(log("client"))
                .hasSize(2)
                .allSatisfy(
                        line ->
                                assertThat(line)
                                        .contains(
                                                "--ib-dev=a",
                                                "--remote-ib-dev=../$(id)",
                                                "--rx-depth=64")
                                        .endsWith(" --loopback"));
        assertThat(log("client").getFirst()).doesNotContain("--bidirectional");
        assertThat(log("client").getLast()).contains("--bidirectional");
        assertThat(out.resolve("bidirectional=true,remote-ib-dev=..%2F%24%28id%29/run-1.json"))
                .exists();
    }

    @Test
    void aRefusedCombinationIsListedAndTheRestGoOn() throws IOException {
        fails("1", 1, Kind.DEVICE, Phase.SETUP, "The device says no.");
        fails("2", 2, Kind.USAGE, null, "No such MTU.");
        passes("4096", 25);
        assertThat(sweep("--vary mtu=1,2,4096 --repeat 3 127.0.0.1").expect(0).out())
                .contains("Refused  mtu=1: The device says no.", "Refused  mtu=2: No such MTU.")
                .containsPattern("1 +mtu=4096 +3 ");
        assertThat(mtusRun()).containsExactlyInAnyOrder("1", "1", "2", "4096", "4096", "4096");
        assertThat(out.resolve("mtu=2/run-1.error")).content().contains("No such MTU");
        assertThat(compareWithItself().expect(0).out())
                .contains("3 runs of a sweep could not start");
        assertThat(sweep("--vary mtu=2 127.0.0.1").expect(1).err()).contains("No combination ran");
    }

    @Test
    void damageCostsTheRankAndIsStillExitThreeAfterAResume() {
        passes("1024", 99);
        play("1024.once", 3, "Error: 3 messages were corrupt.", Samples.damaged());
        passes("4096", 25);
        for (int time = 0; time < 2; time++) {
            assertThat(sweep("--vary mtu=1024,4096 --repeat 2 127.0.0.1").expect(3).out())
                    .contains("DAMAGED  mtu=1024")
                    .doesNotContain("99.00");
        }
    }

    @Test
    void aPartialRunIsNoSampleAndIsRepeatedOnResume() {
        passes("4096", 25);
        play("4096.once", 0, "", sendBw(1).replace("\"partial\": false", "\"partial\": true"));
        assertThat(sweep("--vary mtu=4096 --repeat 2 127.0.0.1").expect(1).out())
                .contains("Broke off")
                .containsPattern("mtu=4096 +1 +25.00");
        assertThat(compareWithItself().expect(1).err())
                .contains("run-1.error records a run that failed");
        assertThat(sweep("--vary mtu=4096 --repeat 2 127.0.0.1").expect(0).out())
                .containsPattern("mtu=4096 +2 +25.00")
                .contains("Earlier  mtu=4096");
        assertThat(compareWithItself().expect(0).out())
                .contains("1 run of a sweep failed, and passed when repeated");
    }

    @Test
    void aCrashIsNoRefusal() {
        passes("4096", 25);
        play("1024", 134, "Aborted", "");
        assertThat(sweep("--vary mtu=1024,4096 --repeat 1 127.0.0.1").expect(1).out())
                .contains("Broke off  mtu=1024: Aborted (exit 134)");
    }

    @ParameterizedTest
    @CsvSource({"STALL, SETUP", "INTERNAL, SETUP", "PEER_LOST, AGREEMENT", "DEVICE, MEASUREMENT"})
    void aStallOrABugIsNoRefusal(Kind kind, Phase phase) {
        passes("4096", 25);
        fails("1024", 1, kind, phase, "The MTU is not supported.");
        assertThat(sweep("--vary mtu=1024,4096 --repeat 1 127.0.0.1").expect(1).out())
                .contains("Broke off  mtu=1024");
    }

    @Test
    void withNothingToVaryItRepeatsTheOneCommand() {
        passes("4096", 25);
        assertThat(sweep("-m 4096 --repeat 2 --loopback").expect(0).out())
                .containsPattern("1 +as given +2 +25.00");
        assertThat(out.resolve("run-2.json")).exists();
        assertThat(sweep("-m 4096 --repeat 2 --loopback").expect(0).err())
                .contains("2 of 2 runs are saved");
        assertThat(sweep("--vary mtu=4096 --loopback").expect(2).err()).contains("varying nothing");
    }

    @Test
    void whatASweepDidNotGetToStaysOnRecordWhenAnotherValueIsAdded() {
        passes("1024", 20);
        passes("4096", 25);
        fails("2048", 1, Kind.UNREACHABLE, null, "Gone.");
        sweep("--vary mtu=1024,2048 --repeat 1 127.0.0.1").expect(1);
        sweep("--vary mtu=4096 --repeat 1 127.0.0.1").expect(0);
        assertThat(compareWithItself().expect(1).err())
                .contains("plans 3 runs, and the folder lacks 1");

        passes("2048", 22);
        sweep("--vary mtu=1024,2048 --repeat 1 127.0.0.1").expect(0);
        compareWithItself().expect(0);
    }

    @Test
    void damageThatLeftNoResultIsNotRunAgain() throws IOException {
        passes("4096", 25);
        fails("4096.once", 3, Kind.DAMAGE, Phase.WARMUP, "A message was corrupt.");
        sweep("--vary mtu=4096 --repeat 1 127.0.0.1").expect(3);
        sweep("--vary mtu=4096 --repeat 1 127.0.0.1").expect(3);
        assertThat(mtusRun()).hasSize(1);
    }

    @Test
    void optionsJoinedByPlusStepTogether() throws IOException {
        passes("4096", 25);
        sweep("--vary d+remote-ib-dev=a,b+c -m 4096 --repeat 1 --loopback").expect(0);
        assertThat(log("client"))
                .satisfiesExactly(
                        line -> assertThat(line).contains("--ib-dev=a", "--remote-ib-dev=a"),
                        line -> assertThat(line).contains("--ib-dev=b", "--remote-ib-dev=c"));
        assertThat(out.resolve("ib-dev=b,remote-ib-dev=c/run-1.json")).exists();
    }

    @Test
    void waitsForABusyServer() {
        passes("4096", 25);
        fails("4096.once", 1, Kind.BUSY, null, "Not now.");
        assertThat(sweep("--vary mtu=4096 --repeat 1 127.0.0.1").expect(0).err())
                .contains("Trying again");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    --vary mtu --loopback                         | not an option and its values
                    --vary mtu=1,,2 --loopback                    | not an option and its values
                    --vary mut=1,2 --loopback                     | has no option 'mut'
                    --vary mtu=1,1 --loopback                     | names a value twice
                    --vary inline-size=1 --vary I=2 --loopback    | names inline_size twice
                    --vary d+ib-dev=a --loopback                  | names ib-dev twice
                    --vary d+m=a+1+2 --loopback                   | is not a value for ib-dev+mtu
                    --vary d+m=a+ --loopback                      | is not a value for ib-dev+mtu
                    --vary d,m=a,b --loopback                     | ib-dev+remote-ib-dev
                    --vary b=yes,no --loopback                    | is a switch
                    --vary mtu=1,2 -m 3 --loopback                | both fixed and varied
                    --vary mtu=1,2 --json x --loopback            | cannot pass on --json
                    --vary mtu=1,2 --nonsense --loopback          | --nonsense
                    --vary mtu=1,2                                | either a host or --loopback
                    --vary mtu=1,2 127.0.0.1 --loopback           | either a host or --loopback
                    --vary mtu=1,2 --repeat 0 --loopback          | out of range
                    --vary mtu=1,2 --metric p99 --loopback        | choose from bandwidth, peak, rate
                    """)
    void badUsageIsRefusedBeforeAnyRun(String line, String cause) {
        assertThat(sweep(line).expect(2).err()).contains(cause);
        assertThat(out).isEmptyDirectory();
    }
}
