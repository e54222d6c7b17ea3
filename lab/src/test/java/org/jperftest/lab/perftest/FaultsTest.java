package org.jperftest.lab.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checkers against every fault that simnic can inject. */
@Tag("simnic")
class FaultsTest {
    private static final String FULL = " --validate full";

    /** A ping-pong learns of a loss only from the timeout. */
    private static final String IMPATIENT = " --timeout 4";

    private final Overlap cases = new Overlap(3);

    /** Every hundredth of a thousand messages is harmed, and so the last. */
    @TestFactory
    List<DynamicTest> areCountedExactly() {
        var corrupt = new Counts(1000, 0, 0, 0, 10);
        for (String tool : List.of("send-bw", "write-bw")) {
            String each = tool.equals("write-bw") ? "--announce 1" : "";
            count(tool, each, "drop", new Counts(990, 10, 0, 0, 0), 3);
            count(tool, each, "duplicate", new Counts(1010, 0, 10, 0, 0), 3);
            count(tool, each, "stale", corrupt, 3);
            count(tool, each + FULL, "corrupt", corrupt, 3);
        }
        for (String tool : List.of("read-lat", "read-bw")) {
            count(tool, "", "stale", corrupt, 3);
            count(tool, FULL, "corrupt", corrupt, 3);
        }
        count("send-bw", "-c UD", "drop", new Counts(990, 10, 0, 0, 0), 0);
        count("send-bw", "-c UC" + FULL, "corrupt", corrupt, 3);
        return cases.tests();
    }

    @TestFactory
    List<DynamicTest> neverPassAndNeverHang() {
        // The last of a hundred is the only announcement; then all but the reminders are lost.
        damage("write-bw", "-n 100", "drop:100");
        damage("write-bw", "-n 40 -r 8", "drop:1");
        damage("write-bw", "-n 1000 -q 4 -b", "stale:100");

        damage("send-lat", "-n 100", "stale:50");
        damage("send-lat", "-n 100" + IMPATIENT, "drop:50");
        damage("write-lat", "-n 100" + FULL, "corrupt:50");
        damage("write-lat", "-n 100" + IMPATIENT, "stale:50");
        return cases.tests();
    }

    /** A ping-pong must not take a duplicate for its next message, or the ends fall out of step. */
    @ParameterizedTest
    @CsvSource({"client, 512", "server, 512", "server, 1"})
    void duplicatesNeitherStallAPingPongNorCountAsLoss(String faulty, int receives) {
        Pair pair =
                Pair.run(
                                duplicating(faulty.equals("server"), ""),
                                duplicating(
                                        faulty.equals("client"), "-s 1024 -n 1020 -r " + receives))
                        .expect(3)
                        .explains("0 lost, 20 duplicated");
        assertThat(pair.both()).noneMatch(end -> end.result().passed() || end.result().partial());
    }

    private static End duplicating(boolean faulty, String flags) {
        return faulty
                ? End.process("send-lat", flags).env("SIMNIC_FAULT", "duplicate:50")
                : End.ours("send-lat", flags);
    }

    /** One message is too few for the fault, so only the warm-up can meet it. */
    @TestFactory
    List<DynamicTest> countInTheWarmUp() {
        String warm = "-n 1 --warmup 20";
        damage("send-bw", warm, "drop:50");
        damage("write-bw", warm + FULL, "corrupt:50");
        damage("read-lat", warm, "stale:50");
        damage("send-lat", warm, "drop:50");
        return cases.tests();
    }

    /**
     * Two cores have none to spare, so the threads are asked for. A ring that holds the run leaves
     * no body out.
     */
    @TestFactory
    List<DynamicTest> threadsThatCompareBodiesCountEachFaultOnce() {
        String threads = "--compare-threads 2";
        for (String tool : List.of("send-bw", "write-bw")) {
            End harmed =
                    End.process(tool, "-s 1024 -n 1000 -r 1000").env("SIMNIC_FAULT", "corrupt:100");
            cases.add(
                    tool,
                    () ->
                            assertThat(
                                            Pair.run(End.ours(tool, threads), harmed)
                                                    .expect(3)
                                                    .validations()
                                                    .stream()
                                                    .map(Counts::of))
                                    .containsExactly(new Counts(1000, 0, 0, 0, 10)));
        }
        for (String tool : List.of("send-bw", "write-bw", "read-bw")) {
            cases.add(
                    tool + " is sound",
                    () ->
                            Pair.run(
                                            End.ours(tool, threads),
                                            End.ours(
                                                    tool,
                                                    threads + " -s 200,9000,65536 -n 20000 -q 2"))
                                    .checked(40_000));
        }
        return cases.tests();
    }

    /** A buffer that is stamped anew before its completion would arrive with the wrong stamp. */
    @TestFactory
    List<DynamicTest> buffersThatAreReadLateArriveWhole() {
        for (String tool : List.of("send-bw", "write-bw")) {
            // The short ones take their buffers in turn, and the long ones those freed last.
            End client = End.process(tool, "-s 1024,3000 -n 1000" + FULL).env("SIMNIC_LAZY", 1);
            cases.add(tool, () -> Pair.run(End.ours(tool, ""), client).checked(1000));
        }
        return cases.tests();
    }

    private void count(String tool, String flags, String fault, Counts expected, int exit) {
        cases.add(
                String.join(" ", tool, flags, fault),
                () -> {
                    Pair pair = run(tool, "-n 1000 " + flags, fault + ":100").expect(exit);
                    assertThat(pair.client().err()).contains("faults=10\n");
                    assertThat(pair.validations().stream().map(Counts::of))
                            .containsExactly(expected);
                    assertThat(pair.client().measurement().messages())
                            .as("messages that count toward the rate")
                            .isEqualTo(1000 - expected.lost() - expected.corrupt());
                    if (exit != 0) {
                        pair.explains(
                                "Validation FAILED", "The first: at 1024 bytes", "message 100 ");
                    }
                });
    }

    private void damage(String tool, String flags, String fault) {
        cases.add(
                String.join(" ", tool, flags, fault),
                () -> {
                    Pair pair = run(tool, flags, fault).expect(3).explains("lost");
                    assertThat(pair.both()).noneMatch(end -> end.result().passed());
                });
    }

    private static Pair run(String tool, String flags, String fault) {
        return Pair.run(
                End.ours(tool, flags.contains(IMPATIENT) ? IMPATIENT : ""),
                End.process(tool, "-s 1024 " + flags)
                        .env("SIMNIC_FAULT", fault)
                        .env("SIMNIC_STATS", 1));
    }
}
