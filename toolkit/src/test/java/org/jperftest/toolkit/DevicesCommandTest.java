package org.jperftest.toolkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.verbs.PortInfo.State.ACTIVE;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.host.PcieSlot;
import org.jperftest.report.Json;
import org.jperftest.testing.Adapters;
import org.jperftest.testing.Outcome;
import org.jperftest.toolkit.DeviceSurvey.Choice;
import org.jperftest.toolkit.DeviceSurvey.DeviceFacts;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DevicesCommandTest {
    @Test
    void listsAnAdapterAndMarksTheChosenGid() {
        var link = new PcieSlot.Link(16, 16);
        var device =
                DeviceFacts.of(
                        Adapters.adapter("mlx5_0"),
                        List.of(Adapters.roce("mlx5_0", 1, ACTIVE, Adapters.MLX5_GIDS)),
                        new PcieSlot(link, null, link, 1),
                        List.of(),
                        InetAddress.ofLiteral("198.51.100.1"));
        var choice = new Choice("mlx5_0", 1, 11);
        var text = new StringWriter();
        new DeviceListing(new PrintWriter(text))
                .print(
                        new DeviceSurvey(
                                1,
                                "left",
                                8L << 20,
                                List.of(device),
                                List.of(),
                                choice,
                                List.of()));

        assertThat(text.toString())
                .contains(
                        "Host left, memlock 8192 KiB",
                        "Firmware   22.36.1010",
                        "PCIe link  16.0 GT/s x16",
                        "NUMA node  1",
                        "max_sge 30",
                        "max_mr_size unlimited",
                        "ACTIVE, Ethernet, 100 Gb/s, MTU 4096 of 4096",
                        "A run would use -d mlx5_0 -i 1 -x 11")
                .containsOnlyOnce("<- chosen")
                .containsPattern("GID 11 +RoCE v2 +198.51.100.1 +eth2 +<- chosen");
    }

    @Test
    void warnsOfASoftwareDeviceOnStderr() {
        Outcome outcome = devices("-d", "shm0").expect(0);
        assertThat(outcome.out()).contains("shm0 (software)").doesNotContain("Warning");
        assertThat(outcome.err()).contains("Warning: shm0 is a software device");
    }

    @Test
    void printsJsonOrWritesItBesideTheList(@TempDir Path folder) throws IOException {
        JsonNode printed = Json.mapper().readTree(devices("-d", "shm0", "--json").expect(0).out());
        assertThat(printed.at("/devices/0/software").asBoolean()).isTrue();
        assertThat(printed.at("/devices/0/ports/0/state").asText()).isEqualTo("ACTIVE");
        assertThat(printed.at("/choice/device").asText()).isEqualTo("shm0");
        assertThat(printed.at("/warnings/0").asText()).contains("software device");

        Path file = folder.resolve("devices.json");
        assertThat(devices("-d", "shm0", "--json", file.toString()).expect(0).out())
                .startsWith("Host ");
        assertThat(Json.mapper().readTree(file.toFile()).at("/choice"))
                .isEqualTo(printed.at("/choice"));
    }

    @Test
    void refusesBadInput(@TempDir Path folder) {
        assertThat(devices("-d", "nonesuch").expect(1).err()).contains("Fix: ");
        assertThat(devices("--address", "left").expect(2).err()).contains("not an IP address");
        assertThat(devices("--json", folder.toString()).expect(2).err()).contains("folder");
    }

    private static Outcome devices(String... args) {
        return Outcome.of(new DevicesCommand(), args);
    }
}
