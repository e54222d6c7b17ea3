package org.jperftest.lab.perftest;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.result.Direction;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a pass means for someone who gives no flag. */
class DefaultsTest {
    private static final String COVERAGE = "(every byte|[\\d.]+% of their bytes) compared";

    private final Overlap cases = new Overlap(3);

    /** Neither end has a flag, but for the port and the harness's result file. */
    @Tag("simnic")
    @TestFactory
    List<DynamicTest> noFaultPassesInAnyTool() {
        for (String tool : Pair.TOOLS) {
            for (String fault : List.of("drop", "duplicate", "stale", "corrupt")) {
                // A plain write or read that happens twice changes nothing.
                if (!fault.equals("duplicate") || !tool.matches("read-.*|write-lat")) {
                    cases.add(tool + " " + fault, () -> fails(tool, fault));
                }
            }
        }
        return cases.tests();
    }

    private static void fails(String tool, String fault) {
        End plain = new End(tool, "--timeout 10", false, args -> Program.jperftest(tool, args));
        Pair pair = Pair.run(plain, plain.env("SIMNIC_FAULT", fault + ":10:1")).expect(3);
        assertThat(pair.both())
                .allSatisfy(
                        end ->
                                assertThat(end.err())
                                        .containsPattern("Validation FAILED: .*" + COVERAGE));
    }

    /** The link is so slow that the ring outlasts any turn of the scheduler. */
    @Tag("simnic")
    @TestFactory
    List<DynamicTest> oneFlippedBitInTheMeasurementCountsOnce() {
        for (String tool : Pair.TOOLS) {
            if (!tool.startsWith("atomic")) {
                End client =
                        End.process(tool, "-s 64K -n 500")
                                .env("SIMNIC_GBPS", 0.25)
                                .env("SIMNIC_FAULT", "corrupt:300");
                cases.add(
                        tool,
                        () -> {
                            Pair pair = Pair.run(End.ours(tool, ""), client).expect(3);
                            pair.explains("1 corrupt", "message 300 was damaged");
                        });
            }
        }
        return cases.tests();
    }

    @Tag("simnic")
    @Tag("rxe")
    @Tag("siw")
    @ParameterizedTest
    @ValueSource(strings = {"send-bw", "write-bw", "read-bw"})
    void aDefaultRunSaysHowMuchItCompared(String tool) {
        String flags = Lab.isIwarp() ? "-R" : "";
        Pair pair = Pair.run(End.ours(tool, flags), End.ours(tool, flags)).expect(0);
        assertThat(pair.validations().getFirst().bytesCheckedPercent()).isPositive();
        assertThat(pair.client().measurement().seconds()).isGreaterThan(0.4);
        assertThat(pair.both())
                .allSatisfy(
                        end ->
                                assertThat(end.err())
                                        .containsPattern(
                                                "Validation passed: [\\d,]+ messages in order, "
                                                        + COVERAGE));
    }

    @Tag("simnic")
    @Test
    void facingStockTheCountIsStocksAndNothingIsCalledChecked() {
        Ended client =
                Pair.run(End.stock("send-bw", ""), End.ours("send-bw", "")).expect(0).client();
        assertThat(client.measurement().messages()).isEqualTo(1000);
        assertThat(client.err()).contains("stock peer", "no order and no bytes were checked");
    }

    @Tag("simnic")
    @ParameterizedTest
    @ValueSource(strings = {"send-bw", "write-lat", "read-bw"})
    void aPayloadOfTheUsersIsComparedToo(String tool, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("words"), "0xaaaaaaaa,0x55555555,0x1");
        String payload = " --payload_file_path " + file;
        boolean reads = tool.equals("read-bw");
        End server = End.ours(tool, reads ? payload : "");
        End client = End.process(tool, "-s 20000 -n 20" + (reads ? "" : payload));
        assertThat(Pair.run(server, client).expect(0).client().err()).contains("every byte");
        Pair.run(server, client.env("SIMNIC_FAULT", "corrupt:20")).expect(3).explains("1 corrupt");
    }

    /** The 20th request comes early in the first margin of -D, and the 40th after the row. */
    @Tag("simnic")
    @ParameterizedTest
    @CsvSource({"true, read-lat", "false, send-lat", "true, write-bw -t 1"})
    void aLimitSeesTheMargins(boolean onClient, String test) {
        String[] words = (test + " ").split(" ", 2);
        String limit = " --max latency=400ms";
        End client =
                End.process(words[0], words[1] + "-D 2.1 -f 1" + (onClient ? limit : ""))
                        .env("SIMNIC_LATENCY_NS", 10_000_000)
                        .env("SIMNIC_SPIKE", "20:1000000000");
        Pair.run(End.ours(words[0], onClient ? "" : limit), client)
                .expect(4)
                .explains("Missed --max latency=400ms", "with the margins of -D");
    }

    /** With credits behind the slow end's own data, the fast direction got 1.1 times the slow. */
    @Tag("simnic")
    @ParameterizedTest
    @ValueSource(strings = {"write-bw", "send-bw", "read-bw"})
    void aSlowDirectionDoesNotHoldTheOtherBack(String tool) {
        Pair pair =
                Pair.run(
                                End.process(tool, "").env("SIMNIC_GBPS", 0.1),
                                End.process(tool, "-b -D 1").env("SIMNIC_GBPS", 2))
                        .expect(0);
        List<Direction> directions = requireNonNull(pair.client().measurement().directions());
        assertThat(directions.getFirst().messages())
                .isGreaterThan(3 * directions.getLast().messages());
    }
}
