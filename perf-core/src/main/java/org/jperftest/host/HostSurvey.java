package org.jperftest.host;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.jperftest.result.Adapter;
import org.jperftest.result.Host;
import org.jperftest.result.Memory;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.KernelFiles;
import org.jperftest.verbs.Memlock;
import org.jperftest.verbs.PortInfo;
import org.jspecify.annotations.Nullable;

/** The facts about a machine and its adapter that every result carries. */
public final class HostSurvey {
    /** Read once, at the first use. */
    private static final class Processor {
        static final String MODEL = cpu(Path.of("/proc/cpuinfo"));
    }

    private HostSurvey() {}

    /** This host with one port of a device, and no counters yet. */
    public static Host describe(Device device, int port, @Nullable GidEntry gid) {
        OptionalLong memlock = Memlock.limit();
        DeviceInfo info = device.info();
        return new Host(
                hostname(),
                System.getProperty("os.name") + " " + System.getProperty("os.version"),
                System.getProperty("java.vm.name") + " " + Runtime.version(),
                Processor.MODEL,
                Runtime.getRuntime().availableProcessors(),
                memlock.isPresent() ? Long.valueOf(memlock.getAsLong()) : null,
                adapter(info, device.port(port), gid, PcieSlot.of(info.name())),
                Map.of(),
                null,
                Memory.HOST);
    }

    /** The kernel's name for this host, which needs no DNS look-up. */
    public static String hostname() {
        return KernelFiles.text(Path.of("/proc/sys/kernel/hostname")).orElse("unknown");
    }

    /** The limits that bound a test, by their verbs names. */
    public static Map<String, Long> limits(DeviceInfo device) {
        var limits = new LinkedHashMap<String, Long>();
        limits.put("max_qp", (long) device.maxQueuePairs());
        limits.put("max_qp_wr", (long) device.maxQueueDepth());
        limits.put("max_cqe", (long) device.maxCompletions());
        limits.put("max_sge", (long) device.maxPieces());
        limits.put("max_sge_rd", (long) device.maxReadPieces());
        limits.put("max_qp_rd_atom", (long) device.maxIncomingReads());
        limits.put("max_qp_init_rd_atom", (long) device.maxOutgoingReads());
        // Drivers say "no limit" with all 64 bits set.
        limits.put(
                "max_mr_size",
                device.maxRegionBytes() < 0 ? Long.MAX_VALUE : device.maxRegionBytes());
        limits.put("max_mcast_grp", (long) device.maxGroups());
        limits.put("max_mcast_qp_attach", (long) device.maxGroupMembers());
        return limits;
    }

    public static String label(PortInfo.LinkLayer linkLayer) {
        return switch (linkLayer) {
            case INFINIBAND -> "InfiniBand";
            case ETHERNET -> "Ethernet";
            case UNSPECIFIED -> "Unspecified";
        };
    }

    public static String label(GidEntry.Type type) {
        return switch (type) {
            case INFINIBAND -> "IB";
            case ROCE_V1 -> "RoCE v1";
            case ROCE_V2 -> "RoCE v2";
        };
    }

    static Adapter adapter(
            DeviceInfo device, PortInfo port, @Nullable GidEntry gid, PcieSlot slot) {
        Map<String, Long> limits = limits(device);
        limits.put("max_msg_sz", port.maxMessageBytes());
        return new Adapter(
                device.name(),
                device.software(),
                device.firmware(),
                port.number(),
                port.state().name(),
                label(port.linkLayer()),
                port.gigabitsPerSecond(),
                port.activeMtu(),
                gid == null ? null : Integer.valueOf(gid.index()),
                gid == null ? null : gid.gid().toString(),
                gid == null ? null : label(gid.type()),
                limits,
                Objects.toString(slot.link(), null),
                slot.numaNode(),
                device.vendorId(),
                device.partId(),
                HexFormat.of().toHexDigits(device.guid()),
                port.lid() == 0 ? null : Integer.valueOf(port.lid()));
    }

    static String cpu(Path cpuinfo) {
        String architecture = String.valueOf(System.getProperty("os.arch"));
        // Lazily, because the kernel does work for each processor's entry.
        try (var lines = Files.lines(cpuinfo)) {
            return lines.filter(line -> line.startsWith("model name"))
                    .findFirst()
                    .map(line -> line.substring(line.indexOf(':') + 1).strip())
                    .orElse(architecture);
        } catch (IOException | UncheckedIOException _) {
            return architecture;
        }
    }

    /** Whether the GID that an end has chosen is RoCE v1. */
    public static boolean usesRoceV1(Host host) {
        return label(GidEntry.Type.ROCE_V1).equals(host.adapter().gidType());
    }
}
