package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.report.Json;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("simnic")
class FirstRunTest {
    @Test
    void twoEndsWriteTheRatiosAndBothInventories(@TempDir Path folder) throws IOException {
        int port = Ports.free();
        try (var server =
                Program.jperftest("first-run", "--bind", Lab.address(), "-p", port)
                        .start()
                        .awaitListening(port)) {
            Outcome client =
                    Program.jperftest(
                                    "first-run",
                                    "-p",
                                    port,
                                    "--seconds",
                                    1,
                                    "--tools",
                                    "write-bw,read-lat",
                                    Lab.address())
                            .in(folder)
                            .run()
                            .expect(0);
            assertThat(server.await().expect(0).out()).isEqualTo(client.out()).contains("ratio");
            assertThat(client.out()).containsPattern("read-lat .* every byte compared");
            assertThat(client.err())
                    .contains(
                            "Validation passed in 2 of 2 tools",
                            "Stock's runs checked no order and no bytes");
        }
        JsonNode file = Json.mapper().readTree(folder.resolve("first-run.json").toFile());
        assertThat(file.at("/complete").asBoolean()).isTrue();
        assertThat(file.at("/server/devices").asText()).contains("simnic0");
        assertThat(file.at("/client/host/adapter/name").asText()).isEqualTo("simnic0");
        assertThat(file.findValuesAsText("bytesCheckedPercent")).endsWith("100.0", "0.0");
        assertThat(file.at("/tests"))
                .hasSize(2)
                .allSatisfy(
                        test ->
                                assertThat(test.at("/ratio").asDouble())
                                        .isPositive()
                                        .isEqualTo(
                                                test.at("/jperftest/figure").asDouble()
                                                        / test.at("/stock/figure").asDouble()));
    }

    @Test
    void aKilledRunLeavesNoProcessBehind(@TempDir Path folder) {
        try (var run =
                Program.jperftest("first-run", "--loopback", "--tools", "write-bw", "--seconds", 1)
                        .in(folder)
                        .start()) {
            ProcessHandle parent = ProcessHandle.of(run.pid()).orElseThrow();
            run.awaitThat(
                    "stock's server", () -> parent.children().anyMatch(FirstRunTest::isStock));
            // Frozen, it starts no client that would end the server.
            run.signal("STOP");
            List<ProcessHandle> children = parent.children().toList();
            try {
                run.signal("KILL");
                // An orphan that nobody reaps stays "alive", but has no command.
                Lab.await(
                        "the children's end",
                        () ->
                                children.stream()
                                        .allMatch(child -> child.info().command().isEmpty()));
            } finally {
                children.forEach(ProcessHandle::destroyForcibly);
            }
        }
    }

    private static boolean isStock(ProcessHandle process) {
        return process.info().command().orElse("").endsWith("/ib_write_bw");
    }

    @ParameterizedTest
    @ValueSource(strings = {"drop", "duplicate", "stale", "corrupt"})
    void damageIsItsVerdictAndInItsFile(String fault, @TempDir Path folder) throws IOException {
        Outcome run =
                Program.jperftest("first-run", "--loopback", "--seconds", 1, "--tools", "send-bw")
                        .env("SIMNIC_FAULT", fault + ":50")
                        .env("PATH", folder)
                        .in(folder)
                        .run()
                        .expect(3);
        assertThat(run.err()).endsWith("Validation FAILED in send-bw.\n");
        assertThat(Files.readString(folder.resolve("first-run.json")))
                .contains("Validation FAILED")
                .doesNotContain("\"ratio\"");
    }
}
