package org.jperftest.lab.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.jperftest.result.Problem;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Damage that was seen is never lost, none is reported where there was none, and nothing passes
 * that should not.
 */
@Tag("simnic")
class VerdictsTest {
    private static final String CORRUPTING = "--validate full -s 4096 -D 100 -f 0";

    private final Overlap cases = new Overlap(3);

    @TestFactory
    List<DynamicTest> damageOutlastsABreakOff() {
        breakOff("send-bw", CORRUPTING, "KILL");
        breakOff("write-bw", CORRUPTING, "STOP");
        breakOff("read-bw", CORRUPTING, "KILL");
        breakOff("send-bw", CORRUPTING + " --recv-delay 20000000", "TERM");
        cases.add(
                "send-lat on UD: damage, and then a loss",
                () -> {
                    End server =
                            End.process("send-lat", "--timeout 4").env("SIMNIC_FAULT", "drop:50");
                    End client =
                            End.process("send-lat", "-c UD -s 1000 --validate full --timeout 4")
                                    .env("SIMNIC_FAULT", "corrupt:10");
                    for (Ended end : Pair.run(server, client).expect(3).both()) {
                        assertThat(Counts.of(end.measurement().validation()))
                                .as("%s", end)
                                .isEqualTo(new Counts(99, 1, 0, 0, 5));
                    }
                });
        return cases.tests();
    }

    private void breakOff(String tool, String flags, String signal) {
        cases.add(
                String.join(" ", tool, flags, signal),
                () -> {
                    Injected injected = Injected.create();
                    End client =
                            injected.watching(End.process(tool, flags))
                                    .env("SIMNIC_FAULT", "corrupt:10")
                                    .env("SIMNIC_GBPS", 0.5);
                    int port = Ports.free();
                    try (Running serving =
                                    End.ours(tool, signal.equals("STOP") ? "--timeout 5" : "")
                                            .serve(port);
                            Running calling = client.connect(port)) {
                        injected.awaitMessages(100, calling);
                        calling.signal(signal);
                        for (Ended end :
                                signal.equals("TERM")
                                        ? List.of(serving.await(), calling.await())
                                        : List.of(serving.await())) {
                            end.expect(3).explains("Validation FAILED", "message 10 was damaged");
                            assertThat(end.rows()).hasSize(1);
                            assertThat(end.result().problem().kind())
                                    .isEqualTo(Problem.Kind.DAMAGE);
                            assertThat(end.measurement().validation().corrupt())
                                    .isBetween(1L, injected.faults());
                        }
                    }
                });
    }

    @TestFactory
    List<DynamicTest> aSoundLinkIsNotBlamed() {
        for (String tool : List.of("send-lat", "write-lat")) {
            cases.add(
                    tool + " stalls",
                    () -> {
                        Ended end =
                                End.process(tool, "-n 60 --timeout 2")
                                        .env("SIMNIC_SPIKE", "50:6000000000")
                                        .loopback()
                                        .expect(1);
                        assertThat(end.err()).doesNotContain("FAILED");
                    });
        }
        cases.add(
                "write-lat is suspended and resumed",
                () -> {
                    Injected injected = Injected.create();
                    int port = Ports.free();
                    try (Running serving = End.ours("write-lat", "--timeout 2").serve(port);
                            Running calling =
                                    injected.watching(
                                                    End.process(
                                                            "write-lat", "-D 100 -f 0 --timeout 2"))
                                            .connect(port)) {
                        injected.awaitMessages(10, calling);
                        calling.signal("STOP");
                        serving.await().expect(1);
                        calling.signal("CONT").await().expect(1);
                    }
                });
        cases.add(
                "one UD queue pair gets nothing",
                () -> {
                    Ended end =
                            faulty("send-bw", "-c UD -s 1000 -q 2 -t 1 -n 100", "drop:2")
                                    .expect(0)
                                    .client();
                    assertThat(Counts.of(end.measurement().validation()))
                            .isEqualTo(new Counts(100, 100, 0, 0, 0));
                    assertThat(end.err())
                            .contains("\nLost 50.0% of the messages")
                            .doesNotContain("Validation passed");
                });
        cases.add(
                "a UC write loses some of its SGEs",
                () -> {
                    Counts counts =
                            Counts.of(
                                    faulty(
                                                    "write-bw",
                                                    "-c UC -s 1000 --sge 9 --validate full -n 500",
                                                    "drop:7")
                                            .expect(0)
                                            .client()
                                            .measurement()
                                            .validation());
                    assertThat(counts.lost()).isPositive();
                    assertThat(counts.corrupt()).isZero();
                });
        return cases.tests();
    }

    @TestFactory
    List<DynamicTest> nothingPassesThatShouldNot() {
        cases.add(
                "the last answer comes twice",
                () -> {
                    Ended end =
                            End.process("send-lat", "-s 1000 -n 100")
                                    .env("SIMNIC_FAULT", "duplicate:200")
                                    .loopback()
                                    .expect(3);
                    assertThat(Counts.of(end.measurement().validation()))
                            .isEqualTo(new Counts(201, 0, 1, 0, 0));
                });
        cases.add(
                "no UD queue pair gets anything",
                () -> faulty("send-bw", "-c UD -s 1000 -q 2 -n 100", "drop:1").expect(3));
        cases.add(
                "a UC write is damaged in one of its SGEs",
                () ->
                        faulty(
                                        "write-bw",
                                        "-c UC -s 1000 --sge 9 --validate full -n 500",
                                        "corrupt:7")
                                .expect(3));
        cases.add(
                "one period of an endless run is slow",
                () -> {
                    End client =
                            End.process("write-bw", "--run_infinitely -D 0.3 --report_gbits -w 0.1")
                                    .env("SIMNIC_GBPS", 0.25)
                                    .env("SIMNIC_SPIKE", "700:2000000000");
                    int port = Ports.free();
                    try (Running serving = End.ours("write-bw", "").serve(port);
                            Running calling = client.connect(port)) {
                        calling.awaitRows(5)
                                .signal("TERM")
                                .await()
                                .expect(4)
                                .explains("The worst period's average");
                        serving.await().expect(4);
                    }
                });
        for (String flags : List.of("-a -n 100", "-a -n 20 -q 4 --threads 2")) {
            cases.add(
                    "no peak exceeds the link: " + flags,
                    () -> {
                        Pair pair =
                                Pair.run(
                                                End.ours("write-bw", ""),
                                                End.process(
                                                                "write-bw",
                                                                flags + " --pool-memory 64M")
                                                        .env("SIMNIC_GBPS", 10))
                                        .expect(0);
                        assertThat(pair.client().result().results())
                                .hasSize(23)
                                .allSatisfy(
                                        row ->
                                                assertThat(row.bandwidth().peakGigabitsPerSecond())
                                                        .isLessThanOrEqualTo(10.001));
                    });
        }
        return cases.tests();
    }

    private static Pair faulty(String tool, String flags, String fault) {
        return Pair.run(End.ours(tool, ""), End.process(tool, flags).env("SIMNIC_FAULT", fault));
    }
}
