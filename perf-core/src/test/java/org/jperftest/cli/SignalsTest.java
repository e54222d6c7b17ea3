package org.jperftest.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.spec.TestKind.WRITE_BW;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.result.Measurement;
import org.jperftest.result.TestResult;
import org.jperftest.spec.TestKind;
import org.jperftest.testing.Ports;
import org.jperftest.testing.Spawned;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real signals to an end in a process of its own. */
class SignalsTest {
    private static final String ENDLESS = " -s 64 -D 1000 -f 0 ";

    @TempDir Path folder;
    private final String port = "-p " + Ports.free();

    @ParameterizedTest
    @CsvSource({"SEND_BW,true", "READ_LAT,false"})
    void ctrlCOnEitherEndLeavesAPartialResultOnBoth(TestKind kind, boolean toClient)
            throws Exception {
        Path spawnedFile = folder.resolve("spawned.json");
        Path otherFile = folder.resolve("other.json");
        var other = Tool.start(kind, end(!toClient) + "--json " + otherFile);
        try (Spawned spawned = spawn(kind, end(toClient) + "--json " + spawnedFile)) {
            spawned.await("remote address");
            spawned.interrupt();
            assertThat(spawned.outcome().expect(1).err()).contains("The run was interrupted");
        }
        assertThat(other.join().expect(1).err()).contains("The run was interrupted");
        for (TestResult result : List.of(Tool.read(spawnedFile), Tool.read(otherFile))) {
            assertThat(List.of(result.partial(), result.passed())).containsExactly(true, false);
        }
        assertThat(Tool.read(spawnedFile).results())
                .map(Measurement::validation)
                .isEqualTo(
                        Tool.read(otherFile).results().stream()
                                .map(Measurement::validation)
                                .toList());
    }

    @Test
    void ctrlCIsHowAnInfiniteRunPasses() throws Exception {
        Path file = folder.resolve("result.json");
        try (Spawned both =
                spawn(WRITE_BW, "--loopback -s 4321 --run_infinitely -D 0.05 --json " + file)) {
            both.await("\n 4321 ");
            both.interrupt();
            assertThat(Tool.rows(both.outcome().expect(0)))
                    .isNotEmpty()
                    .hasSameSizeAs(Tool.read(file).results());
        }
    }

    @Test
    void ctrlCFacingAFrozenPeerStillWritesTheResult() throws Exception {
        Path file = folder.resolve("result.json");
        try (Spawned server = spawn(WRITE_BW, end(false));
                Spawned client = spawn(WRITE_BW, end(true) + "--json " + file)) {
            client.await("#bytes");
            server.signal("STOP");
            client.interrupt();
            assertThat(client.outcome().expect(1).err())
                    .contains("The peer has been silent", "Phase: ");
        }
        assertThat(Tool.read(file).partial()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"SEND_LAT,KILL", "SEND_BW,STOP"})
    void theSurvivorOfAKilledOrStoppedPeerEndsAndNoFileStays(TestKind kind, String signal)
            throws Exception {
        List<String> before = sharedFiles();
        try (Spawned server = spawn(kind, end(false))) {
            server.await("Waiting for client");
            var client = Tool.start(kind, end(true) + (signal.equals("STOP") ? "--timeout 3" : ""));
            server.await("#bytes");
            server.signal(signal);
            assertThat(client.join().expect(1).err())
                    .contains("Phase: ")
                    .doesNotContain("Internal error");
        }
        // Looking twice leaves out those that another build is just creating.
        assertThat(sharedFiles()).filteredOn(sharedFiles()::contains).isSubsetOf(before);
    }

    private static List<String> sharedFiles() {
        return List.of(
                Path.of("/dev/shm").toFile().list((_, name) -> name.startsWith("jperftest")));
    }

    private String end(boolean client) {
        return port + (client ? " 127.0.0.1" + ENDLESS : " --bind 127.0.0.1 ");
    }

    private Spawned spawn(TestKind kind, String flags) throws IOException {
        return new Spawned(folder, Tool.class, kind + " " + Tool.QUICK + flags);
    }
}
