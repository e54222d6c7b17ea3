package org.jperftest.analysis.runs;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Names what a result file or {@code bench} recorded of its {@code local} and {@code remote}. */
final class HostFacts {
    private HostFacts() {}

    /** What may explain a change in the figures. */
    static Map<String, String> facts(JsonNode record) {
        var facts = new LinkedHashMap<String, String>();
        put(facts, "version", record.path("version"));
        put(facts, "tag", record.path("tag"));
        put(facts, "messages visible late in GPU memory", record.at("/validation/late"));
        eachEnd(record, (end, host) -> describe(facts, end, host));
        return facts;
    }

    /** What only identifies an end. */
    static Map<String, String> addresses(JsonNode record) {
        var addresses = new LinkedHashMap<String, String>();
        eachEnd(
                record,
                (end, host) -> {
                    put(addresses, end + "address", host.path("address"));
                    put(addresses, end + "GUID", host.at("/adapter/guid"));
                    put(addresses, end + "LID", host.at("/adapter/lid"));
                    put(addresses, end + "GID", host.at("/adapter/gid"));
                });
        return addresses;
    }

    static Map<String, Long> counters(JsonNode record) {
        var counters = new LinkedHashMap<String, Long>();
        eachEnd(
                record,
                (end, host) ->
                        host.path("counters")
                                .forEachEntry((name, by) -> counters.put(end + name, by.asLong())));
        return counters;
    }

    /** Null unless it is an ISO 8601 instant. */
    static @Nullable Instant date(String text) {
        try {
            return text.isEmpty() ? null : OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException e) {
            return null;
        }
    }

    static void put(Map<String, String> map, String name, JsonNode value) {
        if (!value.isMissingNode() && !value.isNull()) {
            map.put(name, value.isValueNode() ? value.asText() : value.toString());
        }
    }

    private static void eachEnd(JsonNode record, BiConsumer<String, JsonNode> action) {
        action.accept("", record.path("local"));
        action.accept("remote ", record.path("remote"));
    }

    private static void describe(Map<String, String> facts, String end, JsonNode host) {
        JsonNode adapter = host.path("adapter");
        if (!host.has("kernel") && !adapter.isObject()) {
            return;
        }
        if (adapter.has("vendorId")) {
            facts.put(
                    end + "adapter id",
                    "vendor 0x%04x part %d"
                            .formatted(
                                    adapter.path("vendorId").asInt(),
                                    adapter.path("partId").asInt()));
        }
        put(facts, end + "firmware", adapter.path("firmware"));
        put(facts, end + "link layer", adapter.path("linkLayer"));
        put(facts, end + "port", adapter.path("port"));
        if (adapter.has("portGigabitsPerSecond")) {
            facts.put(
                    end + "port rate", adapter.path("portGigabitsPerSecond").asDouble() + " Gb/s");
        }
        put(facts, end + "port MTU", adapter.path("mtu"));
        put(facts, end + "GID type", adapter.path("gidType"));
        put(facts, end + "PCIe link", adapter.path("pcieLink"));
        put(facts, end + "NUMA node", adapter.path("numaNode"));
        put(facts, end + "GPU address", host.at("/memory/pciAddress"));
        put(facts, end + "GPU distance", host.at("/memory/distance"));
        put(facts, end + "GPU registration", host.at("/memory/registration"));
        put(facts, end + "CPU", host.path("cpu"));
        put(facts, end + "cores", host.path("cores"));
        facts.put(end + "memlock", host.path("memlockBytes").asText("unlimited"));
        put(facts, end + "kernel", host.path("kernel"));
        put(facts, end + "JVM", host.path("jvm"));
    }
}
