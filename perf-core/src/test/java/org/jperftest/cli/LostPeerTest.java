package org.jperftest.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.jperftest.spec.TestKind;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The peer goes or freezes at the messages of a whole run, and so in each of its phases. */
class LostPeerTest {
    /** After the order to end, an end may already have its verdict. */
    private static final int CLOSINGS = 2;

    private static final Set<String> PHASES =
            Set.of(
                    "the greeting",
                    "the agreement on the test",
                    "the set-up",
                    "the warm-up",
                    "the connection of the queue pairs",
                    "the preparation of the pools",
                    "an unmeasured run",
                    "the measurement",
                    "the report",
                    "the verdict");

    @ParameterizedTest
    @EnumSource
    void aCutAnywhereEndsBothAndEachNamesItsPhase(TestKind kind) throws IOException {
        var phases = new HashSet<String>();
        for (int message : faultyMessages(kind, 1)) {
            phases.addAll(phases(kind, Relay.Fault.CUT, message));
        }
        assertThat(PHASES).containsAll(phases);
        assertThat(phases)
                .contains(
                        "the greeting",
                        "the set-up",
                        "the warm-up",
                        "the connection of the queue pairs",
                        "the preparation of the pools",
                        "the measurement",
                        "the verdict");
    }

    /** All at once, since each waits out its timeout. */
    @Test
    void aFreezeAnywhereEndsBothAndEachNamesItsPhase() throws Exception {
        var runs = new ArrayList<Callable<List<String>>>();
        for (TestKind kind : TestKind.values()) {
            for (int message : faultyMessages(kind, 4)) {
                runs.add(() -> phases(kind, Relay.Fault.FREEZE, message));
            }
        }
        var phases = new HashSet<String>();
        try (var threads = Executors.newFixedThreadPool(16)) {
            for (Future<List<String>> run : threads.invokeAll(runs)) {
                phases.addAll(run.get());
            }
        }
        assertThat(PHASES).containsAll(phases);
        assertThat(phases).contains("the greeting");
    }

    @Test
    void aWrongOrMissingValueInAnyOfThePeersMessagesIsNoInternalError() throws IOException {
        Relayed whole = Relayed.start(TestKind.SEND_BW, "", Relay.Fault.SPOIL, Integer.MAX_VALUE);
        whole.run().expect(0);
        for (int field = 0; field < whole.relay().fields(); field += 3) {
            for (Outcome end :
                    Relayed.start(TestKind.SEND_BW, "", Relay.Fault.SPOIL, field).run().both()) {
                assertThat(end.err()).as("value %d", field).doesNotContain("Internal error");
            }
        }
    }

    /**
     * Every {@code stride}-th message, from a start that differs from tool to tool. Message 0 is
     * the client's greeting, without which the server has no peer to lose.
     */
    private static List<Integer> faultyMessages(TestKind kind, int stride) throws IOException {
        Relayed whole = Relayed.start(kind, "", Relay.Fault.FREEZE, Integer.MAX_VALUE);
        whole.run().expect(0);
        int first = 1 + List.of(TestKind.values()).indexOf(kind) % stride;
        return IntStream.iterate(
                        first, at -> at < whole.relay().messages() - CLOSINGS, at -> at + stride)
                .boxed()
                .toList();
    }

    private static List<String> phases(TestKind kind, Relay.Fault fault, int message)
            throws IOException {
        String flags = fault == Relay.Fault.FREEZE ? "--timeout 1" : "";
        var phases = new ArrayList<String>();
        for (Outcome end : Relayed.start(kind, flags, fault, message).run().both()) {
            assertThat(end.err())
                    .as("%s at message %d", kind, message)
                    .containsPattern("Error: .*\nFix: .*\nPhase: .*\n$")
                    .doesNotContain("Internal error", "Validation FAILED");
            phases.add(end.expect(1).err().replaceAll("(?s).*Phase: ", "").trim());
        }
        return phases;
    }

    /** A server behind a relay. */
    private record Relayed(
            TestKind kind, String flags, CompletableFuture<Outcome> server, Relay relay) {
        /** One at a time, or two could take the same free port. */
        static synchronized Relayed start(
                TestKind kind, String flags, Relay.Fault fault, int message) throws IOException {
            int port = Ports.free();
            var server = Tool.start(kind, flags + " --bind 127.0.0.1 -p " + port);
            return new Relayed(kind, flags, server, new Relay(port, fault, message));
        }

        Tool.Ends run() {
            try (relay) {
                return new Tool.Ends(
                        Tool.run(kind, flags + " -s 8 -n 3 127.0.0.1 -p " + relay.port()),
                        server.join());
            }
        }
    }
}
