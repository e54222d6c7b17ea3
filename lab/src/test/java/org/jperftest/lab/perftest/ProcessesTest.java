package org.jperftest.lab.perftest;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.result.TestResult;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The tools as users start them, and what signals do to them. */
class ProcessesTest {
    private static final List<String> JARS = List.of("send-bw", "write-bw", "read-lat");

    private final Overlap cases = new Overlap(Lab.inGuest() ? 2 : 4);

    @TestFactory
    @Tag("simnic")
    List<DynamicTest> eachJarRunsAsTwoProcesses() {
        for (String tool : JARS) {
            cases.add(tool + " on simnic0", () -> runJars(tool, 10000, "simnic0", same -> same));
            cases.add(
                    tool + " on shm0", () -> runJars(tool, 10000, "shm0", Program::withoutSimnic));
        }
        return cases.tests();
    }

    @TestFactory
    @Tag("rxe")
    List<DynamicTest> eachJarRunsUnderTheUsualMemlockLimit() {
        cases.add("send-bw", () -> runUnprivileged("send-bw", "-n 1000", 1000));
        cases.add("write-bw -q 4", () -> runUnprivileged("write-bw", "-q 4 -n 128", 512));
        cases.add("read-lat", () -> runJars("read-lat", 100, "rxe0", Program::unprivileged));
        cases.add(
                "send-bw -q 4 --loopback",
                () -> {
                    End both = End.jar("send-bw", "-q 4 -n 64").with(Program::unprivileged);
                    assertShrunk(both.loopback().expect(0));
                });
        return cases.tests();
    }

    @TestFactory
    @Tag("simnic")
    List<DynamicTest> aLostPeerEndsTheRunOnSimnic() {
        for (String signal : List.of("STOP", "KILL")) {
            lose(End.process("send-bw", ""), signal);
            lose(End.process("write-bw", "--reversed"), signal);
            lose(End.process("read-lat", ""), signal);
        }
        loseStock();
        return cases.tests();
    }

    /** Soft-RoCE retries for ever, so only the side channel and the timeouts can end these. */
    @TestFactory
    @Tag("rxe")
    List<DynamicTest> aLostPeerEndsTheRunOnSoftRoce() {
        lose(End.process("write-bw", ""), "KILL");
        lose(End.process("send-bw", "-R"), "STOP");
        loseStock();
        return cases.tests();
    }

    @TestFactory
    @Tag("simnic")
    @Tag("rxe")
    List<DynamicTest> anEndlessRunPassesWhenItIsInterrupted() {
        cases.add(
                "write-bw",
                () -> {
                    int port = Ports.free();
                    End endless = End.process("write-bw", "--run_infinitely -D 0.2 -s 512 -t 8");
                    try (Running server = End.ours("write-bw", "").serve(port);
                            Running client = endless.connect(port)) {
                        client.awaitRows(2).signal("INT");
                        Pair pair = new Pair(server.await(), client.await()).expect(0);
                        assertThat(pair.validations()).hasSizeGreaterThan(1);
                    }
                });
        return cases.tests();
    }

    private static void runJars(
            String tool, int messages, String device, UnaryOperator<Program> how) {
        Pair pair =
                Pair.run(
                        End.jar(tool, "--server").with(how),
                        End.jar(tool, "-s 4096 -n " + messages).with(how));
        for (Ended end : pair.checked(messages).both()) {
            assertThat(end.result().device()).isEqualTo(new TestResult.DeviceUsed(device, true));
        }
        assertThat(pair.client().rows()).hasSize(1);
    }

    private static void runUnprivileged(String tool, String flags, int checked) {
        Pair pair =
                Pair.run(
                        End.jar(tool, "--server").with(Program::unprivileged),
                        End.jar(tool, flags).with(Program::unprivileged));
        pair.checked(checked).both().forEach(ProcessesTest::assertShrunk);
    }

    private static void assertShrunk(Ended end) {
        assertThat(requireNonNull(end.result().local()).memlockBytes()).isEqualTo(8 << 20);
        assertThat(requireNonNull(end.measurement().depths()).shrunk()).isTrue();
        assertThat(end.err()).contains("the pools hold fewer slots");
    }

    private void loseStock() {
        lose(End.stock("send-bw", "-D 600 -s 512"), "STOP");
        lose(End.stock("send-bw", "-D 600 -s 512 --reversed"), "KILL");
        // Its device goes on answering, so only the last handshake can miss it.
        lose(End.stock("read-lat", "-D 4"), "STOP");
    }

    /** The victim is the server, so that its start does not count against the timeout. */
    private void lose(End victim, String signal) {
        String flags =
                victim.flags()
                        + (victim.stock() ? "" : " -D 600 -f 0 -s 512")
                        + (signal.equals("STOP") ? " --timeout 10" : "");
        cases.add(
                String.join(" ", signal, victim.stock() ? "stock" : "our", victim.tool()),
                () -> {
                    int port = Ports.free();
                    try (Running server = victim.serve(port);
                            Running client = End.ours(victim.tool(), flags).connect(port)) {
                        client.awaitOutput("#bytes");
                        server.signal(signal);
                        Ended survivor = client.await().expect(1).explains("Phase: ");
                        assertThat(survivor.result().passed()).isFalse();
                        assertThat(survivor.result().partial()).isTrue();
                    }
                });
    }
}
