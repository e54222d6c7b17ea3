package org.jperftest.result;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A device and the port that a run used.
 *
 * @param mtu the port's active MTU; the run's own is among its settings
 * @param limits the device's limits, by their verbs names
 * @param pcieLink such as {@code 16.0 GT/s x16}
 * @param guid the node GUID, in 16 hexadecimal digits
 * @param lid absent where the port has none, as on Ethernet
 */
public record Adapter(
        String name,
        boolean software,
        String firmware,
        int port,
        String portState,
        String linkLayer,
        double portGigabitsPerSecond,
        int mtu,
        @Nullable Integer gidIndex,
        @Nullable String gid,
        @Nullable String gidType,
        Map<String, Long> limits,
        @Nullable String pcieLink,
        @Nullable Integer numaNode,
        @Nullable Integer vendorId,
        @Nullable Integer partId,
        @Nullable String guid,
        @Nullable Integer lid) {}
