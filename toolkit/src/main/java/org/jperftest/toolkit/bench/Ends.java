package org.jperftest.toolkit.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jperftest.host.HostSurvey;
import org.jperftest.host.PortChoice;
import org.jperftest.report.Json;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;

/**
 * The {@code local} and {@code remote} host of a suite, as a result file describes them, for each
 * local device. Only a fork meets the peer, so each adds a line to a file.
 */
final class Ends {
    /** The environment variable that names that file to the benchmarks' OwnFigures. */
    static final String FILE_VARIABLE = "JPERFTEST_BENCH_HOSTS";

    // Results get published, so only these are kept: no name and no address.
    private static final List<String> OF_A_HOST =
            List.of("kernel", "jvm", "cpu", "cores", "memlockBytes", "adapter");
    private static final List<String> OF_AN_ADAPTER =
            List.of(
                    "name software vendorId partId firmware port linkLayer portGigabitsPerSecond mtu gidType pcieLink numaNode"
                            .split(" "));

    private final Map<String, ObjectNode> byDevice = new HashMap<>();

    Ends(Path file) throws IOException {
        for (String line : Files.readAllLines(file)) {
            JsonNode ends = Json.mapper().readTree(line);
            byDevice.putIfAbsent(ends.at("/local/adapter/name").asText(), published(ends));
        }
    }

    /** Without a remote host if no fork on this device met one that describes itself. */
    ObjectNode on(String device) {
        return byDevice.computeIfAbsent(device, Ends::survey).deepCopy();
    }

    /** Those that took part in this benchmark. */
    ObjectNode of(JsonNode benchmark) {
        JsonNode parameters = benchmark.path("params");
        ObjectNode ends = on(parameters.path("device").asText(Devices.SHARED_MEMORY));
        if (!parameters.has("host")) {
            ends.remove("remote");
        }
        if (!parameters.has("device")) {
            ends.withObjectProperty("local").remove("adapter");
        }
        return ends;
    }

    private static ObjectNode survey(String deviceName) {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        var wishes = new PortChoice.Wishes(deviceName, null, null, false);
        int port = PortChoice.choose(wishes, loopback, loopback).port();
        try (Device device = Devices.open(deviceName)) {
            return published(
                    Json.mapper()
                            .valueToTree(Map.of("local", HostSurvey.describe(device, port, null))));
        }
    }

    private static ObjectNode published(JsonNode ends) {
        for (JsonNode host : ends) {
            ((ObjectNode) host)
                    .retain(OF_A_HOST)
                    .withObjectProperty("adapter")
                    .retain(OF_AN_ADAPTER);
        }
        return (ObjectNode) ends;
    }
}
